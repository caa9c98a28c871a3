#include "report/blocks.h"

#include "shell/print.h"

#include <stdlib.h>

struct block {
    char *name;
    char *retraction;
};

static struct block *
block_of(struct blocks *blocks, const settle_event *event)
{
    while (blocks->count <= event->block) {
        blocks->by_id = array_grow(blocks->by_id, blocks->count, sizeof *blocks->by_id);
        blocks->by_id[blocks->count++] = (struct block){0};
    }
    return &blocks->by_id[event->block];
}

void
blocks_start(struct blocks *blocks, const settle_event *event)
{
    bool is_named =
        event->block_kind == SETTLE_BLOCK_CALL || event->block_kind == SETTLE_BLOCK_OTHER;

    if (is_named && event->text.size > 0)
        block_of(blocks, event)->name = str_copy(event->text);
}

void
blocks_describe(const struct blocks *blocks, FILE *out, const settle_event *event)
{
    const char *name = event->block < blocks->count ? blocks->by_id[event->block].name : NULL;

    if (name)
        print_format(out, "%s%s", event->block_kind == SETTLE_BLOCK_CALL ? "call " : "", name);
    else
        fputs(settle_block_kind_name(event->block_kind), out);
}

void
blocks_retract(struct blocks *blocks, const settle_event *event, settle_str remark)
{
    struct text retraction;

    if (event->text.size == 0 && !block_of(blocks, event)->name)
        return; /* nothing was shown of it */
    blocks_describe(blocks, text_open(&retraction), event);
    fprintf(retraction.file, " %.*s", (int)remark.size, remark.data);
    block_of(blocks, event)->retraction = must_have(strdup(text_str(&retraction).data));
    blocks->retracted_count++;
    text_close(&retraction);
}

void
blocks_list_retracted(struct blocks *blocks, FILE *out, const char *separator)
{
    for (struct block *block = blocks->by_id; blocks->retracted_count > 0; block++) {
        if (!block->retraction)
            continue;
        fprintf(out, "%s%s", block->retraction, --blocks->retracted_count > 0 ? separator : "");
        free(block->retraction);
        block->retraction = NULL;
    }
}

void
blocks_release(struct blocks *blocks)
{
    for (size_t i = 0; i < blocks->count; i++) {
        free(blocks->by_id[i].name);
        free(blocks->by_id[i].retraction);
    }
    free(blocks->by_id);
}
