/* What a plan's target would reject is taken out, and its roles are put in order. */
#include "base/utf8.h"
#include "plan/internal.h"

#define AFTER_RESULTS "I have the results."
#define AFTER_PROMPT "Go on."

/* A server's call needs its result, unless the next answer may yet bring it; and the reverse. */
static bool
is_unpaired(const struct opaque *block, const struct map *calls, const struct map *results,
            bool is_open)
{
    if (block->step_id.size == 0)
        return true;
    if (block->step == SERVER_STEP_CALL)
        return !is_open && map_get(results, block->step_id) == MAP_NONE;
    return map_get(calls, block->step_id) == MAP_NONE;
}

static bool
is_server_step(const struct block *block)
{
    return block->kind == BLOCK_OPAQUE && block->opaque.step != SERVER_STEP_NONE;
}

static void
pair_server_tools(struct plan *plan)
{
    struct map calls = {0}, results = {0};
    size_t open = plan->count;

    for (size_t i = 0; i < plan->count; i++) {
        const struct planned *message = &plan->messages[i];

        if (message->role != SETTLE_ROLE_TOOL)
            open = message->role == SETTLE_ROLE_ASSISTANT ? i : plan->count;
        for (const struct block *block = message->blocks; block < message->blocks + message->count;
             block++)
            if (is_server_step(block))
                map_set(block->opaque.step == SERVER_STEP_CALL ? &calls : &results,
                        block->opaque.step_id, i);
    }
    for (size_t i = 0; calls.count + results.count > 0 && i < plan->count; i++) {
        const struct planned *message = &plan->messages[i];

        for (struct block *block = message->blocks; block < message->blocks + message->count;
             block++)
            if (is_server_step(block) && (!plan_takes_calls(plan) ||
                                          is_unpaired(&block->opaque, &calls, &results, i == open)))
                block->is_left_out = true;
    }
    plan->arena.failed |= calls.failed || results.failed;
    map_fini(&calls);
    map_fini(&results);
}

void
planned_drop_trailing_thinking(struct planned *message)
{
    for (size_t i = message->count; i-- > 0;) {
        if (message->blocks[i].is_left_out)
            continue;
        if (message->blocks[i].kind != BLOCK_THINKING)
            return;
        message->blocks[i].is_left_out = true;
        message->lost_reasoning = true;
    }
}

static void
note_omission(const struct plan *plan, const struct planned *message, const struct block *block)
{
    if (plan->terms.on_omission && message->role == SETTLE_ROLE_ASSISTANT)
        plan->terms.on_omission(message->record, block, plan->terms.user);
}

/* Takes out the blocks that are marked, and says whether what is left is worth sending. */
static bool
sweep(const struct plan *plan, struct planned *message)
{
    bool has_substance = false;
    size_t kept = 0;

    for (size_t i = 0; i < message->count; i++) {
        const struct block *block = &message->blocks[i];

        if (block->is_left_out) {
            note_omission(plan, message, block);
            continue;
        }
        has_substance |= block->kind == BLOCK_TEXT ? !utf8_is_blank(block->prose.text)
                                                   : block->kind != BLOCK_THINKING;
        if (kept++ < i)
            message->blocks[kept - 1] = *block;
    }
    message->count = kept;
    if (!has_substance)
        note_omission(plan, message, NULL);
    return has_substance;
}

static void
fit_to_dialect(struct plan *plan)
{
    const struct dialect_writer *writer = plan->target->writer;
    size_t kept = 0;

    for (size_t i = 0; i < plan->count; i++) {
        struct planned *message = &plan->messages[i];

        if (message->role == SETTLE_ROLE_ASSISTANT && message->is_native && writer->fit)
            writer->fit(message, plan->target);
        if (sweep(plan, message))
            plan->messages[kept++] = *message;
    }
    plan->count = kept;
}

/* Makes one message of the run of answers that starts at `first`. Returns the index after it. */
static size_t
join_answers(struct plan *plan, size_t first)
{
    struct planned *messages = plan->messages;
    size_t end = first, count = 0;
    struct block *blocks;

    while (end < plan->count && messages[end].role == SETTLE_ROLE_ASSISTANT &&
           (end == first || plan->target->writer->joins_answers || !messages[end].is_native))
        count += messages[end++].count;
    blocks = end > first + 1 ? arena_alloc(&plan->arena, count * sizeof *blocks) : NULL;
    if (!blocks)
        return first + 1;
    for (size_t i = first, at = 0; i < end; at += messages[i++].count)
        memcpy(blocks + at, messages[i].blocks, messages[i].count * sizeof *blocks);
    messages[first].blocks = blocks;
    messages[first].count = count;
    return end;
}

static void
join_all_answers(struct plan *plan)
{
    size_t kept = 0;

    for (size_t i = 0, next; i < plan->count; i = next) {
        next = join_answers(plan, i);
        plan->messages[kept++] = plan->messages[i];
    }
    plan->count = kept;
}

static bool
needs_filler_before(const struct plan *plan, size_t index)
{
    settle_role before = index > 0 ? plan->messages[index - 1].role : SETTLE_ROLE_ASSISTANT;

    return plan->messages[index].role == SETTLE_ROLE_USER && before != SETTLE_ROLE_ASSISTANT &&
           (plan->alternates || before == SETTLE_ROLE_TOOL);
}

/*
 * Merging two of the user's messages would change one that was sent, so the model speaks between.
 */
static void
add_fillers(struct plan *plan)
{
    struct planned *messages = arena_alloc(&plan->arena, 2 * plan->count * sizeof *messages);
    struct block *fillers = arena_alloc(&plan->arena, 2 * sizeof *fillers);
    size_t count = 0;

    if (!messages || !fillers)
        return;
    fillers[0] = block_of_text(STR(AFTER_PROMPT));
    fillers[1] = block_of_text(STR(AFTER_RESULTS));
    for (size_t i = 0; i < plan->count; i++) {
        if (needs_filler_before(plan, i))
            messages[count++] =
                (struct planned){.role = SETTLE_ROLE_ASSISTANT,
                                 .record = plan->messages[i].record,
                                 .blocks = &fillers[plan->messages[i - 1].role == SETTLE_ROLE_TOOL],
                                 .count = 1};
        messages[count++] = plan->messages[i];
    }
    plan->messages = messages;
    plan->count = count;
}

size_t
planned_find_parting(const struct planned *message)
{
    size_t texts = 0;

    while (texts < message->count && message->blocks[texts].kind == BLOCK_TEXT)
        texts++;
    return texts < message->count && message->blocks[texts].kind == BLOCK_CALL ? texts : 0;
}

/* Text that came after a call goes before all of them, where it can be parted from them. */
static void
put_calls_last(struct plan *plan, struct planned *answer)
{
    struct block *blocks = arena_alloc(&plan->arena, answer->count * sizeof *blocks);
    size_t count = 0;

    for (int wants_calls = 0; blocks && wants_calls <= 1; wants_calls++)
        for (size_t i = 0; i < answer->count; i++)
            if ((answer->blocks[i].kind == BLOCK_CALL) == wants_calls)
                blocks[count++] = answer->blocks[i];
    answer->blocks = blocks ? blocks : answer->blocks;
}

/* An answer with text and calls becomes two, and the user speaks between them. */
static void
part_calls_from_text(struct plan *plan)
{
    struct planned *messages = arena_alloc(&plan->arena, 3 * plan->count * sizeof *messages);
    struct block *filler = arena_alloc(&plan->arena, sizeof *filler);
    size_t count = 0;

    if (!messages || !filler)
        return;
    *filler = block_of_text(STR(AFTER_PROMPT));
    for (size_t i = 0; i < plan->count; i++) {
        struct planned rest = plan->messages[i];
        size_t texts;

        if (i + 1 < plan->count && plan->messages[i + 1].role == SETTLE_ROLE_TOOL)
            put_calls_last(plan, &rest);
        texts = planned_find_parting(&rest);
        if (texts > 0) {
            messages[count] = rest;
            messages[count++].count = texts;
            messages[count++] = (struct planned){
                .role = SETTLE_ROLE_USER, .record = rest.record, .blocks = filler, .count = 1};
            rest.blocks += texts;
            rest.count -= texts;
        }
        messages[count++] = rest;
    }
    plan->messages = messages;
    plan->count = count;
}

void
plan_fit(struct plan *plan)
{
    pair_server_tools(plan);
    fit_to_dialect(plan);
    if (plan->target->writer->joins_answers || plan->alternates)
        join_all_answers(plan);
    if (plan->terms.is_for_weighing)
        return;
    plan_demands(plan);
    if (plan->alternates || (plan->target->traits & SERVER_NO_PROMPT_AFTER_RESULTS))
        add_fillers(plan);
    if (plan->keeps_calls_apart)
        part_calls_from_text(plan);
}
