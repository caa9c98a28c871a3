#include "compact/transcript.h"

#include "base/utf8.h"

#include <assert.h>

static void
add_break(struct transcript *transcript)
{
    BUF_APPEND(&transcript->breaks, size_t, transcript->text.size);
}

static void
tell_text(struct transcript *transcript, settle_str text, size_t stride)
{
    while (text.size > stride) {
        settle_str piece = utf8_prefix(text, stride);

        buf_add(&transcript->text, piece);
        add_break(transcript);
        text = str_after(text, piece.size);
    }
    buf_add(&transcript->text, text);
    buf_add_text(&transcript->text, "\n\n");
}

/* A block that is not text leaves a note. */
static void
tell_content(struct transcript *transcript, const struct block *block, size_t stride)
{
    if (block->kind == BLOCK_TEXT)
        tell_text(transcript, block->prose.text, stride);
    else if (block->kind == BLOCK_MEDIA)
        buf_printf(&transcript->text, "[%s]\n\n",
                   block->media->kind == MEDIA_IMAGE ? "an image" : "a document");
    else
        buf_printf(&transcript->text, "[a block of the type \"%s\"]\n\n", block->opaque.type.data);
}

static void
tell_result(struct transcript *transcript, const struct result *result)
{
    buf_printf(&transcript->text, "%s from %s: ", result->is_error ? "Error" : "Result",
               result->tool_name.data);
    for (size_t i = 0; i < result->part_count; i++)
        tell_content(transcript, &result->parts[i], SIZE_MAX);
}

static void
tell_message(struct transcript *transcript, const struct planned *message, size_t stride)
{
    bool awaits_results = false;

    for (const struct block *block = message->blocks; block < message->blocks + message->count;
         block++) {
        if (block->kind == BLOCK_CALL) {
            awaits_results = true;
            buf_printf(&transcript->text, "Assistant calls %s: ", block->call.name.data);
            tell_text(transcript, block->call.input, SIZE_MAX);
        } else if (block->kind == BLOCK_RESULT) {
            tell_result(transcript, &block->result);
        } else if (block->kind != BLOCK_THINKING) {
            buf_add_text(&transcript->text,
                         message->role == SETTLE_ROLE_USER ? "User: " : "Assistant: ");
            tell_content(transcript, block, awaits_results ? SIZE_MAX : stride);
        }
    }
    if (!awaits_results)
        add_break(transcript);
}

settle_status
transcript_make(struct transcript *transcript, const struct plan *plan, size_t count, size_t stride)
{
    for (size_t i = 0; i < count; i++)
        tell_message(transcript, &plan->messages[i], stride);
    return transcript->text.failed ? SETTLE_ERR_NOMEM : buf_status(&transcript->breaks);
}

void
transcript_fini(struct transcript *transcript)
{
    buf_fini(&transcript->text);
    buf_fini(&transcript->breaks);
}

size_t
transcript_break_by(const struct transcript *transcript, size_t from, size_t to)
{
    const size_t *breaks = BUF_ITEMS(&transcript->breaks, size_t);
    size_t found = from;

    assert(from < transcript->text.size);
    for (size_t i = 0;
         i < BUF_COUNT(&transcript->breaks, size_t) && (found == from || breaks[i] <= to); i++)
        found = MAX(found, breaks[i]);
    return found;
}
