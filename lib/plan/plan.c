#include "plan/plan.h"

#include "base/utf8.h"
#include "plan/names.h"

#define UNREADABLE "[An attachment was left out here, since this model cannot be sent it.]"
#define SILENT_FAILURE "The tool failed, and gave no message."
#define NO_RESULT "No result was recorded for this call."

/* What the records after the one in hand have done to it. */
struct later {
    int64_t first_depth; /* a summary stands for all before it */
    const settle_message *summary;
    size_t clip_bytes;
    bool has_compaction, has_setup;
    int64_t repair_depth, repair_block;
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

static void
note_record(struct later *later, const settle_message *record)
{
    if (record->role == SETTLE_ROLE_SYSTEM) {
        later->has_setup = true;
    } else if (record->role == SETTLE_ROLE_COMPACTION) {
        later->has_compaction = true;
        if (record->clip_bytes > 0)
            later->clip_bytes = MIN(later->clip_bytes, (size_t)record->clip_bytes);
        if (record->from_depth > 0 && record->block_count > 0 && !later->summary) {
            later->summary = record;
            later->first_depth = record->from_depth;
        }
    } else if (record->role == SETTLE_ROLE_REPAIR && (record->from_depth < later->repair_depth ||
                                                      (record->from_depth == later->repair_depth &&
                                                       record->from_block < later->repair_block))) {
        later->repair_depth = record->from_depth;
        later->repair_block = record->from_block;
    }
}

/* The plan is built from its end: each new message goes before the others. */
static struct planned *
prepend(struct plan *plan, settle_role role, const settle_message *record)
{
    settle_block *blocks = arena_alloc(&plan->arena, record->block_count * sizeof *blocks);

    if (!blocks)
        return NULL;
    plan->count++;
    *--plan->messages = (struct planned){.role = role, .record = record, .blocks = blocks};
    return plan->messages;
}

static void
make_neutral(settle_block *block)
{
    block->flags &= BLOCK_ERROR | BLOCK_REFUSAL;
    block->members = block->outer = STR("");
    if (block->kind == SETTLE_BLOCK_TEXT)
        block->id = STR("");
}

static void
plan_prompt(struct plan *plan, const settle_message *record)
{
    struct planned *message = prepend(plan, SETTLE_ROLE_USER, record);

    for (size_t i = 0; message && i < record->block_count; i++) {
        settle_block block = record->blocks[i];

        message->is_native = record->origin.dialect == plan->target->origin.dialect;
        if (!message->is_native && block.kind == SETTLE_BLOCK_OTHER)
            block = (settle_block){.kind = SETTLE_BLOCK_TEXT, .text = STR(UNREADABLE)};
        if (!message->is_native)
            make_neutral(&block);
        message->blocks[message->count++] = block;
    }
}

static void
plan_summary(struct plan *plan, const settle_message *record)
{
    struct planned *message = prepend(plan, SETTLE_ROLE_USER, record);
    const struct planned *next = plan->count > 1 && message ? message + 1 : NULL;
    size_t joined = next && next->role == SETTLE_ROLE_USER ? next->count : 0;
    settle_block *blocks = arena_alloc(&plan->arena, (1 + joined) * sizeof *blocks);
    struct buf text = {0};

    if (!message || !blocks)
        return;
    buf_add(&text, record->blocks[0].outer);
    buf_add_text(&text, "\n\n");
    buf_add(&text, record->blocks[0].text);
    buf_add_text(&text, "\n\n");
    blocks[0] = (settle_block){.kind = SETTLE_BLOCK_TEXT, .text = arena_adopt(&plan->arena, &text)};
    if (joined > 0) {
        /* Some chat templates refuse two user messages running. */
        memcpy(blocks + 1, next->blocks, joined * sizeof *blocks);
        message = ++plan->messages;
        plan->count--;
    }
    message->blocks = blocks;
    message->count = 1 + joined;
}

static void
plan_results(struct plan *plan, const settle_message *answer, const settle_block *const *results,
             const struct later *later)
{
    struct planned *message = prepend(plan, SETTLE_ROLE_TOOL, answer);

    for (size_t i = 0; message && i < answer->block_count; i++) {
        settle_block block = answer->blocks[i];

        if (block.kind != SETTLE_BLOCK_CALL)
            continue;
        fit_names(plan, &block, &answer->origin);
        block.kind = SETTLE_BLOCK_RESULT;
        block.flags = (block.flags & BLOCK_LOCAL_ID) |
                      (results[i] ? results[i]->flags & BLOCK_ERROR : BLOCK_ERROR);
        block.text = results[i] ? clip_text(&plan->arena, results[i]->text, later->clip_bytes)
                                : STR(NO_RESULT);
        if ((block.flags & BLOCK_ERROR) && utf8_is_blank(block.text))
            block.text = STR(SILENT_FAILURE);
        block.members = block.outer = STR("");
        message->blocks[message->count++] = block;
    }
}

/* A run of text blocks, as citations leave, becomes one. Returns the index after the run. */
static size_t
join_text(struct plan *plan, const settle_message *answer, size_t index, settle_block *joined)
{
    struct buf text = {0};
    size_t first = index;

    for (index++; index < answer->block_count && answer->blocks[index].kind != SETTLE_BLOCK_CALL;
         index++) {
        if (answer->blocks[index].kind != SETTLE_BLOCK_TEXT)
            continue;
        if (text.size == 0)
            buf_add(&text, answer->blocks[first].text);
        buf_add(&text, answer->blocks[index].text);
    }
    if (text.size > 0 || text.failed)
        joined->text = arena_adopt(&plan->arena, &text);
    return index;
}

static void
plan_foreign_answer(struct plan *plan, struct planned *message)
{
    const settle_message *answer = message->record;

    for (size_t i = 0; i < answer->block_count;) {
        settle_block block = answer->blocks[i];

        make_neutral(&block);
        i = block.kind == SETTLE_BLOCK_TEXT ? join_text(plan, answer, i, &block) : i + 1;
        if (block.kind == SETTLE_BLOCK_CALL)
            fit_names(plan, &block, &answer->origin);
        if (block.kind == SETTLE_BLOCK_CALL ||
            (block.kind == SETTLE_BLOCK_TEXT && !utf8_is_blank(block.text)))
            message->blocks[message->count++] = block;
    }
}

static void
plan_native_answer(struct plan *plan, struct planned *message, const struct later *later)
{
    const settle_message *answer = message->record;

    for (size_t i = 0; i < answer->block_count; i++) {
        settle_block block = answer->blocks[i];
        bool is_signed = block.flags & BLOCK_SIGNED,
             is_thinking = block.kind == SETTLE_BLOCK_THINKING;
        bool is_repaired =
            answer->depth > later->repair_depth ||
            (answer->depth == later->repair_depth && (int64_t)i >= later->repair_block);
        bool is_void = is_repaired || later->has_compaction || (later->has_setup && is_signed);

        message->lost_reasoning |= is_repaired || (is_void && (is_signed || is_thinking));
        if (is_void && is_signed) {
            block.flags &= ~(unsigned)BLOCK_SIGNED;
            block.outer = STR("");
        }
        if (is_void && (is_thinking || (block.kind == SETTLE_BLOCK_TEXT && block.text.size == 0)))
            continue;
        if (block.kind == SETTLE_BLOCK_CALL)
            fit_names(plan, &block, &answer->origin);
        message->blocks[message->count++] = block;
    }
}

static void
plan_answer(struct plan *plan, const struct chain *chain, size_t index, const struct later *later)
{
    const settle_message *answer = chain->records[index];
    struct buf results = {0};
    struct planned *message;

    if (message_has(answer, SETTLE_BLOCK_CALL)) {
        if (chain_results(chain, index, &results) == SETTLE_OK)
            plan_results(plan, answer, BUF_ITEMS(&results, const settle_block *), later);
        else
            plan->arena.failed = true;
        buf_fini(&results);
    }
    message = prepend(plan, SETTLE_ROLE_ASSISTANT, answer);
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
    struct later later = {.clip_bytes = SIZE_MAX, .repair_depth = INT64_MAX};
    size_t most = 2 * chain->count + 1;

    plan->arena.is_bulk = true;
    plan->setup = setup_of(chain_last(chain, SETTLE_ROLE_SYSTEM));
    plan->messages = arena_alloc(&plan->arena, most * sizeof *plan->messages);
    if (!plan->messages)
        return SETTLE_ERR_NOMEM;
    plan->messages += most;
    for (size_t i = chain->count; i-- > 0 && chain->records[i]->depth >= later.first_depth;) {
        const settle_message *record = chain->records[i];

        if (record->role == SETTLE_ROLE_USER)
            plan_prompt(plan, record);
        else if (record->role == SETTLE_ROLE_ASSISTANT)
            plan_answer(plan, chain, i, &later);
        else
            note_record(&later, record);
    }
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
