/* Recoveries that change how the conversation is rendered: compaction and repair. */
#include "turn/turn.h"

#include "base/utf8.h"

static settle_status
finish_compaction(settle_turn *turn, const char **refusal)
{
    settle_str introduction = turn->config->wordings[SETTLE_WORDING_CARRY_ON];
    settle_status status = SETTLE_OK;

    if (compactor_shrinks(&turn->compactor, introduction))
        status = compactor_record(&turn->compactor, &turn->chain, introduction);
    else
        *refusal = "the summary is no shorter than what it stands for";
    compactor_fini(&turn->compactor);
    if (status == SETTLE_OK && !*refusal && turn->only_compacts)
        turn->answer = chain_last(&turn->chain, SETTLE_ROLE_COMPACTION);
    return status;
}

settle_status
turn_take_summary(settle_turn *turn, settle_str summary, const char **refusal)
{
    settle_status status = compactor_take(&turn->compactor, summary, false);

    if (status != SETTLE_OK || turn_is_summarising(turn))
        return status;
    return finish_compaction(turn, refusal);
}

static settle_status
ask_hook(settle_turn *turn)
{
    struct buf *transcript = &turn->compactor.transcript;
    settle_str text = {buf_text(transcript), transcript->size};
    settle_str summary = str_of(turn->config->hooks.compact(text, turn->user));

    return utf8_is_blank(summary) ? SETTLE_OK : compactor_take(&turn->compactor, summary, true);
}

static int64_t
first_new_depth(const settle_turn *turn)
{
    return turn->first_new > 0 ? turn->chain.records[turn->first_new - 1]->depth + 1 : 1;
}

settle_status
turn_begin_compaction(settle_turn *turn, const struct fault *overflow, const char **refusal)
{
    struct plan plan = {.target = &turn_model(turn)->target};
    settle_status status = plan_make(&plan, &turn->chain);
    struct capacity capacity = CAPACITY_UNKNOWN;
    struct scope scope;

    if (status != SETTLE_OK)
        goto out;
    if (overflow)
        capacity = capacity_after(
            overflow, turn_is_summarising(turn) ? turn->body.size : plan_size(&plan, overflow),
            turn->spent.compactions);
    scope = turn->only_compacts ? scope_of_all(&plan)
                                : scope_to_fit(&plan, capacity, first_new_depth(turn));
    *refusal = scope.refusal;
    if (*refusal)
        goto out;
    status = compactor_begin(&turn->compactor, &plan, scope, capacity);
    if (status == SETTLE_OK && turn_is_summarising(turn) && turn->config->hooks.compact)
        status = ask_hook(turn);
    if (status != SETTLE_OK)
        goto out;
    if (!turn_is_summarising(turn))
        status = finish_compaction(turn, refusal);
    else if (!turn->only_compacts &&
             turn_option(turn, SETTLE_OPTION_REQUESTS) - turn->spent.requests < 2)
        *refusal = "the cap on requests leaves none for an answer after a summary";
out:
    plan_fini(&plan);
    return status;
}

/* Points a repair at the stored block that a planned one was copied from. */
static void
aim_repair(settle_message *repair, const struct plan *plan, const struct block *named)
{
    for (const struct planned *message = plan->messages; message < plan->messages + plan->count;
         message++) {
        for (size_t i = 0; i < message->count; i++) {
            if (&message->blocks[i] != named)
                continue;
            repair->repair->from_depth = message->record->depth;
            while (message->record->blocks[repair->repair->from_block].members.data != named->members.data)
                repair->repair->from_block++;
        }
    }
}

/* Whether the request has anything that a repair would take out. */
static bool
has_provider_state(const struct plan *plan)
{
    for (const struct planned *message = plan->messages; message < plan->messages + plan->count;
         message++)
        for (const struct block *block = message->blocks;
             message->role == SETTLE_ROLE_ASSISTANT && block < message->blocks + message->count;
             block++)
            if (block->kind == BLOCK_THINKING || (block->is_signed) ||
                (message->is_native && !message->lost_reasoning && block->wrapper.size > 0))
                return true;
    return false;
}

settle_status
turn_leave_out_reasoning(settle_turn *turn, const struct fault *fault, const char **refusal)
{
    struct plan plan = {.target = &turn_model(turn)->target};
    const struct dialect_writer *writer = plan.target->writer;
    settle_status status = plan_make(&plan, &turn->chain);

    if (status == SETTLE_OK && (turn_is_summarising(turn) || !has_provider_state(&plan))) {
        *refusal = "the request has no reasoning to leave out";
    } else if (status == SETTLE_OK) {
        const struct block *named =
            writer->find_named ? writer->find_named(&plan, str_of(fault->view.message)) : NULL;
        settle_message *repair = message_new(SETTLE_ROLE_REPAIR);

        if (repair && named && named->kind == BLOCK_THINKING)
            aim_repair(repair, &plan, named);
        status = chain_add(&turn->chain, repair);
    }
    plan_fini(&plan);
    return status;
}
