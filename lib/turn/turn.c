/*
 * One turn: the state machine that the host steps. Its parts own all else.
 *
 *   NEW -> LOADING -> PREPARING -> SIGNING -> RECEIVING -> JUDGING -> COMMITTING -> DONE
 *                         ^                                   |
 *                         +----------- JOURNALLING <----------+
 *
 * Any of them may lead to CLOSING, and that to DONE. An interruption takes PREPARING to JUDGING,
 * and the compact hook may take it to COMMITTING.
 *
 * Invariants:
 * 1. The turn has an exchange only in SIGNING and RECEIVING.
 * 2. All that was shown is retracted before the turn ends in any way but a commit.
 * 3. Once a commit has been tried it may have landed, so only the history can say how it ends.
 * 4. While the history's thread has a task of the turn's, the turn stays as it is.
 */
#include "history/busy.h"
#include "turn/course.h"
#include "turn/export.h"
#include "turn/opening.h"

#include <assert.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { LONGEST_STORE_PAUSE_MS = 100 };

enum state {
    TURN_NEW,
    TURN_LOADING,
    TURN_PREPARING,
    TURN_SIGNING, /* The request hook is to see the request. */
    TURN_RECEIVING,
    TURN_JUDGING,
    TURN_JOURNALLING, /* The journal is to hear of an attempt, before the next. */
    TURN_COMMITTING,
    TURN_CLOSING, /* It has failed, and the journal is still to hear of it. */
    TURN_DONE
};

/* How a turn has ended, or is about to. */
struct ending_of_turn {
    settle_status status;
    settle_fault fault;            /* Unless the status is SETTLE_OK. */
    const settle_message *message; /* What the host gets to see. */
    bool can_commit_again;         /* The history has rejected a whole answer. */
};

struct settle_turn {
    settle_history *history;
    struct course_terms terms;
    bool is_seeded;
    atomic_bool is_cancelled, is_interrupted;
    const settle_runner *_Atomic runner;
    void *runner_slot;

    struct input *input;
    struct attempts *attempts;
    struct pending *pending;
    struct course *course;
    struct review *review; /* The course's. */
    struct exchange *exchange;

    enum state state;
    int64_t now, deadline;
    int64_t resume_at;       /* Nothing is to be done before this. */
    int64_t next_request_at; /* It becomes `resume_at` once the journal has been tried. */
    bool has_tried_store;    /* In this state; first at `first_tried_at`. */
    int64_t first_tried_at;
    bool has_found_it_busy; /* In this state. */
    bool has_open_attempt;  /* What is being judged is a response, and not an interruption alone. */

    struct ending_of_turn ending;
    struct arena words; /* Those of the turn's own faults. */
};

settle_status
settle_turn_new(settle_turn **out, const settle_config *config, settle_history *history,
                const char *conversation)
{
    settle_turn *turn = calloc(1, sizeof *turn);

    *out = NULL;
    if (!turn)
        return SETTLE_ERR_NOMEM;
    turn->history = history;
    turn->terms.config = config;
    atomic_init(&turn->is_cancelled, false);
    atomic_init(&turn->is_interrupted, false);
    atomic_init(&turn->runner, NULL);
    turn->terms.hooks = hooks_new(config_hooks(config));
    turn->terms.roster = roster_new(config);
    turn->input = input_new();
    turn->attempts = attempts_new();
    turn->pending = pending_new(history, conversation, turn->input, turn->attempts);
    if (!turn->terms.hooks || !turn->terms.roster || !turn->input || !turn->attempts ||
        !turn->pending) {
        settle_turn_free(turn);
        return SETTLE_ERR_NOMEM;
    }
    *out = turn;
    return SETTLE_OK;
}

void
settle_turn_free(settle_turn *turn)
{
    const settle_runner *runner;

    if (!turn)
        return;
    runner = atomic_load(&turn->runner);
    /* A task that is running reads the other parts, and ends by waking the runner. */
    if (turn->pending && !pending_withdraw(turn->pending))
        pending_collect(turn->pending);
    if (runner)
        runner->let_go(turn->runner_slot);
    exchange_free(turn->exchange);
    course_free(turn->course);
    pending_free(turn->pending);
    attempts_free(turn->attempts);
    input_free(turn->input);
    roster_free(turn->terms.roster);
    hooks_free(turn->terms.hooks);
    arena_fini(&turn->words);
    free(turn);
}

void
settle_turn_on_event(settle_turn *turn, settle_event_fn *fn, void *user)
{
    turn->terms.on_event = fn;
    turn->terms.user = user;
    hooks_set_user(turn->terms.hooks, user);
}

void
settle_turn_on_capture(settle_turn *turn, void (*fn)(int attempt, settle_str piece, void *user),
                       void *user)
{
    turn->terms.capture = (struct recorder_sink){.fn = fn, .user = user};
}

void
settle_turn_set_seed(settle_turn *turn, uint64_t seed)
{
    turn->terms.seed = seed;
    turn->is_seeded = true;
}

static bool
is_untouched(const settle_turn *turn)
{
    return turn->state == TURN_NEW && !atomic_load(&turn->runner);
}

static bool
takes_prompt(const settle_turn *turn)
{
    return is_untouched(turn) && !turn->terms.only_compacts;
}

settle_status
turn_open(settle_turn *turn, struct opening *out)
{
    *out = (struct opening){.input = turn->input,
                            .roster = turn->terms.roster,
                            .history = turn->history,
                            .only_compacts = turn->terms.only_compacts};
    if (is_untouched(turn))
        return SETTLE_OK;
    buf_add_text(&out->error, "the turn has begun");
    return SETTLE_ERR_USAGE;
}

settle_status
settle_turn_compact(settle_turn *turn)
{
    if (!takes_prompt(turn) || input_has_prompt(turn->input) || input_has_note(turn->input))
        return SETTLE_ERR_USAGE;
    turn->terms.only_compacts = true;
    return SETTLE_OK;
}

settle_status
settle_turn_set_runner(settle_turn *turn, const settle_runner *runner, void *slot)
{
    if (runner &&
        (runner->size != sizeof *runner || !runner->wake || !runner->let_go || !is_untouched(turn)))
        return SETTLE_ERR_USAGE;
    turn->runner_slot = slot;
    atomic_store(&turn->runner, runner);
    return SETTLE_OK;
}

static void
wake(const settle_runner *runner)
{
    if (runner)
        runner->wake(runner->user);
}

void
settle_turn_cancel(settle_turn *turn)
{
    atomic_store(&turn->is_cancelled, true);
    wake(atomic_load(&turn->runner));
}

void
settle_turn_interrupt(settle_turn *turn)
{
    atomic_store(turn->terms.only_compacts ? &turn->is_cancelled : &turn->is_interrupted, true);
    wake(atomic_load(&turn->runner));
}

settle_status
settle_turn_defer(settle_turn *turn)
{
    return hooks_defer(turn->terms.hooks);
}

settle_status
settle_turn_resume(settle_turn *turn, const settle_hook_answer *answer)
{
    /* Once it has the answer, the turn's own thread may end it and free it. */
    const settle_runner *runner = atomic_load(&turn->runner);
    settle_status status = hooks_resume(turn->terms.hooks, answer);

    wake(runner);
    return status;
}

bool
settle_turn_is_cancelled(const settle_turn *turn)
{
    return atomic_load(&turn->is_cancelled);
}

#define FROM(state) (1U << (state))

static void
enter(settle_turn *turn, enum state state)
{
    static const unsigned legal[] = {
        [TURN_LOADING] = FROM(TURN_NEW),
        [TURN_PREPARING] = FROM(TURN_LOADING) | FROM(TURN_JOURNALLING),
        [TURN_SIGNING] = FROM(TURN_PREPARING),
        [TURN_RECEIVING] = FROM(TURN_SIGNING),
        [TURN_JUDGING] = FROM(TURN_PREPARING) | FROM(TURN_RECEIVING),
        [TURN_JOURNALLING] = FROM(TURN_JUDGING),
        [TURN_COMMITTING] = FROM(TURN_LOADING) | FROM(TURN_PREPARING) | FROM(TURN_JUDGING),
        [TURN_CLOSING] = FROM(TURN_CLOSING) - 1,
        [TURN_DONE] = FROM(TURN_NEW) | FROM(TURN_COMMITTING) | FROM(TURN_CLOSING),
    };

    assert(legal[state] & FROM(turn->state));
    assert((turn->exchange != NULL) == (state == TURN_SIGNING || state == TURN_RECEIVING));
    assert(pending_job_state(turn->pending) == HISTORY_JOB_IDLE);
    (void)legal;
    turn->state = state;
    turn->has_tried_store = turn->has_found_it_busy = false;
}

static void
emit(const settle_turn *turn, settle_event event)
{
    event.text = STR("");
    event.attempt = attempts_last(turn->attempts);
    if (turn->terms.on_event)
        turn->terms.on_event(&event, turn->terms.user);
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

/* Gives the turn a fault of its own. `words` is copied; NULL means the status's text. */
static void
set_own_fault(settle_turn *turn, settle_status status, const char *words)
{
    settle_str copy = arena_copy(&turn->words, str_of(words));

    turn->ending.status = status;
    turn->ending.fault =
        fault_of(SETTLE_FAULT_STORE, copy.size > 0 ? copy.data : settle_status_text(status)).view;
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (endings[i].status == status)
            turn->ending.fault.kind = endings[i].fault;
}

static void
start_closing(settle_turn *turn)
{
    exchange_free(turn->exchange);
    turn->exchange = NULL;
    if (turn->course)
        course_retract(turn->course);
    turn->resume_at = turn->now;
    enter(turn, TURN_CLOSING);
}

static void
fail(settle_turn *turn, settle_status status, const char *words)
{
    set_own_fault(turn, status, words);
    start_closing(turn);
}

static void
fail_with(settle_turn *turn, const settle_fault *fault)
{
    turn->ending.fault = *fault;
    turn->ending.status = SETTLE_ERR_FAULT;
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (endings[i].fault == fault->kind)
            turn->ending.status = endings[i].status;
    start_closing(turn);
}

/* Unix time in milliseconds, also for a host whose clock counts from another moment. */
static int64_t
time_of_day(const settle_turn *turn)
{
    return turn->now > YEAR_2001_MS ? turn->now : history_now_ms();
}

static bool
is_stopped(const settle_turn *turn)
{
    return settle_turn_is_cancelled(turn) || turn->now >= turn->deadline;
}

static settle_fault_kind
how_stopped(const settle_turn *turn)
{
    return settle_turn_is_cancelled(turn) ? SETTLE_FAULT_CANCELLED : SETTLE_FAULT_DEADLINE;
}

/* Whether there is an interruption that the turn can act on now. */
static bool
must_interrupt(const settle_turn *turn)
{
    return atomic_load(&turn->is_interrupted) &&
           (turn->state == TURN_PREPARING || turn->state == TURN_RECEIVING) &&
           !hooks_are_awaited(turn->terms.hooks) && !hooks_have_answered(turn->terms.hooks);
}

static const char *
why_stopped(const settle_turn *turn)
{
    return settle_turn_is_cancelled(turn) ? "the turn was cancelled"
                                          : "the turn's timeout has passed";
}

static void
wake_for_job(void *turn)
{
    wake(atomic_load(&((settle_turn *)turn)->runner));
}

/* Says whether a try at a task has ended, and if so sets its status. Else the turn is to wait. */
static bool
try_store(settle_turn *turn, enum history_task task, settle_status *status)
{
    const settle_runner *runner = atomic_load(&turn->runner);
    int64_t waited_ms = turn->has_tried_store ? turn->now - turn->first_tried_at : 0;

    if (pending_job_state(turn->pending) == HISTORY_JOB_ENDED) {
        *status = pending_collect(turn->pending);
        return true;
    }
    if (!turn->has_tried_store)
        turn->first_tried_at = turn->now;
    turn->has_tried_store = true;
    if (runner && runner->queues_store_work &&
        pending_queue(turn->pending, task, waited_ms, (struct history_waker){wake_for_job, turn}))
        return false;
    *status = pending_try(turn->pending, task, waited_ms);
    return true;
}

/* Whether to try the history again later, instead of giving up with `status`. */
static bool
waits_for_store(settle_turn *turn, settle_status status)
{
    int64_t pause_ms;

    if (status != SETTLE_ERR_BUSY || is_stopped(turn))
        return false;
    turn->has_found_it_busy = true;
    if (!busy_next_pause((struct busy_wait){turn->first_tried_at, history_timeout_ms(turn->history),
                                            LONGEST_STORE_PAUSE_MS},
                         turn->now, mix_bits(turn->terms.seed + (uint64_t)turn->now), &pause_ms))
        return false;
    turn->resume_at = turn->now + pause_ms;
    return true;
}

static void
begin(settle_turn *turn)
{
    struct buf error = {0};
    settle_status status =
        roster_draw_up(turn->terms.roster, pending_conversation(turn->pending), &error);

    turn->resume_at = turn->now;
    turn->deadline = options_deadline(config_options(turn->terms.config),
                                      SETTLE_OPTION_TURN_TIMEOUT_MS, turn->now);
    if (!turn->is_seeded)
        turn->terms.seed = mix_bits((uint64_t)turn->now) ^ (uintptr_t)turn;
    if (status == SETTLE_OK)
        status = roster_check_keys(turn->terms.roster, &error);
    if (status == SETTLE_OK)
        turn->course = course_new(&turn->terms, turn->pending, turn->attempts);
    turn->review = turn->course ? course_review(turn->course) : NULL;
    if (turn->course)
        enter(turn, TURN_LOADING);
    else
        fail(turn, status == SETTLE_OK ? SETTLE_ERR_NOMEM : status, buf_text(&error));
    buf_fini(&error);
}

/* Adds the input to a conversation that has been read. The history's error says why not. */
static settle_status
add_input(settle_turn *turn, enum input_purpose purpose)
{
    settle_status status = pending_add_input(turn->pending, turn->terms.config, purpose);
    struct setup setup = setup_of(chain_last(pending_chain(turn->pending), SETTLE_ROLE_SYSTEM));
    struct buf error = {0};

    if (status == SETTLE_OK &&
        (status = roster_check_choice(turn->terms.roster, &setup, &error)) != SETTLE_OK)
        history_fail(turn->history, status, "%s", buf_text(&error));
    buf_fini(&error);
    return status;
}

static void
load(settle_turn *turn)
{
    settle_status status =
        turn->has_tried_store ? SETTLE_OK : pending_check_writable(turn->pending);
    const char *problem = NULL;

    if (status == SETTLE_OK &&
        (!try_store(turn, HISTORY_LOAD, &status) || waits_for_store(turn, status)))
        return;
    if (status == SETTLE_OK && !turn->terms.only_compacts)
        status = add_input(turn, INPUT_FOR_ANSWER);
    if (status == SETTLE_OK)
        status = course_begin(turn->course, time_of_day(turn), &problem);
    else
        problem = settle_history_error(turn->history);
    if (status == SETTLE_OK)
        enter(turn, review_outcome(turn->review) ? TURN_COMMITTING : TURN_PREPARING);
    else
        fail(turn, status, problem);
}

static void
prepare(settle_turn *turn)
{
    settle_status status;

    if (must_interrupt(turn)) {
        review_interrupt(turn->review);
        turn->resume_at = turn->now;
        enter(turn, TURN_JUDGING);
        return;
    }
    status = course_offer_compaction(turn->course);
    if (status == SETTLE_ERR_LIMIT) {
        const struct fault fault =
            fault_of(SETTLE_FAULT_OVERFLOW,
                     "the conversation does not fit, and the compact hook has not made it smaller");

        fail_with(turn, &fault.view);
    } else if (status == SETTLE_OK && review_outcome(turn->review)) {
        enter(turn, TURN_COMMITTING);
    } else if (status != SETTLE_OK || course_is_ready_to_ask(turn->course)) {
        if (status == SETTLE_OK && course_ask(turn->course, &turn->exchange) == SETTLE_OK)
            enter(turn, TURN_SIGNING);
        else
            fail(turn, SETTLE_ERR_NOMEM, NULL);
    }
}

/* Says whether the host is to send the request. */
static bool
sign(settle_turn *turn)
{
    const settle_hook_answer *answer =
        hooks_request(turn->terms.hooks, exchange_request(turn->exchange));
    struct buf error = {0};
    settle_status status;

    if (!answer)
        return false;
    status = exchange_sign(turn->exchange, answer, time_of_day(turn), &error);
    if (status == SETTLE_OK)
        status = exchange_start(turn->exchange, turn->now);
    if (status == SETTLE_OK)
        status = course_note_request(turn->course);
    if (status == SETTLE_OK) {
        enter(turn, TURN_RECEIVING);
        emit(turn, (settle_event){.kind = SETTLE_EVENT_REQUEST});
    } else {
        fail(turn, status, buf_text(&error));
    }
    buf_fini(&error);
    return status == SETTLE_OK && !is_stopped(turn) && !must_interrupt(turn);
}

/* Says whether the response has ended. */
static bool
receive(settle_turn *turn)
{
    struct exchange *exchange = turn->exchange;
    bool is_interrupted = must_interrupt(turn) && !is_stopped(turn);

    if (is_interrupted)
        settle_stream_abort(exchange_stream(exchange), SETTLE_FAULT_CANCELLED,
                            "the turn was interrupted");
    else if (is_stopped(turn))
        stream_overrule(exchange_stream(exchange), how_stopped(turn), why_stopped(turn));
    if (!exchange_watch(exchange, turn->now))
        return false;
    turn->exchange = NULL;
    turn->has_open_attempt = true;
    enter(turn, TURN_JUDGING);
    review_take(turn->review, exchange, is_interrupted);
    return true;
}

static void
judge(settle_turn *turn)
{
    const settle_attempt *attempt = turn->has_open_attempt ? attempts_last(turn->attempts) : NULL;

    if (is_stopped(turn) && hooks_are_awaited(turn->terms.hooks))
        review_overrule(turn->review, how_stopped(turn), why_stopped(turn));
    if (!review_conclude(turn->review,
                         turn->deadline == INT64_MAX ? INT64_MAX : turn->deadline - turn->now))
        return;
    turn->has_open_attempt = false;
    if (review_failure(turn->review))
        course_retract(turn->course);
    if (attempt && attempt->fault)
        emit(turn, (settle_event){.kind = SETTLE_EVENT_DECISION, .fault = attempt->fault});
    if (review_failure(turn->review)) {
        fail_with(turn, review_failure(turn->review));
        return;
    }
    turn->resume_at = turn->now;
    turn->next_request_at = turn->now + (attempt ? attempt->decision->wait_ms : 0);
    enter(turn, review_outcome(turn->review) ? TURN_COMMITTING : TURN_JOURNALLING);
}

/* As try_store(), for the attempts that the journal has not had. */
static bool
try_journal(settle_turn *turn, settle_status *status)
{
    *status = SETTLE_OK;
    return (!turn->has_tried_store && !pending_has_news_for_journal(turn->pending)) ||
           try_store(turn, HISTORY_JOURNAL, status);
}

/* If the history is busy, the entry goes with a later write. */
static void
journal(settle_turn *turn)
{
    settle_status status;

    if (!try_journal(turn, &status))
        return;
    turn->resume_at = turn->next_request_at;
    enter(turn, TURN_PREPARING);
}

static void
note_commit(settle_turn *turn)
{
    course_note_commit(turn->course);
    turn->ending = (struct ending_of_turn){.message = review_outcome(turn->review)};
}

static void
commit(settle_turn *turn)
{
    settle_status status;

    if (!try_store(turn, HISTORY_COMMIT, &status))
        return;
    if (status == SETTLE_OK) {
        note_commit(turn);
        enter(turn, TURN_DONE);
        for (size_t i = 0; settle_turn_loss(turn, i); i++)
            emit(turn,
                 (settle_event){.kind = SETTLE_EVENT_LOSS, .loss = settle_turn_loss(turn, i)});
        emit(turn, (settle_event){.kind = SETTLE_EVENT_COMMIT});
    } else if (!waits_for_store(turn, status)) {
        fail(turn, status, settle_history_error(turn->history));
        turn->ending.can_commit_again = true;
        turn->ending.message = pending_without_calls(turn->pending);
    }
}

static void
close_failed(settle_turn *turn)
{
    /* A commit that was rejected but for a conflict may have landed, with its journal. */
    bool has_journal = !turn->ending.can_commit_again || turn->ending.status == SETTLE_ERR_CONFLICT;
    settle_status status;

    if (has_journal && (!try_journal(turn, &status) || waits_for_store(turn, status)))
        return;
    enter(turn, TURN_DONE);
    emit(turn, (settle_event){.kind = SETTLE_EVENT_FAIL, .fault = &turn->ending.fault});
}

static bool
can_stop_here(const settle_turn *turn)
{
    return turn->state == TURN_LOADING || turn->state == TURN_PREPARING ||
           turn->state == TURN_SIGNING || turn->state == TURN_JOURNALLING ||
           (turn->state == TURN_COMMITTING && !turn->has_found_it_busy);
}

static bool
awaits_hook(const settle_turn *turn)
{
    return turn->state < TURN_COMMITTING && hooks_are_awaited(turn->terms.hooks);
}

static bool
must_wait(const settle_turn *turn)
{
    enum history_job_state job = pending_job_state(turn->pending);

    if (job != HISTORY_JOB_IDLE)
        return job != HISTORY_JOB_ENDED;
    return (turn->now < turn->resume_at || awaits_hook(turn)) && !is_stopped(turn) &&
           !must_interrupt(turn);
}

settle_step
settle_turn_step(settle_turn *turn, int64_t now_ms)
{
    turn->now = now_ms;
    if (turn->state == TURN_NEW)
        begin(turn);
    while (turn->state != TURN_DONE) {
        if (is_stopped(turn) && can_stop_here(turn) && pending_withdraw(turn->pending))
            fail(turn, settle_turn_is_cancelled(turn) ? SETTLE_ERR_CANCELLED : SETTLE_ERR_FAULT,
                 why_stopped(turn));
        else if (must_wait(turn))
            return SETTLE_STEP_WAIT;

        switch (turn->state) {
        case TURN_LOADING:
            load(turn);
            break;
        case TURN_PREPARING:
            prepare(turn);
            break;
        case TURN_SIGNING:
            if (sign(turn))
                return SETTLE_STEP_SEND;
            break;
        case TURN_RECEIVING:
            if (!receive(turn))
                return SETTLE_STEP_RECEIVE;
            break;
        case TURN_JUDGING:
            judge(turn);
            break;
        case TURN_JOURNALLING:
            journal(turn);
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

int64_t
settle_turn_deadline(const settle_turn *turn)
{
    enum history_job_state job = pending_job_state(turn->pending);

    if (turn->state == TURN_DONE || job == HISTORY_JOB_RUNNING ||
        (job == HISTORY_JOB_QUEUED && !can_stop_here(turn)))
        return INT64_MAX;
    if (turn->state == TURN_NEW || job == HISTORY_JOB_ENDED || settle_turn_is_cancelled(turn) ||
        must_interrupt(turn))
        return turn->now;
    if (job == HISTORY_JOB_QUEUED || awaits_hook(turn))
        return turn->deadline;
    return MIN(turn->state == TURN_RECEIVING ? exchange_deadline(turn->exchange) : turn->resume_at,
               turn->deadline);
}

static settle_status
write_first_request(settle_turn *turn, struct buf *request, struct buf *error)
{
    settle_status status =
        roster_draw_up(turn->terms.roster, pending_conversation(turn->pending), error);

    if (status != SETTLE_OK)
        return status;
    status = pending_do(turn->pending, HISTORY_LOAD);
    if (status == SETTLE_OK)
        status = add_input(turn, INPUT_FOR_EXPORT);
    if (status == SETTLE_OK)
        return export_request(request, turn->terms.roster, pending_chain(turn->pending), error);
    buf_add_text(error, settle_history_error(turn->history));
    return status;
}

settle_status
settle_turn_export(settle_turn *turn, char **body, size_t *size)
{
    struct buf request = {0}, error = {0};
    settle_status status;

    *body = NULL;
    *size = 0;
    if (!takes_prompt(turn))
        return SETTLE_ERR_USAGE;
    status = write_first_request(turn, &request, &error);
    if (status == SETTLE_OK)
        status = buf_release(&request, body, size);
    turn->ending.status = SETTLE_ERR_USAGE; /* It has committed nothing. */
    if (status != SETTLE_OK)
        set_own_fault(turn, status, buf_text(&error));
    buf_fini(&request);
    buf_fini(&error);
    enter(turn, TURN_DONE);
    return status;
}

settle_status
settle_turn_commit(settle_turn *turn, const char *fork)
{
    settle_status status;

    if (turn->state != TURN_DONE || !turn->ending.can_commit_again)
        return history_fail(turn->history, SETTLE_ERR_USAGE,
                            "the turn has no answer that the history rejected");
    status = fork ? pending_commit_as_fork(turn->pending, fork)
                  : pending_do(turn->pending, HISTORY_COMMIT);
    if (status == SETTLE_OK)
        note_commit(turn);
    return status;
}

const settle_request *
settle_turn_request(const settle_turn *turn)
{
    return turn->exchange ? exchange_request(turn->exchange) : NULL;
}

settle_stream *
settle_turn_stream(settle_turn *turn)
{
    return turn->exchange ? exchange_stream(turn->exchange) : NULL;
}

settle_status
settle_turn_status(const settle_turn *turn)
{
    return turn->state == TURN_DONE ? turn->ending.status : SETTLE_ERR_USAGE;
}

const settle_message *
settle_turn_message(const settle_turn *turn)
{
    return turn->state == TURN_DONE ? turn->ending.message : NULL;
}

const settle_fault *
settle_turn_fault(const settle_turn *turn)
{
    return turn->state == TURN_DONE && turn->ending.fault.message ? &turn->ending.fault : NULL;
}

const char *
settle_turn_error(const settle_turn *turn)
{
    return settle_turn_fault(turn) ? turn->ending.fault.message : "";
}

const settle_attempt *
settle_turn_attempt(const settle_turn *turn, size_t index)
{
    return attempts_at(turn->attempts, index);
}

const settle_loss *
settle_turn_loss(const settle_turn *turn, size_t index)
{
    return settle_turn_status(turn) == SETTLE_OK ? review_loss(turn->review, index) : NULL;
}
