#include "turn/course.h"

#include "base/utf8.h"
#include "plan/body.h"
#include "turn/counsel.h"
#include "turn/losses.h"
#include "turn/remedy.h"

#include <assert.h>
#include <stdlib.h>

#define CANNOT_GO_ON "the turn cannot go on"
#define WAY_OUT                                                                                  \
    "If something stored is the cause, rewind the conversation, fork it at an earlier turn, or " \
    "compact it."

struct course {
    struct course_terms terms;
    struct parts parts;
    struct spent spent;
    bool is_on_probation;
    uint64_t last_block;
    const settle_message *outcome;
    struct losses losses;
    settle_fault failure;
};

struct course *
course_new(const struct course_terms *terms, struct pending *pending, struct attempts *attempts)
{
    struct course *course = malloc(sizeof *course);
    const struct parts *parts;

    if (!course)
        return NULL;
    *course =
        (struct course){.terms = *terms,
                        .parts = {.config = terms->config,
                                  .user = terms->user,
                                  .pending = pending,
                                  .attempts = attempts,
                                  .asked = asked_new(terms->roster),
                                  .pieces = pieces_new(pending, attempts),
                                  .searcher = searcher_new(pending),
                                  .shrinker = shrinker_new(terms->config, pending, attempts)}};
    parts = &course->parts;
    if (parts->asked && parts->pieces && parts->searcher && parts->shrinker)
        return course;
    course_free(course);
    return NULL;
}

void
course_free(struct course *course)
{
    if (!course)
        return;
    shrinker_free(course->parts.shrinker);
    searcher_free(course->parts.searcher);
    pieces_free(course->parts.pieces);
    asked_free(course->parts.asked);
    free(course);
}

const settle_message *
course_outcome(const struct course *course)
{
    return course->outcome;
}

const settle_loss *
course_loss(const struct course *course, size_t index)
{
    return index < course->losses.count ? &course->losses.list[index] : NULL;
}

const settle_fault *
course_failure(const struct course *course)
{
    return &course->failure;
}

void
course_retract(struct course *course)
{
    pieces_retract(course->parts.pieces);
}

void
course_note_commit(struct course *course)
{
    pieces_release(course->parts.pieces);
}

static settle_status
set_outcome(struct course *course, const settle_message *outcome)
{
    const struct parts *parts = &course->parts;
    const struct reckoning reckoning = {pending_chain(parts->pending), asked_target(parts->asked),
                                        pending_first_depth(parts->pending),
                                        shrinker_dropped_bytes(parts->shrinker)};

    if (!outcome || losses_find(&course->losses, &reckoning) != SETTLE_OK)
        return SETTLE_ERR_NOMEM;
    attempts_note_losses(parts->attempts, course->losses.list, course->losses.count);
    course->outcome = outcome;
    return SETTLE_OK;
}

/* A turn that only compacts has its outcome as soon as a compaction is recorded. */
static settle_status
end_if_compacted(struct course *course)
{
    return course->terms.only_compacts && !is_summarising(&course->parts)
               ? set_outcome(course, pending_join(course->parts.pending))
               : SETTLE_OK;
}

settle_status
course_begin(struct course *course, int64_t unix_ms, const char **problem)
{
    const struct parts *parts = &course->parts;
    settle_status status;

    course->is_on_probation = asked_was_stood_in_for(
        parts->asked, chain_last(pending_chain(parts->pending), SETTLE_ROLE_ASSISTANT), unix_ms);
    if (!course->terms.only_compacts)
        return remedy_look_ahead(parts);
    status = remedy_compact_on_request(parts, problem);
    if (status != SETTLE_OK)
        return status;
    return *problem ? SETTLE_ERR_USAGE : end_if_compacted(course);
}

static settle_status
write_request(const struct parts *parts, int64_t max_tokens, struct buf *body)
{
    struct continuation continuation = pieces_continuation(parts->pieces);
    struct plan plan = {.target = asked_target(parts->asked),
                        .terms = searcher_trial(parts->searcher)};
    settle_status status;

    plan.terms.before_depth = continuation.first_depth;
    status = plan_make(&plan, pending_chain(parts->pending));
    if (status == SETTLE_OK)
        status =
            body_write(body, &plan,
                       (struct body_settings){plan.target->params, max_tokens, continuation.token});
    plan_fini(&plan);
    return status;
}

settle_status
course_ask(struct course *course, int64_t now_ms, struct exchange **out)
{
    const struct parts *parts = &course->parts;
    const struct target *target = asked_target(parts->asked);
    bool is_summary = is_summarising(parts);
    int64_t max_tokens = asked_limit(parts->asked, limit_use(parts));
    struct exchange_terms terms = {
        .config = parts->config,
        .model = asked_model(parts->asked),
        .fresh_key = asked_fresh_key(parts->asked),
        .stream = {.max_tokens = max_tokens,
                   .is_structured = !is_summary && target->has_structured_output,
                   .must_be_whole = is_summary || target->has_structured_output,
                   .last_block = course->last_block,
                   .capture = course->terms.capture},
        .on_event = is_summary ? NULL : course->terms.on_event,
        .user = parts->user,
    };
    struct buf body = {0};
    settle_status status = is_summary ? shrinker_write_request(parts->shrinker, max_tokens,
                                                               requests_left(parts), &body)
                                      : write_request(parts, max_tokens, &body);

    assert(requests_left(parts) > 0);
    *out = NULL;
    terms.stream.capture.attempt = ++course->spent.requests;
    if (status == SETTLE_OK)
        status = exchange_open(out, &terms, &body, now_ms);
    if (status == SETTLE_OK)
        status = attempts_begin(parts->attempts, target->origin.dialect, target->origin.model.data,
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
    fault.view.request_id = attempts_last(course->parts.attempts)->request_id;
    return fault;
}

static struct situation
situation_of(struct course *course)
{
    const struct parts *parts = &course->parts;
    const settle_message *last = chain_last_dialogue(pending_chain(parts->pending));
    bool is_for_answer = !is_summarising(parts);

    return (struct situation){
        .options = config_options(parts->config),
        .spent = course->spent,
        .has_fallback = asked_has_fallback(parts->asked),
        .is_on_probation = course->is_on_probation && course->spent.requests == 1,
        .follows_results = is_for_answer && last && last->role == SETTLE_ROLE_TOOL,
        .follows_text = is_for_answer && pieces_have_text(parts->pieces),
        .limit_is_highest = asked_limit_is_highest(parts->asked, limit_use(parts)),
        .pieces_had_effects = pieces_had_effects(parts->pieces),
        .random = mix_bits(course->terms.seed++),
    };
}

/* Whether the answer that the pieces make may commit. If not, they go, and `setback` has why. */
static bool
passes_validation(struct course *course, struct setback *setback)
{
    const struct parts *parts = &course->parts;
    const settle_hooks *hooks = config_hooks(parts->config);
    const settle_message *answer = pending_join(parts->pending);
    const char *note = NULL;

    if (!answer || !hooks->validate || hooks->validate(answer, &note, parts->user)) {
        if (set_outcome(course, answer) == SETTLE_OK)
            return true;
        setback->fault = out_of_memory();
    } else {
        setback->note = str_of(attempts_keep_text(parts->attempts, note));
        if (utf8_is_blank(setback->note))
            setback->note = STR("");
        setback->fault = fault_in_valid(
            course, SETTLE_FAULT_VETOED,
            setback->note.size > 0 ? setback->note.data : "the answer was vetoed", answer->stop);
        setback->fault.view.had_effects = pieces_had_effects(parts->pieces);
    }
    pieces_drop(parts->pieces);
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
give_up(struct setback *setback, const char *reason)
{
    setback->decision = (settle_decision){.kind = SETTLE_DECISION_FAIL, .reason = reason};
}

/* Where this model cannot be given room, another may have more. */
static settle_status
meet_obstacle(struct course *course, struct setback *setback)
{
    settle_fault_kind kind = setback->fault.view.kind;

    if (kind != SETTLE_FAULT_OVERFLOW && kind != SETTLE_FAULT_LIMIT_TOO_HIGH)
        return SETTLE_OK;
    setback->decision = recovery_fall_back(&setback->fault, &setback->situation, setback->obstacle);
    if (setback->decision.kind == SETTLE_DECISION_FAIL)
        return SETTLE_OK;
    setback->proposer = BY_TABLE;
    setback->obstacle = NULL;
    return remedy_carry_out(&course->parts, setback);
}

static settle_status
decide_and_act(struct course *course, struct setback *setback, int64_t time_left_ms)
{
    const settle_decision *decision = &setback->decision;
    settle_status status = setback->obstacle ? SETTLE_OK : counsel_decide(&course->parts, setback);

    if (status != SETTLE_OK)
        return status;
    if (decision->wait_ms > 0 && decision->wait_ms >= time_left_ms)
        give_up(setback, "the wait would outlast the turn's timeout");
    else if (!setback->obstacle)
        status = remedy_carry_out(&course->parts, setback);
    if (status == SETTLE_OK && setback->obstacle)
        status = meet_obstacle(course, setback);
    if (setback->obstacle)
        give_up(setback, setback->obstacle);
    return status == SETTLE_OK && decision->kind != SETTLE_DECISION_FAIL ? end_if_compacted(course)
                                                                         : status;
}

/* If changing the request has not helped, the turn's fault says what was tried, and what is left.
 */
static void
explain_failure(struct course *course, const struct fault *last)
{
    const struct parts *parts = &course->parts;
    struct buf tried = {0}, words = {0};
    const settle_fault *first = searcher_describe(parts->searcher, &tried);

    course->failure = last->view;
    if (course->spent.on_model.compactions > 0 && last->view.kind == SETTLE_FAULT_OVERFLOW) {
        first = first ? first : &last->view;
        buf_add_text(&tried, tried.size > 0 ? ", a compaction" : "a compaction");
    }
    if (first && (search_suits(last, true) || last->view.kind == SETTLE_FAULT_OVERFLOW)) {
        const char *kept;

        buf_printf(&words, "%s (Tried in vain: %s. " WAY_OUT ")", first->message, buf_text(&tried));
        kept = attempts_keep_text(parts->attempts, buf_text(&words));
        course->failure = *first;
        course->failure.message = *kept && !tried.failed && !words.failed ? kept : first->message;
    }
    buf_fini(&tried);
    buf_fini(&words);
}

static void
recover(struct course *course, struct setback *setback, int64_t time_left_ms)
{
    const struct parts *parts = &course->parts;
    const settle_decision *decision = &setback->decision;

    do {
        setback->situation = situation_of(course);
        if ((!is_final(setback->fault.view.kind) &&
             decide_and_act(course, setback, time_left_ms) != SETTLE_OK) ||
            attempts_lack_memory(parts->attempts))
            setback->fault = out_of_memory();
        if (is_final(setback->fault.view.kind))
            give_up(setback, CANNOT_GO_ON);
    } while (decision->kind == SETTLE_DECISION_COMMIT && !passes_validation(course, setback));

    if (decision->kind == SETTLE_DECISION_FAIL)
        explain_failure(course, &setback->fault);
    recovery_spend(&course->spent, config_options(parts->config), &setback->fault, decision->kind,
                   setback->proposer != BY_TABLE);
    attempts_note_decision(parts->attempts, &setback->fault.view, *decision);
}

static bool
accept_answer(struct course *course, struct setback *setback)
{
    setback->fault = out_of_memory();
    return remedy_hold(&course->parts, setback->exchange, 0) == SETTLE_OK &&
           passes_validation(course, setback);
}

static bool
accept_summary(struct course *course, struct setback *setback, const settle_message *summary)
{
    const struct parts *parts = &course->parts;
    const char *obstacle = NULL;

    if (summary->stop == SETTLE_STOP_REFUSAL) {
        setback->fault = fault_in_valid(course, SETTLE_FAULT_FILTERED,
                                        "the model refused to write a summary", summary->stop);
    } else if (summary->stop != SETTLE_STOP_END || utf8_is_blank(settle_message_text(summary))) {
        setback->fault = fault_in_valid(course, SETTLE_FAULT_EMPTY,
                                        "the model wrote no whole summary", summary->stop);
    } else if (shrinker_take_summary(parts->shrinker, settle_message_text(summary), &obstacle) !=
                   SETTLE_OK ||
               (!obstacle && end_if_compacted(course) != SETTLE_OK)) {
        setback->fault = out_of_memory();
    } else if (obstacle || (!course->outcome && requests_left(parts) <= 0)) {
        setback->fault = fault_in_valid(course, SETTLE_FAULT_OVERFLOW,
                                        "the conversation does not fit", SETTLE_STOP_NONE);
        setback->obstacle = obstacle ? obstacle : "the cap on requests is reached";
    } else {
        course->spent.on_model.was_empty = course->spent.on_model.was_overloaded = false;
        return true;
    }
    return false;
}

/* A copy of the stream's fault that outlives it. */
static struct fault
take_fault(const struct parts *parts, struct fault fault)
{
    fault.view.message = attempts_keep_text(parts->attempts, fault.view.message);
    fault.view.code = attempts_keep_text(parts->attempts, fault.view.code);
    fault.view.request_id = attempts_keep_text(parts->attempts, fault.view.request_id);
    fault.param = attempts_keep_text(parts->attempts, fault.param);
    asked_note_window(parts->asked, fault.window);
    counsel_reinterpret(parts, &fault);
    return fault;
}

void
course_conclude(struct course *course, struct exchange *exchange, int64_t time_left_ms)
{
    const struct parts *parts = &course->parts;
    struct stream_outcome outcome = stream_outcome(exchange_stream(exchange));
    struct setback setback = {.exchange = exchange, .note = STR("")};
    bool is_summary = is_summarising(parts);

    attempts_note_response(parts->attempts, outcome.usage, outcome.request_id,
                           exchange_timing(exchange));
    course->last_block = outcome.last_block;
    if (outcome.fault)
        setback.fault = take_fault(parts, *outcome.fault);
    if (!outcome.fault && (is_summary ? accept_summary(course, &setback, outcome.message)
                                      : accept_answer(course, &setback)))
        attempts_note_decision(parts->attempts, NULL,
                               (settle_decision){.kind = SETTLE_DECISION_COMMIT,
                                                 .reason = is_summary ? "the summary is valid"
                                                                      : "the answer is valid"});
    else
        recover(course, &setback, time_left_ms);
    exchange_retract(exchange);
    exchange_free(exchange);
}
