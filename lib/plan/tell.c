/* Calls and results told as plain text, for a server that does not take them back as they are. */
#include "plan/internal.h"

#include <assert.h>

static struct block
tell(struct plan *plan, settle_str tool, const char *what, settle_str text)
{
    struct buf told = {0};

    buf_printf(&told, "\n[The tool %s %s:]\n", tool.data, what);
    buf_add(&told, text);
    return block_of_text(arena_adopt(&plan->arena, &told));
}

static void
tell_results(struct plan *plan, struct planned *message)
{
    struct buf blocks = {0};
    struct block *kept;

    for (size_t i = 0; i < message->count; i++) {
        const struct result *result = &message->blocks[i].result;
        struct block told =
            tell(plan, result->tool_name, result->is_error ? "failed" : "gave this result",
                 result_text(&plan->arena, result));

        BUF_APPEND(&blocks, struct block, told);
        for (size_t j = 0; j < result->part_count; j++)
            if (result->parts[j].kind != BLOCK_TEXT)
                BUF_APPEND(&blocks, struct block, result->parts[j]);
    }
    kept = arena_alloc(&plan->arena, blocks.size);
    plan->arena.failed |= blocks.failed;
    if (kept && !blocks.failed) {
        memcpy(kept, buf_str(&blocks).data, blocks.size);
        *message = (struct planned){.role = SETTLE_ROLE_USER,
                                    .record = message->record,
                                    .blocks = kept,
                                    .count = BUF_COUNT(&blocks, struct block)};
    }
    buf_fini(&blocks);
}

void
plan_tell_calls(struct plan *plan)
{
    struct planned *answer = plan->messages;

    assert(plan->count >= 2 && answer[1].role == SETTLE_ROLE_TOOL);
    for (struct block *block = answer->blocks; block < answer->blocks + answer->count; block++)
        if (block->kind == BLOCK_CALL)
            *block = tell(plan, block->call.name, "was called with this input", block->call.input);
    tell_results(plan, answer + 1);
}
