/* A turn's life, and what can be read of it. */
#include "turn/turn.h"

#include <stdlib.h>

settle_status
settle_turn_new(settle_turn **out, const settle_config *config, settle_history *history,
                const char *conversation)
{
    settle_turn *turn = calloc(1, sizeof *turn);

    *out = NULL;
    if (!turn)
        return SETTLE_ERR_NOMEM;
    turn->config = config;
    turn->history = history;
    turn->status = SETTLE_ERR_USAGE;
    turn->busy_since = INT64_MAX;
    turn->write.conversation = arena_copy(&turn->arena, str_of(conversation)).data;
    turn->write.prompt = STR("");
    atomic_init(&turn->is_cancelled, false);
    atomic_init(&turn->runner, NULL);
    if (turn->arena.failed) {
        settle_turn_free(turn);
        return SETTLE_ERR_NOMEM;
    }
    *out = turn;
    return SETTLE_OK;
}

void
settle_turn_free(settle_turn *turn)
{
    struct turn_runner *runner;

    if (!turn)
        return;
    runner = atomic_load(&turn->runner);
    if (runner)
        runner->let_go(turn);
    settle_stream_free(turn->stream);
    turn_release_held(turn);
    settle_message_free(turn->prompt);
    settle_message_free(turn->joined);
    settle_message_free(turn->without_calls);
    chain_fini(&turn->chain);
    compactor_fini(&turn->compactor);
    buf_fini(&turn->attempts);
    buf_fini(&turn->body);
    buf_fini(&turn->headers);
    buf_fini(&turn->secrets);
    arena_fini(&turn->arena);
    free(turn);
}

void
settle_turn_on_event(settle_turn *turn, settle_event_fn *fn, void *user)
{
    turn->on_event = fn;
    turn->user = user;
}

void
settle_turn_on_capture(settle_turn *turn, void (*fn)(int attempt, settle_str piece, void *user),
                       void *user)
{
    turn->recorder.fn = fn;
    turn->recorder.user = user;
}

void
settle_turn_set_seed(settle_turn *turn, uint64_t seed)
{
    turn->random = seed;
    turn->is_seeded = true;
}

void
settle_turn_cancel(settle_turn *turn)
{
    struct turn_runner *runner;

    atomic_store(&turn->is_cancelled, true);
    runner = atomic_load(&turn->runner);
    if (runner)
        runner->wake(runner);
}

const settle_request *
settle_turn_request(const settle_turn *turn)
{
    return turn->state == TURN_RECEIVING ? &turn->request : NULL;
}

settle_stream *
settle_turn_stream(settle_turn *turn)
{
    return turn->state == TURN_RECEIVING ? turn->stream : NULL;
}

settle_status
settle_turn_status(const settle_turn *turn)
{
    return turn->state == TURN_DONE ? turn->status : SETTLE_ERR_USAGE;
}

const settle_message *
settle_turn_message(const settle_turn *turn)
{
    if (turn->state != TURN_DONE)
        return NULL;
    return turn->status == SETTLE_OK ? turn->answer : turn->without_calls;
}

const settle_fault *
settle_turn_fault(const settle_turn *turn)
{
    return turn->state == TURN_DONE ? turn->fault : NULL;
}

const char *
settle_turn_error(const settle_turn *turn)
{
    return settle_turn_fault(turn) ? turn->fault->message : "";
}

const settle_attempt *
settle_turn_attempt(const settle_turn *turn, size_t index)
{
    return index < BUF_COUNT(&turn->attempts, void *)
               ? &BUF_ITEMS(&turn->attempts, struct history_attempt *)[index]->view
               : NULL;
}
