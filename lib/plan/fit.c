/* The last step of a plan: what its target would refuse is taken out. */
#include "plan/plan.h"

#include "base/utf8.h"

/* A server's call needs its result, unless the next answer may yet bring it; and the reverse. */
static bool
is_unpaired(const settle_block *block, const struct map *calls, const struct map *results,
            bool is_open)
{
    if (block->flags & (BLOCK_SERVER_CALL | BLOCK_SERVER_RESULT) && block->id.size == 0)
        return true;
    if (block->flags & BLOCK_SERVER_CALL)
        return !is_open && map_get(results, block->id) == MAP_NONE;
    return (block->flags & BLOCK_SERVER_RESULT) && map_get(calls, block->id) == MAP_NONE;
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
        for (size_t j = 0; j < message->count; j++)
            if (message->blocks[j].flags & (BLOCK_SERVER_CALL | BLOCK_SERVER_RESULT))
                map_set(message->blocks[j].flags & BLOCK_SERVER_CALL ? &calls : &results,
                        message->blocks[j].id, i);
    }
    for (size_t i = 0; calls.count + results.count > 0 && i < plan->count; i++)
        for (size_t j = 0; j < plan->messages[i].count; j++)
            if (is_unpaired(&plan->messages[i].blocks[j], &calls, &results, i == open))
                plan->messages[i].blocks[j].flags |= BLOCK_LEFT_OUT;
    plan->arena.failed |= calls.failed || results.failed;
    map_fini(&calls);
    map_fini(&results);
}

void
planned_drop_trailing_thinking(struct planned *message)
{
    for (size_t i = message->count; i-- > 0;) {
        if (message->blocks[i].flags & BLOCK_LEFT_OUT)
            continue;
        if (message->blocks[i].kind != SETTLE_BLOCK_THINKING)
            return;
        message->blocks[i].flags |= BLOCK_LEFT_OUT;
        message->lost_reasoning = true;
    }
}

static void
note_omission(const struct plan *plan, const struct planned *message, const settle_block *block)
{
    if (plan->on_omission)
        plan->on_omission(message->record, block, plan->user);
}

/* Takes out the blocks that are marked, and says whether what is left is worth sending. */
static bool
sweep(const struct plan *plan, struct planned *message)
{
    bool has_substance = false;
    size_t kept = 0;

    for (size_t i = 0; i < message->count; i++) {
        const settle_block *block = &message->blocks[i];

        if (block->flags & BLOCK_LEFT_OUT) {
            note_omission(plan, message, block);
            continue;
        }
        has_substance |= block->kind == SETTLE_BLOCK_TEXT ? !utf8_is_blank(block->text)
                                                          : block->kind != SETTLE_BLOCK_THINKING;
        message->blocks[kept++] = *block;
    }
    message->count = kept;
    if (!has_substance)
        note_omission(plan, message, NULL);
    return has_substance;
}

static void
fit_to_dialect(struct plan *plan)
{
    const struct dialect_writer *writer = plan->target->dialect->writer;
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
    struct planned *message = plan->messages;
    size_t end = first, count = 0;
    settle_block *blocks;

    while (end < plan->count && message[end].role == SETTLE_ROLE_ASSISTANT)
        count += message[end++].count;
    blocks = end > first + 1 ? arena_alloc(&plan->arena, count * sizeof *blocks) : NULL;
    if (!blocks)
        return first + 1;
    for (size_t i = first, at = 0; i < end; at += message[i++].count)
        memcpy(blocks + at, message[i].blocks, message[i].count * sizeof *blocks);
    message[first].blocks = blocks;
    message[first].count = count;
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

void
plan_fit(struct plan *plan)
{
    pair_server_tools(plan);
    fit_to_dialect(plan);
    if (plan->target->dialect->writer->joins_answers)
        join_all_answers(plan);
}
