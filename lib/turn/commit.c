/* What a turn writes to the history. */
#include "turn/turn.h"

static void
describe_write(settle_turn *turn)
{
    const struct turn_attempt *last = turn_last_attempt(turn);

    turn->write.records = turn->chain.records + turn->first_new;
    turn->write.record_count = turn->chain.count - turn->first_new;
    turn->write.attempts = BUF_ITEMS(&turn->attempts, struct history_attempt *);
    turn->write.attempt_count =
        BUF_COUNT(&turn->attempts, void *) - (last && !last->entry.view.decision);
}

settle_status
turn_write_journal(settle_turn *turn)
{
    if (turn->attempts.size == 0)
        return SETTLE_OK;
    describe_write(turn);
    return history_journal(turn->history, &turn->write);
}

settle_status
turn_write_commit(settle_turn *turn)
{
    settle_status status;

    describe_write(turn);
    status = history_commit(turn->history, &turn->write);
    if (status == SETTLE_OK) {
        if (turn->joined) message_follow_stored(turn->joined, chain_last(&turn->chain, SETTLE_ROLE_ASSISTANT));
        turn_release_held(turn);
        turn->status = SETTLE_OK;
        turn->fault = NULL;
    }
    return status;
}

void
turn_keep_refused(settle_turn *turn, settle_status status)
{
    struct turn_attempt *last = turn_last_attempt(turn);

    turn_fail(turn, status, settle_history_error(turn->history));
    turn->is_refused = true;
    turn->without_calls = message_join(turn->write.records, turn->write.record_count, false);
    /* After any other refusal the commit may have landed, and the journal is out of reach too. */
    if (status == SETTLE_ERR_CONFLICT && last) {
        last->entry.view.fault = turn->fault;
        last->entry.view.decision = &answer_is_kept;
    }
}

static settle_status
commit_again(settle_history *history, void *turn)
{
    (void)history;
    return turn_write_commit(turn);
}

settle_status
settle_turn_commit(settle_turn *turn, const char *fork)
{
    struct turn_attempt *last = turn_last_attempt(turn);
    struct history_write before = turn->write;
    settle_attempt last_before = last ? last->entry.view : (settle_attempt){0};
    settle_status status;

    if (turn->state != TURN_DONE || !turn->is_refused || turn->status == SETTLE_OK)
        return history_fail(turn->history, SETTLE_ERR_USAGE,
                            "the turn has no answer that was refused");
    if (last) {
        last->entry.view.fault = last->fault.message ? &last->fault : NULL;
        last->entry.view.decision = &last->decision;
    }
    if (fork) {
        turn->write.conversation = fork;
        turn->write.is_fork = true;
    }
    status = history_patiently(turn->history, commit_again, turn);
    turn->write.conversation = before.conversation;
    turn->write.is_fork = false;
    if (status != SETTLE_OK && last)
        last->entry.view = last_before;
    return status;
}
