#include "plan/results.h"

#include "base/utf8.h"
#include "plan/names.h"

#define UNREADABLE "[An attachment was left out here, since this model cannot be sent it.]"
#define SILENT_FAILURE "The tool failed, and gave no message."
#define NO_RESULT "No result was recorded for this call."

static bool
can_be_sent(const struct plan *plan, const struct block *block, bool is_native)
{
    const struct dialect_writer *writer = plan->target->writer;

    if (block->kind == BLOCK_OPAQUE)
        return is_native;
    if (block->kind != BLOCK_MEDIA)
        return true;
    return (is_native || block->media->source != MEDIA_FILE_ID) &&
           (!writer->takes_media || writer->takes_media(block->media));
}

struct block
fit_input_block(const struct plan *plan, const struct block *block, const settle_message *record)
{
    bool is_native = record->origin.dialect == plan->target->origin.dialect;
    struct block fitted =
        can_be_sent(plan, block, is_native) ? *block : block_of_text(STR(UNREADABLE));

    if (!is_native)
        block_make_neutral(&fitted);
    return fitted;
}

/* Moves a result's attachments to `displaced`, after words that name its call. */
static void
displace_attachments(struct plan *plan, struct result *result, struct buf *displaced)
{
    bool is_introduced = false;

    for (size_t i = 0; i < result->part_count; i++) {
        if (result->parts[i].kind == BLOCK_TEXT)
            continue;
        if (!is_introduced) {
            struct block lead = block_of_text(
                arena_printf(&plan->arena, "The result of the call %s to %s also has this:",
                             result->call_id.data, result->tool_name.data));

            BUF_APPEND(displaced, struct block, lead);
            is_introduced = true;
        }
        BUF_APPEND(displaced, struct block, result->parts[i]);
    }
    result_set_text(&plan->arena, result, result_text(&plan->arena, result));
}

static void
fit_parts(struct plan *plan, struct result *result, const settle_message *record, size_t clip_bytes)
{
    const struct block *stored = result->parts;
    size_t count = result->part_count;

    result->parts = arena_alloc(&plan->arena, count * sizeof *stored);
    result->part_count = 0;
    for (size_t i = 0; result->parts && i < count; i++) {
        struct block part = fit_input_block(plan, &stored[i], record);

        if (part.kind == BLOCK_TEXT)
            part.prose.text = clip_text(&plan->arena, part.prose.text, clip_bytes);
        if (part.kind != BLOCK_TEXT || count == 1 || !utf8_is_blank(part.prose.text))
            result->parts[result->part_count++] = part;
    }
}

static struct block
fit_result(struct plan *plan, struct call call, struct stored_result stored, size_t clip_bytes,
           struct buf *displaced)
{
    struct block block = block_of(BLOCK_RESULT);
    struct result *result = &block.result;

    if (stored.result)
        *result = *stored.result;
    result->call_id = call.id;
    result->tool_name = call.name;
    result->has_local_id = call.has_local_id;
    if (!stored.result) {
        result->is_error = true;
        result_set_text(&plan->arena, result, STR(NO_RESULT));
    } else if (!result_is_text(result) || result->parts->prose.text.size > clip_bytes) {
        fit_parts(plan, result, stored.record, clip_bytes);
    }
    if (!result_is_text(result) &&
        (result->part_count == 0 || !plan->target->writer->results_hold_media))
        displace_attachments(plan, result, displaced);
    if (result->is_error && result_is_text(result) && utf8_is_blank(result->parts->prose.text))
        result_set_text(&plan->arena, result, STR(SILENT_FAILURE));
    return block;
}

/* The plan grows from its end, so the results move up to make room for what follows them. */
static void
add_after_results(struct plan *plan, const struct buf *displaced)
{
    struct planned results = *plan->messages;
    struct planned *first =
        plan_prepend(plan, SETTLE_ROLE_USER, results.record, BUF_COUNT(displaced, struct block));

    if (!first)
        return;
    memcpy(first->blocks, displaced->data, displaced->size);
    first->count = BUF_COUNT(displaced, struct block);
    first[1] = *first;
    first[0] = results;
}

void
plan_results(struct plan *plan, const struct chain *chain, size_t index, size_t clip_bytes,
             struct buf *scratch)
{
    const settle_message *answer = chain->records[index];
    struct planned *message = NULL;
    struct buf displaced = {0};
    size_t call_count = 0;

    for (size_t i = 0; i < answer->block_count; i++)
        call_count += answer->blocks[i].kind == BLOCK_CALL;
    if (call_count == 0)
        return;
    if (chain_results(chain, index, scratch) == SETTLE_OK)
        message = plan_prepend(plan, SETTLE_ROLE_TOOL, answer, call_count);
    for (size_t i = 0; message && i < answer->block_count; i++)
        if (answer->blocks[i].kind == BLOCK_CALL)
            message->blocks[message->count++] = fit_result(
                plan, fit_names(plan, answer->blocks[i].call, &answer->origin),
                BUF_ITEMS(scratch, struct stored_result)[i], clip_bytes, &displaced);
    if (displaced.size > 0)
        add_after_results(plan, &displaced);
    plan->arena.failed |= !message || displaced.failed;
    buf_fini(&displaced);
}
