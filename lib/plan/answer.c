/* What a target gets of an answer: its own whole, and another origin's as text and calls. */
#include "base/utf8.h"
#include "plan/clip.h"
#include "plan/forms.h"
#include "plan/internal.h"
#include "plan/names.h"

/* A run of text blocks, as citations leave, becomes one. Returns the index after the run. */
static size_t
join_text(struct plan *plan, const settle_message *answer, size_t index, struct block *joined)
{
    struct buf text = {0};
    const struct block *before = &answer->blocks[index];

    for (index++; index < answer->block_count && answer->blocks[index].kind != BLOCK_CALL;
         index++) {
        if (answer->blocks[index].kind != BLOCK_TEXT)
            continue;
        if (text.size == 0)
            buf_add(&text, before->prose.text);
        buf_add(&text, text_gap(before, &answer->blocks[index]));
        buf_add(&text, answer->blocks[index].prose.text);
        before = &answer->blocks[index];
    }
    if (text.size > 0 || text.failed)
        joined->prose.text = arena_adopt(&plan->arena, &text);
    return index;
}

/* Clipped JSON is no longer JSON, so it goes as the text of a free-form call does. */
static struct call
fit_call(struct plan *plan, const settle_message *answer, size_t index,
         const struct shaping *shaping)
{
    struct call call = fit_names(plan, fit_form(plan, answer->blocks[index].call, &answer->origin),
                                 &answer->origin);

    if (call.input.size > OVERSIZED_BYTES &&
        shaping_covers(shaping, REPAIR_CLIP, (struct position){answer->depth, (int64_t)index})) {
        call.input = plan_clip(plan, answer, call.input, OVERSIZED_CLIP_BYTES);
        if (call.form == INPUT_JSON) {
            call.form = INPUT_FREE_FORM;
            call = call_as_function(&plan->arena, call);
        }
    }
    return call;
}

static void
plan_foreign_answer(struct plan *plan, struct planned *message, const struct shaping *shaping)
{
    const settle_message *answer = message->record;

    for (size_t i = 0; i < answer->block_count;) {
        struct block block = answer->blocks[i];

        block_make_neutral(&block);
        if (block.kind == BLOCK_CALL)
            block.call = fit_call(plan, answer, i, shaping);
        i = block.kind == BLOCK_TEXT ? join_text(plan, answer, i, &block) : i + 1;
        if (block.kind == BLOCK_CALL ||
            (block.kind == BLOCK_TEXT && !utf8_is_blank(block.prose.text)))
            message->blocks[message->count++] = block;
    }
}

static void
count_loss(struct tally *tally, const struct block *block)
{
    if (block->kind == BLOCK_OPAQUE)
        tally->server_blocks++;
    else
        tally->reasoning += block->kind == BLOCK_THINKING || block->is_signed;
}

/* Takes the reasoning out of a block, and says whether the rest can go without it. */
static bool
strip_reasoning(struct block *block)
{
    bool needs_signature = block->is_signed && block->kind == BLOCK_OPAQUE;

    if (block->is_signed) {
        block->is_signed = false;
        block->wrapper = STR("");
    }
    return !needs_signature && block->kind != BLOCK_THINKING &&
           (block->kind != BLOCK_TEXT || block->prose.text.size > 0);
}

static void
plan_native_answer(struct plan *plan, struct planned *message, const struct shaping *shaping)
{
    const settle_message *answer = message->record;
    struct tally unused;

    for (size_t i = 0; i < answer->block_count; i++) {
        struct block *block = &message->blocks[message->count];
        bool is_repaired =
            shaping_covers(shaping, REPAIR_REASONING, (struct position){answer->depth, (int64_t)i});

        *block = answer->blocks[i];
        if (is_repaired || shaping->has_compaction) {
            bool has_reasoning = block->is_signed || block->kind == BLOCK_THINKING;

            message->lost_reasoning |= is_repaired || has_reasoning;
            if (has_reasoning)
                count_loss(plan_tally_for(plan, answer, &unused), block);
            if (!strip_reasoning(block))
                continue;
        }
        if (block->kind == BLOCK_CALL) {
            block->call = fit_call(plan, answer, i, shaping);
            /* An item's id names its form, and reasoning is bound to those ids. */
            message->lost_reasoning |= block->call.form != answer->blocks[i].call.form;
        }
        message->count++;
    }
}

void
plan_answer(struct plan *plan, const settle_message *answer, const struct shaping *shaping)
{
    struct planned *message =
        plan_prepend(plan, SETTLE_ROLE_ASSISTANT, answer, answer->block_count);
    const struct position place = {answer->depth, 0};
    bool is_told =
        (shaping_covers(shaping, REPAIR_CALLS_AS_TEXT, place) || !plan_takes_calls(plan)) &&
        message_has(answer, BLOCK_CALL);
    bool is_own = target_takes_back(plan->target, &answer->origin);
    struct tally unused;

    if (!message)
        return;
    message->is_native = is_own && !is_told && !shaping_covers(shaping, REPAIR_PLAIN, place);
    if (message->is_native) {
        plan_native_answer(plan, message, shaping);
        return;
    }
    for (size_t i = 0; is_own && i < answer->block_count; i++)
        count_loss(plan_tally_for(plan, answer, &unused), &answer->blocks[i]);
    plan_foreign_answer(plan, message, shaping);
    if (is_told && !plan->arena.failed)
        plan_tell_calls(plan);
}
