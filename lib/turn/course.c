#include "turn/course.h"

#include "base/utf8.h"
#include "plan/body.h"
#include "turn/asked.h"
#include "turn/pieces.h"
#include "turn/shrinker.h"

#include <assert.h>
#include <stdlib.h>

#define CANNOT_GO_ON "the turn cannot go on"

struct course {
    struct course_terms terms;
    struct pending *pending;
    struct attempts *attempts;
    struct asked *asked;
    struct pieces *pieces;
    struct shrinker *shrinker;
    struct spent spent;
    uint64_t last_block;
    const settle_message *outcome;
};

/* An attempt that has ended, and what has come of it so far. */
struct recovery {
    struct exchange *exchange;
    int64_t time_left_ms;
    struct fault fault;
    settle_decision decision;
    settle_str note;      /* The validate hook's. */
    const char *obstacle; /* Why the turn must fail, whatever the table or a hook would decide. */
};

struct course *
course_new(const struct course_terms *terms, struct pending *pending, struct attempts *attempts)
{
    struct course *course = malloc(sizeof *course);

    if (!course)
        return NULL;
    *course = (struct course){.terms = *terms,
                              .pending = pending,
                              .attempts = attempts,
                              .asked = asked_new(terms->config),
                              .pieces = pieces_new(pending, attempts),
                              .shrinker = shrinker_new(terms->config, pending)};
    if (course->asked && course->pieces && course->shrinker)
        return course;
    course_free(course);
    return NULL;
}

void
course_free(struct course *course)
{
    if (!course)
        return;
    shrinker_free(course->shrinker);
    pieces_free(course->pieces);
    asked_free(course->asked);
    free(course);
}

const settle_message *
course_outcome(const struct course *course)
{
    return course->outcome;
}

void
course_retract(struct course *course)
{
    pieces_retract(course->pieces);
}

void
course_note_commit(struct course *course)
{
    pieces_release(course->pieces);
}

static bool
is_summarising(const struct course *course)
{
    return shrinker_wants_summary(course->shrinker);
}

static enum limit_use
limit_use(const struct course *course)
{
    return is_summarising(course) ? LIMIT_OF_SUMMARY : LIMIT_OF_ANSWER;
}

static int64_t
requests_left(const struct course *course)
{
    return config_option(course->terms.config, SETTLE_OPTION_REQUESTS) - course->spent.requests;
}

/* A turn that only compacts has its outcome as soon as a compaction is recorded. */
static settle_status
after_compacting(struct course *course, settle_status status, const char *obstacle)
{
    if (status == SETTLE_OK && !obstacle && course->terms.only_compacts && !is_summarising(course))
        course->outcome = pending_join(course->pending);
    return status;
}

static settle_status
compact(struct course *course, const struct fault *overflow, size_t request_size,
        const char **obstacle)
{
    const struct squeeze squeeze = {.target = asked_target(course->asked),
                                    .overflow = overflow,
                                    .request_size = request_size,
                                    .takes_all = course->terms.only_compacts,
                                    .spent = course->spent,
                                    .user = course->terms.user};
    settle_status status = shrinker_compact(course->shrinker, &squeeze, obstacle);

    return after_compacting(course, status, *obstacle);
}

settle_status
course_begin(struct course *course, const char **problem)
{
    settle_status status =
        course->terms.only_compacts ? compact(course, NULL, 0, problem) : SETTLE_OK;

    return status == SETTLE_OK && *problem ? SETTLE_ERR_USAGE : status;
}

static settle_status
write_body(struct course *course, struct buf *body)
{
    const struct target *target = asked_target(course->asked);
    bool is_summary = is_summarising(course);
    struct plan plan = {.target = target};
    struct chain asking = {0};
    settle_status status = SETTLE_OK;

    if (is_summary)
        status =
            chain_add(&asking, shrinker_summary_prompt(course->shrinker, requests_left(course)));
    if (status == SETTLE_OK)
        status = plan_make(&plan, is_summary ? &asking : pending_chain(course->pending));
    if (status == SETTLE_OK)
        status = body_write(body, &plan, is_summary ? target->summary_params : target->params,
                            asked_limit(course->asked, limit_use(course)));
    plan_fini(&plan);
    chain_fini(&asking);
    return status;
}

settle_status
course_ask(struct course *course, int64_t now_ms, struct exchange **out)
{
    const struct target *target = asked_target(course->asked);
    bool is_summary = is_summarising(course);
    struct exchange_terms terms = {
        .config = course->terms.config,
        .model = asked_model(course->asked),
        .fresh_key = asked_fresh_key(course->asked),
        .stream = {.max_tokens = asked_limit(course->asked, limit_use(course)),
                   .is_structured = !is_summary && target->has_structured_output,
                   .must_be_whole = is_summary || target->has_structured_output,
                   .last_block = course->last_block,
                   .capture = course->terms.capture},
        .on_event = is_summary ? NULL : course->terms.on_event,
        .user = course->terms.user,
    };
    struct buf body = {0};
    settle_status status = write_body(course, &body);

    assert(requests_left(course) > 0);
    *out = NULL;
    terms.stream.capture.attempt = ++course->spent.requests;
    if (status == SETTLE_OK)
        status = exchange_open(out, &terms, &body, now_ms);
    if (status == SETTLE_OK)
        status = attempts_begin(course->attempts, target->origin.dialect, target->origin.model.data,
                                is_summary);
    buf_fini(&body);
    return status;
}

/* A fault that the turn finds in a response that its stream took as valid. */
static struct fault
fault_in_valid(const struct course *course, settle_fault_kind kind, const char *words,
               settle_stop stop)
{
    struct fault fault = fault_of(kind, words);

    fault.view.stop = stop;
    fault.view.request_id = attempts_last(course->attempts)->request_id;
    return fault;
}

static struct situation
situation_of(struct course *course)
{
    const settle_message *last = chain_last_dialogue(pending_chain(course->pending));

    return (struct situation){
        .options = config_options(course->terms.config),
        .spent = course->spent,
        .has_fallback = asked_has_fallback(course->asked),
        .follows_results = !is_summarising(course) && last && last->role == SETTLE_ROLE_TOOL,
        .limit_is_highest = asked_limit_is_highest(course->asked, limit_use(course)),
        .pieces_had_effects = pieces_had_effects(course->pieces),
        .random = mix_bits(course->terms.seed++),
    };
}

static settle_status
consult_hook(struct course *course, struct recovery *recovery, const struct situation *situation)
{
    settle_decision *decision = &recovery->decision;
    settle_choice choice = {.kind = decision->kind, .wait_ms = decision->wait_ms};
    settle_str key;

    config_hooks(course->terms.config)->decide(&recovery->fault.view, &choice, course->terms.user);
    key = str_trim(str_of(choice.key));
    if (!is_header_safe(key)) {
        recovery->obstacle = "the decide hook's key has a control character";
        return SETTLE_OK;
    }
    if (recovery_fits(&recovery->fault, situation, choice.kind)) {
        if (choice.reason || choice.kind != decision->kind)
            decision->reason = choice.reason ? attempts_keep_text(course->attempts, choice.reason)
                                             : "the decide hook chose it";
        decision->kind = choice.kind;
        decision->wait_ms = MIN(MAX(choice.wait_ms, 0), NUMBER_MAX);
    }
    return key.size > 0 ? asked_set_fresh_key(course->asked, key) : SETTLE_OK;
}

static settle_status
decide(struct course *course, struct recovery *recovery)
{
    struct situation situation = situation_of(course);
    settle_decision *decision = &recovery->decision;
    settle_status status = SETTLE_OK;

    *decision = recovery_decide(&recovery->fault, &situation);
    if (config_hooks(course->terms.config)->decide)
        status = consult_hook(course, recovery, &situation);
    if (decision->kind == SETTLE_DECISION_COMMIT || decision->kind == SETTLE_DECISION_FAIL)
        decision->wait_ms = 0;
    if (decision->wait_ms > 0 && decision->wait_ms >= recovery->time_left_ms)
        recovery->obstacle = "the wait would outlast the turn's timeout";
    return status;
}

static settle_status
tell_model(struct course *course, settle_str text, unsigned flags)
{
    settle_message *record = message_new(SETTLE_ROLE_USER);

    if (record) {
        record->flags = MESSAGE_SYNTHETIC | flags;
        message_add_text(record, text);
    }
    return pending_add(course->pending, record);
}

static settle_status
hold(struct course *course, const struct recovery *recovery, unsigned flags)
{
    return pieces_hold(course->pieces, recovery->exchange, &asked_target(course->asked)->origin,
                       flags);
}

static settle_status
hold_and_go_on(struct course *course, const struct recovery *recovery)
{
    settle_status status = hold(course, recovery, MESSAGE_HELD);

    if (status != SETTLE_OK || recovery->fault.view.kind == SETTLE_FAULT_PAUSED)
        return status;
    return tell_model(course, config_wording(course->terms.config, SETTLE_WORDING_CONTINUE),
                      MESSAGE_HELD);
}

/* Retracts what the response showed, unless it is held. The newest blocks always go first. */
static void
retract_response(const struct recovery *recovery)
{
    if (exchange_stream(recovery->exchange))
        stream_retract(exchange_stream(recovery->exchange));
}

static settle_status
carry_out(struct course *course, struct recovery *recovery)
{
    const struct fault *fault = &recovery->fault;
    const struct target *target = asked_target(course->asked);

    if (recovery->note.size > 0 && recovery->decision.kind != SETTLE_DECISION_FAIL &&
        tell_model(course, recovery->note, 0) != SETTLE_OK)
        return SETTLE_ERR_NOMEM;
    switch (recovery->decision.kind) {
    case SETTLE_DECISION_COMMIT:
        if (fault->has_piece)
            return hold(course, recovery, 0);
        retract_response(recovery);
        return pieces_add_silence(course->pieces, &target->origin);
    case SETTLE_DECISION_FALLBACK:
        /* One model cannot go on from another's piece, least of all from a pause. */
        retract_response(recovery);
        pieces_drop(course->pieces);
        asked_fall_back(course->asked);
        break;
    case SETTLE_DECISION_RAISE:
        asked_raise_limit(course->asked, limit_use(course),
                          attempts_last(course->attempts)->usage.output);
        break;
    case SETTLE_DECISION_CONTINUE:
        return hold_and_go_on(course, recovery);
    case SETTLE_DECISION_COMPACT:
        return compact(course, fault, exchange_request(recovery->exchange)->body.size,
                       &recovery->obstacle);
    case SETTLE_DECISION_REPAIR:
        if (fault->view.kind == SETTLE_FAULT_STALE_REASONING)
            return shrinker_repair_reasoning(course->shrinker, target, fault, &recovery->obstacle);
        if (!asked_lower_limit(course->asked, limit_use(course), fault->highest_limit))
            recovery->obstacle = "the token limit is already within what the server names";
        break;
    case SETTLE_DECISION_BACKOFF:
    case SETTLE_DECISION_FAIL:
        break;
    }
    return SETTLE_OK;
}

/* Whether the answer that the pieces make may commit. If not, they go, and `recovery` has why. */
static bool
passes_validation(struct course *course, struct recovery *recovery)
{
    const settle_hooks *hooks = config_hooks(course->terms.config);
    const settle_message *answer = pending_join(course->pending);
    const char *note = NULL;

    if (!answer) {
        recovery->fault = out_of_memory();
    } else if (!hooks->validate || hooks->validate(answer, &note, course->terms.user)) {
        course->outcome = answer;
        return true;
    } else {
        recovery->note = str_of(attempts_keep_text(course->attempts, note));
        if (utf8_is_blank(recovery->note))
            recovery->note = STR("");
        recovery->fault = fault_in_valid(
            course, SETTLE_FAULT_VETOED,
            recovery->note.size > 0 ? recovery->note.data : "the answer was vetoed", answer->stop);
        recovery->fault.view.had_effects = pieces_had_effects(course->pieces);
    }
    pieces_drop(course->pieces);
    return false;
}

/* Whether the fault is the caller's own doing, or the machine's, so nothing is left to decide. */
static bool
is_final(settle_fault_kind kind)
{
    return kind == SETTLE_FAULT_CANCELLED || kind == SETTLE_FAULT_DEADLINE ||
           kind == SETTLE_FAULT_NO_MEMORY;
}

static void
recover(struct course *course, struct recovery *recovery)
{
    settle_decision *decision = &recovery->decision;

    do {
        settle_status status = SETTLE_OK;

        if (is_final(recovery->fault.view.kind))
            recovery->obstacle = CANNOT_GO_ON;
        if (!recovery->obstacle)
            status = decide(course, recovery);
        if (!recovery->obstacle && status == SETTLE_OK)
            status = carry_out(course, recovery);
        if (status != SETTLE_OK || attempts_lack_memory(course->attempts)) {
            recovery->fault = out_of_memory();
            recovery->obstacle = CANNOT_GO_ON;
        }
        if (recovery->obstacle)
            *decision =
                (settle_decision){.kind = SETTLE_DECISION_FAIL, .reason = recovery->obstacle};
    } while (decision->kind == SETTLE_DECISION_COMMIT && !passes_validation(course, recovery));

    recovery_spend(&course->spent, &recovery->fault, decision->kind);
    attempts_note_decision(course->attempts, &recovery->fault.view, *decision);
}

static bool
accept_answer(struct course *course, struct recovery *recovery)
{
    recovery->fault = out_of_memory();
    return hold(course, recovery, 0) == SETTLE_OK && passes_validation(course, recovery);
}

static settle_status
take_summary(struct course *course, const settle_message *summary, const char **obstacle)
{
    settle_status status =
        shrinker_take_summary(course->shrinker, settle_message_text(summary), obstacle);

    return after_compacting(course, status, *obstacle);
}

static bool
accept_summary(struct course *course, struct recovery *recovery, const settle_message *summary)
{
    const char *obstacle = NULL;

    if (summary->stop == SETTLE_STOP_REFUSAL) {
        recovery->fault = fault_in_valid(course, SETTLE_FAULT_FILTERED,
                                         "the model refused to write a summary", summary->stop);
    } else if (summary->stop != SETTLE_STOP_END || utf8_is_blank(settle_message_text(summary))) {
        recovery->fault = fault_in_valid(course, SETTLE_FAULT_EMPTY,
                                         "the model wrote no whole summary", summary->stop);
    } else if (take_summary(course, summary, &obstacle) != SETTLE_OK) {
        recovery->fault = out_of_memory();
    } else if (obstacle || (!course->outcome && requests_left(course) <= 0)) {
        recovery->fault = fault_in_valid(course, SETTLE_FAULT_OVERFLOW,
                                         "the conversation does not fit", SETTLE_STOP_NONE);
        recovery->obstacle = obstacle ? obstacle : "the cap on requests is reached";
    } else {
        course->spent.was_empty = course->spent.was_overloaded = false;
        attempts_note_useful(course->attempts);
        return true;
    }
    return false;
}

/* A copy of the stream's fault that outlives it. */
static struct fault
take_fault(struct course *course, struct fault fault)
{
    fault.view.message = attempts_keep_text(course->attempts, fault.view.message);
    fault.view.code = attempts_keep_text(course->attempts, fault.view.code);
    fault.view.request_id = attempts_keep_text(course->attempts, fault.view.request_id);
    fault.param = attempts_keep_text(course->attempts, fault.param);
    fault.has_piece &= !is_summarising(course);
    /* A lower limit has been tried for a window that is shared with the output, so make room. */
    if (fault.view.kind == SETTLE_FAULT_LIMIT_TOO_HIGH && fault.shares_window &&
        course->spent.limit_repairs > 0) {
        fault.view.kind = SETTLE_FAULT_OVERFLOW;
        fault.prompt_room = 0;
    }
    return fault;
}

void
course_conclude(struct course *course, struct exchange *exchange, int64_t time_left_ms)
{
    struct stream_outcome outcome = stream_outcome(exchange_stream(exchange));
    struct recovery recovery = {
        .exchange = exchange, .time_left_ms = time_left_ms, .note = STR("")};
    bool is_summary = is_summarising(course);

    attempts_note_response(course->attempts, outcome.usage, outcome.request_id,
                           exchange_timing(exchange));
    course->last_block = outcome.last_block;
    if (outcome.fault)
        recovery.fault = take_fault(course, *outcome.fault);
    if (!outcome.fault && (is_summary ? accept_summary(course, &recovery, outcome.message)
                                      : accept_answer(course, &recovery)))
        attempts_note_decision(course->attempts, NULL,
                               (settle_decision){.kind = SETTLE_DECISION_COMMIT,
                                                 .reason = is_summary ? "the summary is valid"
                                                                      : "the answer is valid"});
    else
        recover(course, &recovery);
    retract_response(&recovery);
    exchange_free(exchange);
}
