/* The state machine, and its clock. */
#include "turn/turn.h"

#include <assert.h>

enum {
    /* After its last event a response may still report an error, but only this long is waited. */
    LINGER_MS = 2000,
    LONGEST_STORE_PAUSE_MS = 100
};

#define FROM(state) (1U << (state))

void
turn_enter(settle_turn *turn, enum turn_state state)
{
    static const unsigned legal[] = {
        [TURN_LOADING] = FROM(TURN_NEW),
        [TURN_PREPARING] = FROM(TURN_LOADING) | FROM(TURN_RECEIVING),
        [TURN_RECEIVING] = FROM(TURN_PREPARING),
        [TURN_COMMITTING] = FROM(TURN_LOADING) | FROM(TURN_RECEIVING),
        [TURN_CLOSING] = FROM(TURN_CLOSING) - 1,
        [TURN_DONE] = FROM(TURN_NEW) | FROM(TURN_COMMITTING) | FROM(TURN_CLOSING),
    };

    assert(legal[state] & FROM(turn->state));
    (void)legal;
    turn->state = state;
    turn->busy_since = INT64_MAX;
}

void
turn_emit(settle_turn *turn, settle_event_kind kind)
{
    const struct turn_attempt *last = turn_last_attempt(turn);
    settle_event event = {.kind = kind,
                          .text = STR(""),
                          .attempt = last ? &last->entry.view : NULL,
                          .fault = turn->fault};

    if (kind == SETTLE_EVENT_DECISION && last)
        event.fault = last->entry.view.fault;
    if (turn->on_event)
        turn->on_event(&event, turn->user);
}

uint64_t
turn_random(settle_turn *turn)
{
    return mix_bits(turn->random++);
}

/* The statuses that a turn can end with, and the faults that go with them. */
static const struct {
    settle_status status;
    settle_fault_kind fault;
} endings[] = {
    {SETTLE_ERR_NOMEM, SETTLE_FAULT_NO_MEMORY}, {SETTLE_ERR_CANCELLED, SETTLE_FAULT_CANCELLED},
    {SETTLE_ERR_USAGE, SETTLE_FAULT_USAGE},     {SETTLE_ERR_CONFLICT, SETTLE_FAULT_CONFLICT},
    {SETTLE_ERR_FAULT, SETTLE_FAULT_DEADLINE},
};

void
turn_set_fault(settle_turn *turn, settle_status status, const char *message)
{
    settle_str copy = arena_copy(&turn->arena, str_of(message));

    turn->own_fault =
        fault_of(SETTLE_FAULT_STORE, copy.size > 0 ? copy.data : settle_status_text(status)).view;
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (endings[i].status == status)
            turn->own_fault.kind = endings[i].fault;
    turn->status = status;
    turn->fault = &turn->own_fault;
}

static void
start_closing(settle_turn *turn)
{
    turn_retract(turn);
    turn->resume_at = turn->now;
    turn_enter(turn, TURN_CLOSING);
}

void
turn_fail(settle_turn *turn, settle_status status, const char *message)
{
    turn_set_fault(turn, status, message);
    start_closing(turn);
}

void
turn_fail_as_attempt(settle_turn *turn)
{
    turn->fault = &turn_last_attempt(turn)->fault;
    turn->status = SETTLE_ERR_FAULT;
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (endings[i].fault == turn->fault->kind)
            turn->status = endings[i].status;
    start_closing(turn);
}

static int64_t
after(const settle_turn *turn, int64_t start, settle_option timeout)
{
    return turn_option(turn, timeout) > 0 ? start + turn_option(turn, timeout) : INT64_MAX;
}

static int64_t
end_of_turn(const settle_turn *turn)
{
    return after(turn, turn->started_at, SETTLE_OPTION_TURN_TIMEOUT_MS);
}

static int64_t
end_of_lingering(const settle_turn *turn)
{
    return turn->answered_at < INT64_MAX ? turn->answered_at + LINGER_MS : INT64_MAX;
}

int64_t
settle_turn_deadline(const settle_turn *turn)
{
    int64_t silence = after(turn, turn->heard_at, SETTLE_OPTION_STALL_TIMEOUT_MS);
    int64_t attempt = after(turn, turn->sent_at, SETTLE_OPTION_ATTEMPT_TIMEOUT_MS);

    if (turn->state == TURN_DONE)
        return INT64_MAX;
    if (turn->state == TURN_NEW || atomic_load(&turn->is_cancelled))
        return turn->now;
    if (turn->state != TURN_RECEIVING)
        return MIN(turn->resume_at, end_of_turn(turn));
    return MIN(MIN(silence, attempt), MIN(end_of_lingering(turn), end_of_turn(turn)));
}

static bool
is_stopped(const settle_turn *turn)
{
    return atomic_load(&turn->is_cancelled) || turn->now >= end_of_turn(turn);
}

static const char *
why_stopped(const settle_turn *turn)
{
    return atomic_load(&turn->is_cancelled) ? "the turn was cancelled"
                                            : "the turn's timeout has passed";
}

/* Whether to try the history again later, instead of giving up with `status`. */
static bool
waits_for_store(settle_turn *turn, settle_status status)
{
    int64_t waited;

    if (status != SETTLE_ERR_BUSY || is_stopped(turn))
        return false;
    turn->busy_since = MIN(turn->busy_since, turn->now);
    waited = turn->now - turn->busy_since;
    if (waited >= history_timeout_ms(turn->history))
        return false;
    turn->resume_at =
        turn->now + 1 +
        (int64_t)(turn_random(turn) % (uint64_t)MIN(2 + waited / 8, LONGEST_STORE_PAUSE_MS));
    return true;
}

static const char *
find_unusable_model(settle_turn *turn)
{
    for (size_t i = 0; i < config_model_count(turn->config); i++) {
        const struct model *model = config_model(turn->config, i);

        if (model_lacks_key(model))
            return arena_printf(&turn->arena, "there is no key for %s at %s%s%s",
                                model->target.origin.model.data, model->base.host.data,
                                turn->config->uses_environment ? ": set " : "",
                                turn->config->uses_environment ? environment_key_name(model) : "")
                .data;
    }
    return config_model_count(turn->config) == 0 ? NO_MODEL : NULL;
}

static void
begin(settle_turn *turn)
{
    const char *problem = find_unusable_model(turn);

    turn->started_at = turn->resume_at = turn->now;
    if (!turn->is_seeded)
        turn->random = mix_bits((uint64_t)turn->now) ^ (uintptr_t)turn;
    if (problem) {
        turn_fail(turn, SETTLE_ERR_USAGE, problem);
        return;
    }
    turn_use_model(turn, 0);
    turn_enter(turn, TURN_LOADING);
}

static void
load(settle_turn *turn)
{
    settle_status status = history_check_writable(turn->history, turn->write.conversation);
    const char *problem = NULL;

    if (status == SETTLE_OK)
        status = turn_load(turn);
    if (waits_for_store(turn, status))
        return;
    if (status != SETTLE_OK)
        problem = settle_history_error(turn->history);
    else if (turn->only_compacts)
        status = turn_begin_compaction(turn, NULL, &problem);
    else
        status = turn_add_input(turn, false, &problem);
    if (status != SETTLE_OK || problem)
        turn_fail(turn, status != SETTLE_OK ? status : SETTLE_ERR_USAGE, problem);
    else
        turn_enter(turn, turn->answer ? TURN_COMMITTING : TURN_PREPARING);
}

static void
watch_response(settle_turn *turn)
{
    settle_stream *stream = turn->stream;

    if (stream->size + stream->headers_size != turn->heard) {
        turn->heard = stream->size + stream->headers_size;
        turn->heard_at = turn->now;
    }
    if (stream->draft.ending >= ENDING_FINAL)
        turn->answered_at = MIN(turn->answered_at, turn->now);
    if (is_stopped(turn))
        stream_overrule(stream,
                        atomic_load(&turn->is_cancelled) ? SETTLE_FAULT_CANCELLED
                                                         : SETTLE_FAULT_DEADLINE,
                        why_stopped(turn));
    else if (turn->now >= MIN(after(turn, turn->heard_at, SETTLE_OPTION_STALL_TIMEOUT_MS),
                              end_of_lingering(turn)))
        settle_stream_abort(stream, SETTLE_FAULT_STALL, "nothing arrived within the stall timeout");
    else if (turn->now >= after(turn, turn->sent_at, SETTLE_OPTION_ATTEMPT_TIMEOUT_MS))
        settle_stream_abort(stream, SETTLE_FAULT_TIMEOUT, "the attempt's timeout has passed");
}

static void
commit(settle_turn *turn)
{
    settle_status status = turn_write_commit(turn);

    if (status == SETTLE_OK) {
        turn_enter(turn, TURN_DONE);
        turn_emit(turn, SETTLE_EVENT_COMMIT);
    } else if (!waits_for_store(turn, status)) {
        turn_keep_refused(turn, status);
    }
}

static void
close_failed(settle_turn *turn)
{
    /* After a commit that was refused but for a conflict, the journal is out of reach as well. */
    bool has_journal = !turn->is_refused || turn->status == SETTLE_ERR_CONFLICT;

    if (has_journal && waits_for_store(turn, turn_write_journal(turn)))
        return;
    turn_enter(turn, TURN_DONE);
    turn_emit(turn, SETTLE_EVENT_FAIL);
}

/* Once a commit has been tried it may have landed, so only the history can say how it ends. */
static bool
can_stop_here(const settle_turn *turn)
{
    return turn->state == TURN_LOADING || turn->state == TURN_PREPARING ||
           (turn->state == TURN_COMMITTING && turn->busy_since == INT64_MAX);
}

settle_step
settle_turn_step(settle_turn *turn, int64_t now_ms)
{
    turn->now = now_ms;
    if (turn->state == TURN_NEW)
        begin(turn);
    while (turn->state != TURN_DONE) {
        if (is_stopped(turn) && can_stop_here(turn))
            turn_fail(turn,
                      atomic_load(&turn->is_cancelled) ? SETTLE_ERR_CANCELLED : SETTLE_ERR_FAULT,
                      why_stopped(turn));
        else if (turn->now < turn->resume_at && !is_stopped(turn))
            return SETTLE_STEP_WAIT;

        switch (turn->state) {
        case TURN_LOADING:
            load(turn);
            break;
        case TURN_PREPARING:
            if (turn_prepare(turn) != SETTLE_OK) {
                turn_fail(turn, SETTLE_ERR_NOMEM, NULL);
                break;
            }
            turn_enter(turn, TURN_RECEIVING);
            turn_emit(turn, SETTLE_EVENT_REQUEST);
            if (!is_stopped(turn))
                return SETTLE_STEP_SEND;
            break;
        case TURN_RECEIVING:
            watch_response(turn);
            if (!stream_has_ended(turn->stream))
                return SETTLE_STEP_RECEIVE;
            turn_conclude_attempt(turn);
            break;
        case TURN_COMMITTING:
            commit(turn);
            break;
        default:
            close_failed(turn);
        }
    }
    return SETTLE_STEP_DONE;
}
