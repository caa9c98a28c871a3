#include "turn/review.h"

#include "base/utf8.h"
#include "check/check.h"
#include "turn/counsel.h"
#include "turn/losses.h"
#include "turn/remedy.h"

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

struct review {
    const struct parts *parts;
    struct review_terms terms;
    struct spent spent;
    uint64_t last_block;

    enum stage stage;
    struct setback setback;
    const settle_message *candidate; /* The answer that is being validated. */
    bool is_interrupted;

    const settle_message *outcome;
    struct losses losses;
    settle_fault failure;
};

struct review *
review_new(const struct parts *parts, struct review_terms terms)
{
    struct review *review = malloc(sizeof *review);

    if (review)
        *review = (struct review){.parts = parts, .terms = terms};
    return review;
}

void
review_free(struct review *review)
{
    if (!review)
        return;
    exchange_free(review->setback.exchange);
    objection_fini(&review->setback.objection);
    free(review);
}

uint64_t
review_last_block(const struct review *review)
{
    return review->last_block;
}

const settle_message *
review_outcome(const struct review *review)
{
    return review->outcome;
}

const settle_loss *
review_loss(const struct review *review, size_t index)
{
    return index < review->losses.count ? &review->losses.list[index] : NULL;
}

const settle_fault *
review_failure(const struct review *review)
{
    return review->failure.message ? &review->failure : NULL;
}

static settle_status
set_outcome(struct review *review, const settle_message *outcome)
{
    const struct parts *parts = review->parts;
    const struct reckoning reckoning = {pending_chain(parts->pending), asked_target(parts->asked),
                                        pending_first_depth(parts->pending),
                                        shrinker_unseen(parts->shrinker)};

    if (!outcome || losses_find(&review->losses, &reckoning) != SETTLE_OK)
        return SETTLE_ERR_NOMEM;
    attempts_note_losses(parts->attempts, review->losses.list, review->losses.count);
    review->outcome = outcome;
    return SETTLE_OK;
}

settle_status
review_end_if_compacted(struct review *review)
{
    return review->terms.only_compacts && !is_summarising(review->parts)
               ? set_outcome(review, pending_join(review->parts->pending))
               : SETTLE_OK;
}

/* A fault that the turn finds in a response that its stream took as valid. */
static struct fault
fault_in_valid(const struct review *review, settle_fault_kind kind, const char *words,
               settle_stop stop)
{
    struct fault fault = fault_of(kind, words);

    fault.view.stop = stop;
    fault.view.request_id = attempts_last(review->parts->attempts)->request_id;
    return fault;
}

static struct situation
situation_of(struct review *review)
{
    const struct parts *parts = review->parts;
    const settle_message *last = chain_last_dialogue(pending_chain(parts->pending));
    bool is_for_answer = !is_summarising(parts);

    return (struct situation){
        .options = config_options(parts->config),
        .spent = review->spent,
        .is_out_of_tokens = is_out_of_tokens(parts),
        .has_fallback = asked_has_fallback(parts->asked),
        .is_on_probation = asked_is_on_probation(parts->asked) && review->spent.requests == 1,
        .follows_results = is_for_answer && last && last->role == SETTLE_ROLE_TOOL &&
                           !(last->flags & MESSAGE_CORRECTED),
        .follows_text =
            is_for_answer && (pieces_have_text(parts->pieces) || pieces_have_calls(parts->pieces)),
        .limit_is_highest = asked_limit_is_highest(parts->asked, limit_use(parts)),
        .pieces_had_effects = pieces_had_effects(parts->pieces),
        .random = mix_bits(review->terms.seed++),
    };
}

static void
meet_fault(struct review *review, struct fault fault)
{
    review->setback.fault = fault;
    review->stage = STAGE_PROPOSING;
}

/*
 * Turns down an answer that is whole. Its records stay until it is known whether it is corrected.
 */
static void
object(struct review *review, settle_fault_kind kind)
{
    const struct parts *parts = review->parts;
    const struct objection *objection = &review->setback.objection;
    bool has_words = !utf8_is_blank(objection->words);
    struct fault fault =
        fault_in_valid(review, kind,
                       has_words ? attempts_keep_text(parts->attempts, objection->words.data)
                                 : "the answer was vetoed",
                       review->candidate->stop);

    fault.has_objection = has_words;
    fault.view.had_effects = pieces_had_effects(parts->pieces);
    pieces_retract(parts->pieces);
    meet_fault(review, objection->arena.failed ? out_of_memory() : fault);
}

/* Joins the pieces, if `status` says that they have all been added, and checks the whole. */
static void
offer_answer(struct review *review, settle_status status)
{
    const struct parts *parts = review->parts;
    struct setup setup = setup_of(chain_last(pending_chain(parts->pending), SETTLE_ROLE_SYSTEM));
    struct objection *objection = &review->setback.objection;

    review->stage = STAGE_VALIDATING;
    review->candidate = status == SETTLE_OK ? pending_join(parts->pending) : NULL;
    if (review->candidate && !review->is_interrupted && review->terms.wants_checks)
        status = check_answer(review->candidate, &setup, asked_target(parts->asked), objection);
    if (!review->candidate || status != SETTLE_OK)
        meet_fault(review, out_of_memory());
    else if (objection->words.size > 0)
        object(review, SETTLE_FAULT_INVALID_INPUT);
}

static void
conclude_with(struct review *review, const settle_message *outcome)
{
    review->stage = STAGE_CONCLUDED;
    if (set_outcome(review, outcome) != SETTLE_OK)
        meet_fault(review, out_of_memory());
}

static void
conclude_with_input(struct review *review)
{
    remedy_drop_all(review->parts);
    conclude_with(review, pending_join_nothing(review->parts->pending,
                                               &asked_target(review->parts->asked)->origin));
}

static bool
validate(struct review *review)
{
    const settle_hook_answer *answer = hooks_validate(review->parts->hooks, review->candidate);
    struct objection *objection = &review->setback.objection;

    if (!answer)
        return false;
    if (!answer->is_vetoed) {
        conclude_with(review, review->candidate);
    } else if (review->is_interrupted) {
        conclude_with_input(review);
    } else {
        objection->of_calls = NULL;
        objection->words = utf8_copy_mended(&objection->arena, str_of(answer->note));
        object(review, SETTLE_FAULT_VETOED);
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
meet_obstacle(struct review *review, struct setback *setback)
{
    settle_fault_kind kind = setback->fault.view.kind;

    if (kind != SETTLE_FAULT_OVERFLOW && kind != SETTLE_FAULT_LIMIT_TOO_HIGH)
        return SETTLE_OK;
    setback->decision = recovery_fall_back(&setback->fault, &setback->situation, setback->obstacle);
    if (setback->decision.kind == SETTLE_DECISION_FAIL)
        return SETTLE_OK;
    setback->proposer = BY_TABLE;
    setback->obstacle = NULL;
    return remedy_carry_out(review->parts, setback);
}

static settle_status
act(struct review *review, struct setback *setback, int64_t time_left_ms)
{
    const settle_decision *decision = &setback->decision;
    settle_status status = SETTLE_OK;

    if (decision->wait_ms > 0 && decision->wait_ms >= time_left_ms)
        give_up(setback, "the wait would outlast the turn's timeout");
    else if (!setback->obstacle)
        status = remedy_carry_out(review->parts, setback);
    if (status == SETTLE_OK && setback->obstacle)
        status = meet_obstacle(review, setback);
    if (setback->obstacle)
        give_up(setback, setback->obstacle);
    return status;
}

/*
 * If changing the request has not helped, the turn's fault says what was tried, and what is left.
 */
static void
explain_failure(struct review *review, const struct fault *last)
{
    const struct parts *parts = review->parts;
    struct buf tried = {0}, words = {0};
    const settle_fault *first = searcher_describe(parts->searcher, &tried);

    review->failure = last->view;
    if (review->spent.on_model.compactions > 0 && last->view.kind == SETTLE_FAULT_OVERFLOW) {
        first = first ? first : &last->view;
        buf_add_text(&tried, tried.size > 0 ? ", a compaction" : "a compaction");
    }
    if (first && (search_suits(last, true) || last->view.kind == SETTLE_FAULT_OVERFLOW)) {
        const char *kept;

        buf_printf(&words, "%s (Tried in vain: %s. " WAY_OUT ")", first->message, buf_text(&tried));
        kept = attempts_keep_text(parts->attempts, buf_text(&words));
        review->failure = *first;
        review->failure.message = *kept && !tried.failed && !words.failed ? kept : first->message;
    }
    buf_fini(&tried);
    buf_fini(&words);
}

/* Follows up a decision that has been carried out, unless `status` says that memory ran out. */
static void
follow_up(struct review *review, settle_status status)
{
    const struct setback *setback = &review->setback;

    review->stage = STAGE_CONCLUDED;
    if (status == SETTLE_OK && setback->decision.kind != SETTLE_DECISION_FAIL)
        status = review_end_if_compacted(review);
    if (status != SETTLE_OK || attempts_lack_memory(review->parts->attempts))
        meet_fault(review, out_of_memory());
    else if (setback->decision.kind == SETTLE_DECISION_COMMIT)
        offer_answer(review, SETTLE_OK);
}

static void
propose(struct review *review, int64_t time_left_ms)
{
    struct setback *setback = &review->setback;

    setback->situation = situation_of(review);
    if (attempts_lack_memory(review->parts->attempts))
        setback->fault = out_of_memory();
    if (is_final(setback->fault.view.kind)) {
        give_up(setback, CANNOT_GO_ON);
        review->stage = STAGE_CONCLUDED;
    } else if (setback->obstacle) {
        follow_up(review, act(review, setback, time_left_ms));
    } else if (counsel_propose(review->parts, setback) == SETTLE_OK) {
        review->stage = STAGE_DECIDING;
    } else {
        setback->fault = out_of_memory();
    }
}

static bool
decide(struct review *review, int64_t time_left_ms)
{
    struct setback *setback = &review->setback;
    const settle_hook_answer *answer =
        hooks_decide(review->parts->hooks, &setback->fault.view, setback->decision);
    settle_status status;

    if (!answer)
        return false;
    status =
        answer->choice ? counsel_take_choice(review->parts, setback, answer->choice) : SETTLE_OK;
    follow_up(review, status == SETTLE_OK ? act(review, setback, time_left_ms) : status);
    return true;
}

static void
take_summary(struct review *review, const settle_message *summary)
{
    const struct parts *parts = review->parts;
    const char **obstacle = &review->setback.obstacle;

    if (summary->stop == SETTLE_STOP_REFUSAL) {
        meet_fault(review, fault_in_valid(review, SETTLE_FAULT_FILTERED,
                                          "the model refused to write a summary", summary->stop));
    } else if (summary->stop != SETTLE_STOP_END || utf8_is_blank(settle_message_text(summary))) {
        meet_fault(review, fault_in_valid(review, SETTLE_FAULT_EMPTY,
                                          "the model wrote no whole summary", summary->stop));
    } else if (shrinker_take_summary(parts->shrinker, settle_message_text(summary), obstacle) !=
                   SETTLE_OK ||
               (!*obstacle && review_end_if_compacted(review) != SETTLE_OK)) {
        meet_fault(review, out_of_memory());
    } else if (*obstacle || (!review->outcome && requests_left(parts) <= 0)) {
        struct situation situation = situation_of(review);

        meet_fault(review,
                   fault_in_valid(review, SETTLE_FAULT_OVERFLOW, DOES_NOT_FIT, SETTLE_STOP_NONE));
        *obstacle = *obstacle ? *obstacle : recovery_find_bar(&situation);
    } else {
        review->spent.on_model.was_empty = review->spent.on_model.was_overloaded = false;
        review->stage = STAGE_CONCLUDED;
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
interrupt(struct review *review, struct exchange *exchange)
{
    settle_status status = remedy_interrupt(review->parts, exchange);

    review->is_interrupted = true;
    if (status == SETTLE_OK && !pieces_have_text(review->parts->pieces))
        conclude_with_input(review);
    else
        offer_answer(review, status);
}

void
review_interrupt(struct review *review)
{
    interrupt(review, NULL);
}

void
review_take(struct review *review, struct exchange *exchange, bool is_interrupted)
{
    const struct parts *parts = review->parts;
    struct stream_outcome outcome = stream_outcome(exchange_stream(exchange));

    review->spent.requests++;
    review->setback.exchange = exchange;
    review->last_block = outcome.last_block;
    attempts_note_response(parts->attempts, outcome.usage, outcome.request_id,
                           exchange_timing(exchange));
    attempts_note_stream(parts->attempts, exchange_stream(exchange));
    if (outcome.fault && outcome.fault->view.kind == SETTLE_FAULT_CANCELLED && is_interrupted)
        interrupt(review, exchange);
    else if (outcome.fault)
        meet_fault(review, take_fault(parts, *outcome.fault, exchange_limit(exchange)));
    else if (is_summarising(parts))
        take_summary(review, outcome.message);
    else
        offer_answer(review, remedy_hold(parts, exchange, 0));
}

void
review_overrule(struct review *review, settle_fault_kind kind, const char *words)
{
    struct fault fault = fault_of(kind, words);

    if (review->setback.exchange)
        fault.view.request_id = attempts_last(review->parts->attempts)->request_id;
    meet_fault(review, fault);
}

static void
close_attempt(struct review *review)
{
    const struct parts *parts = review->parts;
    const struct setback *setback = &review->setback;
    const char *reason =
        attempts_last(parts->attempts)->is_summary ? "the summary is valid" : "the answer is valid";

    if (setback->fault.view.message) {
        recovery_spend(&review->spent, config_options(parts->config), &setback->fault,
                       setback->decision.kind, setback->proposer != BY_TABLE);
        attempts_note_decision(parts->attempts, &setback->fault.view, setback->decision);
    } else {
        attempts_note_decision(parts->attempts, NULL,
                               (settle_decision){.kind = SETTLE_DECISION_COMMIT,
                                                 .reason = review->is_interrupted
                                                               ? "the turn was interrupted"
                                                               : reason});
    }
    exchange_retract(setback->exchange);
    exchange_free(setback->exchange);
}

bool
review_conclude(struct review *review, int64_t time_left_ms)
{
    struct setback *setback = &review->setback;

    while (review->stage != STAGE_CONCLUDED) {
        if (review->stage == STAGE_PROPOSING)
            propose(review, time_left_ms);
        else if (!(review->stage == STAGE_VALIDATING ? validate(review)
                                                     : decide(review, time_left_ms)))
            return false;
    }
    if (setback->decision.kind == SETTLE_DECISION_FAIL)
        explain_failure(review, &setback->fault);
    if (setback->exchange)
        close_attempt(review);
    objection_fini(&setback->objection);
    *setback = (struct setback){0};
    return true;
}
