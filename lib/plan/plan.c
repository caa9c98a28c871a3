#include "plan/plan.h"

#include "base/utf8.h"
#include "plan/names.h"
#include "plan/results.h"

/* What the records after the one in hand have done to it. */
struct later {
    int64_t first_depth; /* a summary stands for all before it */
    const settle_message *summary;
    size_t clip_bytes;
    bool has_compaction, has_setup;
    struct repair repair; /* The one that reaches furthest back. */
};

settle_str
clip_text(struct arena *arena, settle_str text, size_t size)
{
    settle_str start = utf8_prefix(text, size / 2), end = utf8_suffix(text, size / 2);
    struct buf clipped = {0};

    if (text.size <= size)
        return text;
    buf_add(&clipped, start);
    buf_printf(&clipped, "\n[... %zu bytes left out ...]\n", text.size - start.size - end.size);
    buf_add(&clipped, end);
    if (clipped.size < text.size || clipped.failed)
        return arena_adopt(arena, &clipped);
    buf_fini(&clipped);
    return text;
}

static bool
reaches(const struct repair *repair, int64_t depth, int64_t block)
{
    return depth > repair->from_depth ||
           (depth == repair->from_depth && block >= repair->from_block);
}

static void
note_record(struct later *later, const settle_message *record)
{
    if (record->role == SETTLE_ROLE_SYSTEM) {
        later->has_setup = true;
    } else if (record->role == SETTLE_ROLE_COMPACTION) {
        later->has_compaction = true;
        if (record->compaction->clip_bytes > 0)
            later->clip_bytes = MIN(later->clip_bytes, (size_t)record->compaction->clip_bytes);
        if (record->compaction->kept_from > 0 && !later->summary) {
            later->summary = record;
            later->first_depth = record->compaction->kept_from;
        }
    } else if (record->role == SETTLE_ROLE_REPAIR &&
               !reaches(&later->repair, record->repair->from_depth, record->repair->from_block)) {
        later->repair = *record->repair;
    }
}

struct planned *
plan_prepend(struct plan *plan, settle_role role, const settle_message *record, size_t room)
{
    struct block *blocks = arena_alloc(&plan->arena, room * sizeof *blocks);

    if (!blocks)
        return NULL;
    plan->count++;
    *--plan->messages = (struct planned){.role = role, .record = record, .blocks = blocks};
    return plan->messages;
}

static void
plan_prompt(struct plan *plan, const settle_message *record)
{
    struct planned *message = plan_prepend(plan, SETTLE_ROLE_USER, record, record->block_count);

    for (size_t i = 0; message && i < record->block_count; i++)
        message->blocks[message->count++] = fit_input_block(plan, &record->blocks[i], record);
}

static void
plan_summary(struct plan *plan, const settle_message *record)
{
    struct planned *message = plan_prepend(plan, SETTLE_ROLE_USER, record, 0);
    const struct planned *next = plan->count > 1 && message ? message + 1 : NULL;
    size_t joined = next && next->role == SETTLE_ROLE_USER ? next->count : 0;
    struct block *blocks = arena_alloc(&plan->arena, (1 + joined) * sizeof *blocks);
    struct buf text = {0};

    if (!message || !blocks)
        return;
    buf_add(&text, record->compaction->introduction);
    buf_add_text(&text, "\n\n");
    buf_add(&text, record->compaction->summary);
    buf_add_text(&text, "\n\n");
    blocks[0] = block_of_text(arena_adopt(&plan->arena, &text));
    if (joined > 0) {
        /* Some chat templates refuse two user messages running. */
        memcpy(blocks + 1, next->blocks, joined * sizeof *blocks);
        message = ++plan->messages;
        plan->count--;
    }
    message->blocks = blocks;
    message->count = 1 + joined;
}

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

static void
plan_foreign_answer(struct plan *plan, struct planned *message)
{
    const settle_message *answer = message->record;

    for (size_t i = 0; i < answer->block_count;) {
        struct block block = answer->blocks[i];

        block_make_neutral(&block);
        i = block.kind == BLOCK_TEXT ? join_text(plan, answer, i, &block) : i + 1;
        if (block.kind == BLOCK_CALL)
            block.call = fit_names(plan, block.call, &answer->origin);
        if (block.kind == BLOCK_CALL ||
            (block.kind == BLOCK_TEXT && !utf8_is_blank(block.prose.text)))
            message->blocks[message->count++] = block;
    }
}

static void
plan_native_answer(struct plan *plan, struct planned *message, const struct later *later)
{
    const settle_message *answer = message->record;

    for (size_t i = 0; i < answer->block_count; i++) {
        struct block block = answer->blocks[i];
        bool is_signed = block.is_signed, is_thinking = block.kind == BLOCK_THINKING;
        bool is_repaired = reaches(&later->repair, answer->depth, (int64_t)i);
        bool is_void = is_repaired || later->has_compaction || (later->has_setup && is_signed);

        message->lost_reasoning |= is_repaired || (is_void && (is_signed || is_thinking));
        if (is_void && is_signed) {
            block.is_signed = false;
            block.wrapper = STR("");
        }
        if (is_void && (is_thinking || (block.kind == BLOCK_TEXT && block.prose.text.size == 0)))
            continue;
        if (block.kind == BLOCK_CALL)
            block.call = fit_names(plan, block.call, &answer->origin);
        message->blocks[message->count++] = block;
    }
}

static void
plan_answer(struct plan *plan, const settle_message *answer, const struct later *later)
{
    struct planned *message =
        plan_prepend(plan, SETTLE_ROLE_ASSISTANT, answer, answer->block_count);

    if (!message)
        return;
    message->is_native = target_is_origin(plan->target, &answer->origin);
    if (message->is_native)
        plan_native_answer(plan, message, later);
    else
        plan_foreign_answer(plan, message);
}

settle_status
plan_make(struct plan *plan, const struct chain *chain)
{
    struct later later = {.clip_bytes = SIZE_MAX, .repair.from_depth = INT64_MAX};
    size_t most = 2 * chain->count + 1;
    struct buf scratch = {0};

    plan->arena.is_bulk = true;
    plan->setup = setup_of(chain_last(chain, SETTLE_ROLE_SYSTEM));
    plan->messages = arena_alloc(&plan->arena, most * sizeof *plan->messages);
    if (!plan->messages)
        return SETTLE_ERR_NOMEM;
    plan->messages += most;
    for (size_t i = chain->count; i-- > 0 && chain->records[i]->depth >= later.first_depth;) {
        const settle_message *record = chain->records[i];

        if (record->role == SETTLE_ROLE_USER) {
            plan_prompt(plan, record);
        } else if (record->role == SETTLE_ROLE_ASSISTANT) {
            plan_results(plan, chain, i, later.clip_bytes, &scratch);
            plan_answer(plan, record, &later);
        } else {
            note_record(&later, record);
        }
    }
    buf_fini(&scratch);
    if (later.summary)
        plan_summary(plan, later.summary);
    plan_fit(plan);
    return plan->arena.failed ? SETTLE_ERR_NOMEM : SETTLE_OK;
}

void
plan_fini(struct plan *plan)
{
    map_fini(&plan->tool_names);
    arena_fini(&plan->arena);
}
