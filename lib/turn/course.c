#include "turn/course.h"

#include "base/utf8.h"
#include "check/check.h"
#include "plan/body.h"
#include "turn/counsel.h"
#include "turn/losses.h"
#include "turn/remedy.h"

#include <assert.h>
#include <stdlib.h>

#define DOES_NOT_FIT "the conversation does not fit"
#define CANNOT_GO_ON "the turn cannot go on"
#define WAY_OUT                                                                                  \
    "If something stored is the cause, rewind the conversation, fork it at an earlier turn, or " \
    "compact it."

/* What is still to be done with an attempt that has been taken. */
enum stage {
    STAGE_VALIDATING, /* The pieces make a whole answer, which the validate hook is to see. */
    STAGE_PROPOSING,  /* There is a fault. */
    STAGE_DECIDING,   /* The decide hook is to see it, and settle's own decision. */
    STAGE_CONCLUDED
};

struct course {
    struct course_terms terms;
    struct parts parts;
    struct spent spent;
    bool is_on_probation;
    uint64_t last_block;

    enum stage stage;
    struct setback setback;
    const settle_message *candidate; /* The answer that is being validated. */
    bool is_interrupted;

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
                                  .hooks = terms->hooks,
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
    exchange_free(course->setback.exchange);
    objection_fini(&course->setback.objection);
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
    return course->failure.message ? &course->failure : NULL;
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
                                        shrinker_unseen(parts->shrinker)};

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

settle_status
course_offer_compaction(struct course *course)
{
    const struct parts *parts = &course->parts;
    const settle_hook_answer *answer;
    settle_status status;

    if (!shrinker_is_on_offer(parts->shrinker))
        return SETTLE_OK;
    answer = hooks_compact(parts->hooks, shrinker_transcript(parts->shrinker));
    if (!answer)
        return SETTLE_OK;
    status = shrinker_take_offer(parts->shrinker, str_of(answer->summary));
    return status == SETTLE_OK ? end_if_compacted(course) : status;
}

bool
course_is_ready_to_ask(const struct course *course)
{
    return !shrinker_is_on_offer(course->parts.shrinker);
}

static int64_t
limit_to_send(const struct parts *parts)
{
    int64_t limit = asked_limit(parts->asked, limit_use(parts)), left = tokens_left(parts);

    return left > 0 && (limit == 0 || limit > left) ? left : limit;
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
course_ask(struct course *course, struct exchange **out)
{
    const struct parts *parts = &course->parts;
    const struct target *target = asked_target(parts->asked);
    bool is_summary = is_summarising(parts);
    int64_t max_tokens = limit_to_send(parts);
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
        .user = course->terms.user,
    };
    struct buf body = {0};
    settle_status status = is_summary ? shrinker_write_request(parts->shrinker, max_tokens,
                                                               requests_left(parts), &body)
                                      : write_request(parts, max_tokens, &body);

    assert(requests_left(parts) > 0);
    *out = NULL;
    terms.stream.capture.attempt = course->spent.requests + 1;
    if (status == SETTLE_OK)
        status = exchange_open(out, &terms, &body);
    buf_fini(&body);
    return status;
}

settle_status
course_note_request(struct course *course)
{
    const struct origin *origin = &asked_target(course->parts.asked)->origin;

    course->spent.requests++;
    return attempts_begin(course->parts.attempts, origin->dialect, origin->model.data,
                          is_summarising(&course->parts));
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
        .is_out_of_tokens = is_out_of_tokens(parts),
        .has_fallback = asked_has_fallback(parts->asked),
        .is_on_probation = course->is_on_probation && course->spent.requests == 1,
        .follows_results = is_for_answer && last && last->role == SETTLE_ROLE_TOOL &&
                           !(last->flags & MESSAGE_CORRECTED),
        .follows_text = is_for_answer && pieces_have_text(parts->pieces),
        .limit_is_highest = asked_limit_is_highest(parts->asked, limit_use(parts)),
        .pieces_had_effects = pieces_had_effects(parts->pieces),
        .random = mix_bits(course->terms.seed++),
    };
}

/* Whether the answer that the pieces make may commit. If not, they go, and `setback` has why. */
static void
meet_fault(struct course *course, struct fault fault)
{
    course->setback.fault = fault;
    course->stage = STAGE_PROPOSING;
}

/* Turns down an answer that is whole. Its records stay until it is known whether it is corrected.
 */
static void
object(struct course *course, settle_fault_kind kind)
{
    const struct parts *parts = &course->parts;
    const struct objection *objection = &course->setback.objection;
    bool has_words = !utf8_is_blank(objection->words);
    struct fault fault =
        fault_in_valid(course, kind,
                       has_words ? attempts_keep_text(parts->attempts, objection->words.data)
                                 : "the answer was vetoed",
                       course->candidate->stop);

    fault.has_objection = has_words;
    fault.view.had_effects = pieces_had_effects(parts->pieces);
    pieces_retract(parts->pieces);
    meet_fault(course, objection->arena.failed ? out_of_memory() : fault);
}

/* Joins the pieces, which `status` says have all been added. */
/* Joins the pieces, if `status` says that they have all been added, and checks the whole. */
static void
offer_answer(struct course *course, settle_status status)
{
    const struct parts *parts = &course->parts;
    struct setup setup = setup_of(chain_last(pending_chain(parts->pending), SETTLE_ROLE_SYSTEM));
    struct objection *objection = &course->setback.objection;

    course->stage = STAGE_VALIDATING;
    course->candidate = status == SETTLE_OK ? pending_join(parts->pending) : NULL;
    if (course->candidate && !course->is_interrupted && roster_wants_checks(course->terms.roster))
        status = check_answer(course->candidate, &setup, asked_target(parts->asked), objection);
    if (!course->candidate || status != SETTLE_OK)
        meet_fault(course, out_of_memory());
    else if (objection->words.size > 0)
        object(course, SETTLE_FAULT_INVALID_INPUT);
}
static void
conclude_with(struct course *course, const settle_message *outcome)
{
    course->stage = STAGE_CONCLUDED;
    if (set_outcome(course, outcome) != SETTLE_OK)
        meet_fault(course, out_of_memory());
}

static void
conclude_with_input(struct course *course)
{
    remedy_drop_all(&course->parts);
    conclude_with(course, pending_join_nothing(course->parts.pending));
}

static bool
validate(struct course *course)
{
    const settle_hook_answer *answer = hooks_validate(course->parts.hooks, course->candidate);
    struct objection *objection = &course->setback.objection;

    if (!answer)
        return false;
    if (!answer->is_vetoed) {
        conclude_with(course, course->candidate);
    } else if (course->is_interrupted) {
        conclude_with_input(course);
    } else {
        objection->of_calls = NULL;
        objection->words = utf8_copy_mended(&objection->arena, str_of(answer->note));
        object(course, SETTLE_FAULT_VETOED);
    }
    return true;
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
act(struct course *course, struct setback *setback, int64_t time_left_ms)
{
    const settle_decision *decision = &setback->decision;
    settle_status status = SETTLE_OK;

    if (decision->wait_ms > 0 && decision->wait_ms >= time_left_ms)
        give_up(setback, "the wait would outlast the turn's timeout");
    else if (!setback->obstacle)
        status = remedy_carry_out(&course->parts, setback);
    if (status == SETTLE_OK && setback->obstacle)
        status = meet_obstacle(course, setback);
    if (setback->obstacle)
        give_up(setback, setback->obstacle);
    return status;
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

/* Follows up a decision that has been carried out, unless `status` says that memory ran out. */
static void
follow_up(struct course *course, settle_status status)
{
    const struct setback *setback = &course->setback;

    course->stage = STAGE_CONCLUDED;
    if (status == SETTLE_OK && setback->decision.kind != SETTLE_DECISION_FAIL)
        status = end_if_compacted(course);
    if (status != SETTLE_OK || attempts_lack_memory(course->parts.attempts))
        meet_fault(course, out_of_memory());
    else if (setback->decision.kind == SETTLE_DECISION_COMMIT)
        offer_answer(course, SETTLE_OK);
}

static void
propose(struct course *course, int64_t time_left_ms)
{
    struct setback *setback = &course->setback;

    setback->situation = situation_of(course);
    if (attempts_lack_memory(course->parts.attempts))
        setback->fault = out_of_memory();
    if (is_final(setback->fault.view.kind)) {
        give_up(setback, CANNOT_GO_ON);
        course->stage = STAGE_CONCLUDED;
    } else if (setback->obstacle) {
        follow_up(course, act(course, setback, time_left_ms));
    } else if (counsel_propose(&course->parts, setback) == SETTLE_OK) {
        course->stage = STAGE_DECIDING;
    } else {
        setback->fault = out_of_memory();
    }
}

static bool
decide(struct course *course, int64_t time_left_ms)
{
    struct setback *setback = &course->setback;
    const settle_hook_answer *answer =
        hooks_decide(course->parts.hooks, &setback->fault.view, setback->decision);
    settle_status status;

    if (!answer)
        return false;
    status =
        answer->choice ? counsel_take_choice(&course->parts, setback, answer->choice) : SETTLE_OK;
    follow_up(course, status == SETTLE_OK ? act(course, setback, time_left_ms) : status);
    return true;
}
static void
take_summary(struct course *course, const settle_message *summary)
{
    const struct parts *parts = &course->parts;
    const char **obstacle = &course->setback.obstacle;

    if (summary->stop == SETTLE_STOP_REFUSAL) {
        meet_fault(course, fault_in_valid(course, SETTLE_FAULT_FILTERED,
                                          "the model refused to write a summary", summary->stop));
    } else if (summary->stop != SETTLE_STOP_END || utf8_is_blank(settle_message_text(summary))) {
        meet_fault(course, fault_in_valid(course, SETTLE_FAULT_EMPTY,
                                          "the model wrote no whole summary", summary->stop));
    } else if (shrinker_take_summary(parts->shrinker, settle_message_text(summary), obstacle) !=
                   SETTLE_OK ||
               (!*obstacle && end_if_compacted(course) != SETTLE_OK)) {
        meet_fault(course, out_of_memory());
    } else if (*obstacle || (!course->outcome && requests_left(parts) <= 0)) {
        struct situation situation = situation_of(course);

        meet_fault(course,
                   fault_in_valid(course, SETTLE_FAULT_OVERFLOW, DOES_NOT_FIT, SETTLE_STOP_NONE));
        *obstacle = *obstacle ? *obstacle : recovery_find_bar(&situation);
    } else {
        course->spent.on_model.was_empty = course->spent.on_model.was_overloaded = false;
        course->stage = STAGE_CONCLUDED;
    }
}
/* A copy of the stream's fault that outlives it. */
static struct fault
take_fault(const struct parts *parts, struct fault fault, int64_t sent_limit)
{
    fault.view.message = attempts_keep_text(parts->attempts, fault.view.message);
    fault.view.code = attempts_keep_text(parts->attempts, fault.view.code);
    fault.view.request_id = attempts_keep_text(parts->attempts, fault.view.request_id);
    fault.param = attempts_keep_text(parts->attempts, fault.param);
    asked_note_window(parts->asked, fault.window);
    counsel_reinterpret(parts, sent_limit, &fault);
    return fault;
}

static void
interrupt(struct course *course, struct exchange *exchange)
{
    settle_status status = remedy_interrupt(&course->parts, exchange);

    course->is_interrupted = true;
    if (status == SETTLE_OK && !pieces_have_text(course->parts.pieces))
        conclude_with_input(course);
    else
        offer_answer(course, status);
}

void
course_interrupt(struct course *course)
{
    interrupt(course, NULL);
}

void
course_take(struct course *course, struct exchange *exchange, bool is_interrupted)
{
    const struct parts *parts = &course->parts;
    struct stream_outcome outcome = stream_outcome(exchange_stream(exchange));

    course->setback.exchange = exchange;
    course->last_block = outcome.last_block;
    attempts_note_response(parts->attempts, outcome.usage, outcome.request_id,
                           exchange_timing(exchange));
    attempts_note_stream(parts->attempts, exchange_stream(exchange));
    if (outcome.fault && outcome.fault->view.kind == SETTLE_FAULT_CANCELLED && is_interrupted)
        interrupt(course, exchange);
    else if (outcome.fault)
        meet_fault(course, take_fault(parts, *outcome.fault, exchange_limit(exchange)));
    else if (is_summarising(parts))
        take_summary(course, outcome.message);
    else
        offer_answer(course, remedy_hold(parts, exchange, 0));
}

void
course_overrule(struct course *course, settle_fault_kind kind, const char *words)
{
    struct fault fault = fault_of(kind, words);

    if (course->setback.exchange)
        fault.view.request_id = attempts_last(course->parts.attempts)->request_id;
    meet_fault(course, fault);
}

static void
close_attempt(struct course *course)
{
    const struct parts *parts = &course->parts;
    const struct setback *setback = &course->setback;
    const char *reason =
        attempts_last(parts->attempts)->is_summary ? "the summary is valid" : "the answer is valid";

    if (setback->fault.view.message) {
        recovery_spend(&course->spent, config_options(parts->config), &setback->fault,
                       setback->decision.kind, setback->proposer != BY_TABLE);
        attempts_note_decision(parts->attempts, &setback->fault.view, setback->decision);
    } else {
        attempts_note_decision(parts->attempts, NULL,
                               (settle_decision){.kind = SETTLE_DECISION_COMMIT,
                                                 .reason = course->is_interrupted
                                                               ? "the turn was interrupted"
                                                               : reason});
    }
    exchange_retract(setback->exchange);
    exchange_free(setback->exchange);
}

bool
course_conclude(struct course *course, int64_t time_left_ms)
{
    struct setback *setback = &course->setback;

    while (course->stage != STAGE_CONCLUDED) {
        if (course->stage == STAGE_PROPOSING)
            propose(course, time_left_ms);
        else if (!(course->stage == STAGE_VALIDATING ? validate(course)
                                                     : decide(course, time_left_ms)))
            return false;
    }
    if (setback->decision.kind == SETTLE_DECISION_FAIL)
        explain_failure(course, &setback->fault);
    if (setback->exchange)
        close_attempt(course);
    objection_fini(&setback->objection);
    *setback = (struct setback){0};
    return true;
}