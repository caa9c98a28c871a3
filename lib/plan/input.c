/* What a target gets of the user's side: prompts, and the results of calls. */
#include "base/utf8.h"
#include "message/media.h"
#include "plan/clip.h"
#include "plan/forms.h"
#include "plan/internal.h"
#include "plan/names.h"

#define UNREADABLE "[An attachment was left out here, since this model cannot be sent it.]"
#define LEFT_OUT "[An attachment was left out here.]"
#define WITHHELD "[This result was left out, since the request could not be sent with it.]"
#define CLEARED "[This result was cleared to make room.]"
#define SILENT_FAILURE "The tool failed, and gave no message."
#define NO_RESULT "No result was recorded for this call."

/* A prompt's block or a call's result, on its way into the plan. */
struct source {
    const settle_message *record; /* The one that holds it. */
    const settle_message *anchor; /* The one that gives it its place: for a result, the answer. */
    struct position place;
    size_t clip_bytes;
    const struct shaping *shaping;
};

static bool
is_openai(settle_dialect dialect)
{
    return dialect == SETTLE_DIALECT_OPENAI_CHAT || dialect == SETTLE_DIALECT_OPENAI_RESPONSES;
}

static bool
knows_file_id(const struct target *target, const struct media *media, bool is_native)
{
    settle_dialect own = target->origin.dialect;

    if (media->dialect == SETTLE_DIALECT_AUTO)
        return is_native;
    return media->dialect == own || (is_openai(media->dialect) && is_openai(own));
}

static bool
can_be_sent(const struct plan *plan, const struct block *block, bool is_native)
{
    const struct dialect_writer *writer = plan->target->writer;

    if (block->kind == BLOCK_OPAQUE)
        return is_native;
    if ((plan->target->traits & SERVER_NEEDS_BYTES) && !media_is_inline(block->media))
        return false;
    return (block->media->source != MEDIA_FILE_ID ||
            knows_file_id(plan->target, block->media, is_native)) &&
           (!writer->takes_media || writer->takes_media(block->media));
}

static struct block
fit_attachment(struct plan *plan, const struct block *block, const struct source *source,
               bool is_native)
{
    const struct attachment attachment = {source->place, attachment_identity(block)};
    struct tally unused;

    if (shaping_covers(source->shaping, REPAIR_MEDIA, source->place)) {
        plan_tally_for(plan, source->anchor, &unused)->attachments++;
        return block_of_text(STR(LEFT_OUT));
    }
    if (!can_be_sent(plan, block, is_native))
        return block_of_text(STR(UNREADABLE));
    BUF_APPEND(&plan->attachments, struct attachment, attachment);
    return *block;
}

static size_t
clip_size_of(settle_str text, const struct source *source)
{
    return text.size > OVERSIZED_BYTES &&
                   shaping_covers(source->shaping, REPAIR_CLIP, source->place)
               ? MIN(source->clip_bytes, (size_t)OVERSIZED_CLIP_BYTES)
               : source->clip_bytes;
}

static struct block
fit_block(struct plan *plan, const struct block *block, const struct source *source)
{
    bool is_native = source->record->origin.dialect == plan->target->origin.dialect;
    struct block fitted =
        block->kind == BLOCK_TEXT ? *block : fit_attachment(plan, block, source, is_native);

    if (block->kind == BLOCK_TEXT &&
        block->prose.text.size > clip_size_of(block->prose.text, source))
        fitted.prose.text = plan_clip(plan, source->anchor, block->prose.text,
                                      clip_size_of(block->prose.text, source));
    if (!is_native || shaping_covers(source->shaping, REPAIR_PLAIN, source->place))
        block_make_neutral(&fitted);
    return fitted;
}

void
plan_prompt(struct plan *plan, const settle_message *record, const struct shaping *shaping)
{
    struct planned *message = plan_prepend(plan, SETTLE_ROLE_USER, record, record->block_count);
    struct source source = {record, record, {record->depth, 0}, SIZE_MAX, shaping};

    for (size_t i = 0; message && i < record->block_count; i++, source.place.block++)
        message->blocks[message->count++] = fit_block(plan, &record->blocks[i], &source);
}

static bool
holds_its_parts(const struct target *target, const struct result *result)
{
    if (!target->writer->results_hold_media || (target->traits & SERVER_TEXT_RESULTS) ||
        result->form == INPUT_PATCH)
        return false;
    for (size_t i = 0; target->writer->results_need_bytes && i < result->part_count; i++) {
        const struct block *part = &result->parts[i];

        if (part->kind != BLOCK_TEXT &&
            (part->kind != BLOCK_MEDIA || !media_is_inline(part->media)))
            return false;
    }
    return result->part_count > 0;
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
fit_parts(struct plan *plan, struct result *result, const struct source *source)
{
    const struct block *stored = result->parts;
    size_t count = result->part_count;

    result->parts = arena_alloc(&plan->arena, count * sizeof *stored);
    result->part_count = 0;
    for (size_t i = 0; result->parts && i < count; i++) {
        struct block part = fit_block(plan, &stored[i], source);

        if (part.kind != BLOCK_TEXT || count == 1 || !utf8_is_blank(part.prose.text))
            result->parts[result->part_count++] = part;
    }
}

/* The note that stands for a result, or nothing. */
static settle_str
note_for(const struct source *source)
{
    if (shaping_covers(source->shaping, REPAIR_CLEAR, source->place))
        return STR(CLEARED);
    return shaping_covers(source->shaping, REPAIR_WITHHOLD, source->place) ? STR(WITHHELD)
                                                                           : STR("");
}

static struct block
fit_result(struct plan *plan, struct call call, const struct result *stored,
           const struct source *source, struct buf *displaced)
{
    struct block block = block_of(BLOCK_RESULT);
    struct result *result = &block.result;
    settle_str note = note_for(source);
    struct tally unused;

    if (stored)
        *result = *stored;
    result->call_id = call.id;
    result->tool_name = call.name;
    result->has_local_id = call.has_local_id;
    result->form = call.form;
    result->is_stand_in = !stored || note.size > 0;
    if (!stored) {
        result->is_error = true;
        result_set_text(&plan->arena, result, STR(NO_RESULT));
    } else if (note.size > 0) {
        plan_tally_for(plan, source->anchor, &unused)->results++;
        result_set_text(&plan->arena, result, note);
    } else if (!result_is_text(result) ||
               result->parts->prose.text.size > clip_size_of(result->parts->prose.text, source)) {
        fit_parts(plan, result, source);
    }
    if (!result_is_text(result) && !holds_its_parts(plan->target, result))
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
plan_results(struct plan *plan, const struct chain *chain, size_t index,
             const struct shaping *shaping, struct buf *scratch)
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
    for (size_t i = 0; message && i < answer->block_count; i++) {
        const struct stored_result *stored = BUF_ITEMS(scratch, struct stored_result) + i;
        const struct source source = {
            stored->record, answer, {answer->depth, (int64_t)i}, shaping->clip_bytes, shaping};

        if (answer->blocks[i].kind == BLOCK_CALL)
            message->blocks[message->count++] =
                fit_result(plan,
                           fit_names(plan, fit_form(plan, answer->blocks[i].call, &answer->origin),
                                     &answer->origin),
                           stored->result, &source, &displaced);
    }
    if (displaced.size > 0)
        add_after_results(plan, &displaced);
    plan->arena.failed |= !message || displaced.failed;
    buf_fini(&displaced);
}
