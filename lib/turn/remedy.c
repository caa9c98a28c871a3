#include "turn/remedy.h"

#include "compact/gauge.h"
#include "plan/concede.h"

static int64_t
named_window(const struct parts *parts)
{
    int64_t window = asked_named_window(parts->asked);

    return window > 0
               ? window
               : gauge_named_window(pending_chain(parts->pending), asked_target(parts->asked));
}

static int64_t
known_window(const struct parts *parts)
{
    int64_t given = asked_target(parts->asked)->context_window;

    return given > 0 ? given : named_window(parts);
}

/* Says what is known of the model, for a record that it is about to make. */
static struct signer
signer_of(const struct parts *parts)
{
    return (struct signer){&asked_target(parts->asked)->origin, named_window(parts)};
}

/* A token for the rest of an answer holds only for the very request that got it. */
static void
before_reshaping(const struct parts *parts)
{
    if (pieces_continuation(parts->pieces).token.size > 0)
        pieces_drop(parts->pieces);
}

static settle_status
compact(const struct parts *parts, struct squeeze squeeze, const char **obstacle)
{
    squeeze.target = asked_target(parts->asked);
    squeeze.trial = searcher_trial(parts->searcher);
    squeeze.named_window = named_window(parts);
    squeeze.binds_origin |= asked_is_fallback(parts->asked) && squeeze.motive != MOTIVE_REQUEST;
    squeeze.requests_left = requests_left(parts);

    asked_restore_limits(parts->asked);
    return shrinker_compact(parts->shrinker, &squeeze, obstacle);
}

settle_status
remedy_compact_on_request(const struct parts *parts, const char **obstacle)
{
    struct token_count count =
        gauge_count(pending_chain(parts->pending), asked_target(parts->asked), known_window(parts));

    return compact(parts, (struct squeeze){.motive = MOTIVE_REQUEST, .count = count}, obstacle);
}

settle_status
remedy_look_ahead(const struct parts *parts)
{
    struct token_count count =
        gauge_count(pending_chain(parts->pending), asked_target(parts->asked), known_window(parts));
    const char *obstacle = NULL; /* The request is then sent as it is. */

    if (!gauge_is_full(count) || config_option(parts->config, SETTLE_OPTION_COMPACTIONS) == 0)
        return SETTLE_OK;
    return compact(parts, (struct squeeze){.motive = MOTIVE_FORESIGHT, .count = count}, &obstacle);
}

static struct token_count
count_in(const struct fault *fault)
{
    return fault->prompt_tokens > fault->prompt_room
               ? (struct token_count){fault->prompt_tokens, fault->prompt_room}
               : (struct token_count){0};
}

static settle_status
take_step(const struct parts *parts, struct setback *setback)
{
    enum step_kind kind = searcher_take_step(parts->searcher);
    struct squeeze squeeze = {.motive = MOTIVE_SEARCH, .binds_origin = true};
    settle_status status = SETTLE_OK;

    if (kind != STEP_SAME)
        before_reshaping(parts);
    if (kind == STEP_NO_PAST) {
        squeeze.motive = MOTIVE_NO_PAST;
        return compact(parts, squeeze, &setback->obstacle);
    }
    if (kind == STEP_SUMMARY)
        status = compact(parts, squeeze, &setback->obstacle);
    if (status == SETTLE_OK && (kind == STEP_FULL_SUMMARY || setback->obstacle)) {
        searcher_note_full_summary(parts->searcher);
        squeeze.motive = MOTIVE_LAST_RESORT;
        status = compact(parts, squeeze, &setback->obstacle);
    }
    return status;
}

static settle_status
go_on_summarising(const struct parts *parts, struct setback *setback)
{
    asked_restore_limits(parts->asked);
    return shrinker_take_fault(
        parts->shrinker,
        &(struct summary_fault){.kind = setback->fault.view.kind,
                                .count = count_in(&setback->fault),
                                .request_size = exchange_request(setback->exchange)->body.size,
                                .requests_left = requests_left(parts)},
        &setback->obstacle);
}

static settle_status
tell_model(const struct parts *parts, settle_str text, unsigned flags)
{
    settle_message *record = message_new(SETTLE_ROLE_USER);

    if (record) {
        record->flags = MESSAGE_SYNTHETIC | flags;
        message_add_text(record, text);
    }
    return pending_add(parts->pending, record);
}

settle_status
remedy_hold(const struct parts *parts, struct exchange *exchange, unsigned flags)
{
    settle_status status =
        searcher_keep_trial(parts->searcher, &asked_target(parts->asked)->origin);

    return status == SETTLE_OK ? pieces_hold(parts->pieces, exchange, signer_of(parts), flags)
                               : status;
}

static settle_status
hold_and_go_on(const struct parts *parts, const struct setback *setback)
{
    settle_status status = remedy_hold(parts, setback->exchange, MESSAGE_HELD);

    if (status != SETTLE_OK || setback->fault.view.kind == SETTLE_FAULT_PAUSED)
        return status;
    return tell_model(parts, config_wording(parts->config, SETTLE_WORDING_CONTINUE), MESSAGE_HELD);
}

static settle_status
end_answer(const struct parts *parts, const struct setback *setback)
{
    settle_status status;

    if (setback->fault.has_piece)
        return remedy_hold(parts, setback->exchange, 0);
    exchange_retract(setback->exchange);
    status = searcher_keep_trial(parts->searcher, &asked_target(parts->asked)->origin);
    return status == SETTLE_OK ? pieces_add_silence(parts->pieces, signer_of(parts)) : status;
}

static void
drop_shaping(const struct parts *parts)
{
    searcher_reset(parts->searcher);
    shrinker_reset(parts->shrinker);
    pending_drop_shaping(parts->pending);
}

void
remedy_drop_all(const struct parts *parts)
{
    pieces_drop(parts->pieces);
    drop_shaping(parts);
}

settle_status
remedy_interrupt(const struct parts *parts, struct exchange *exchange)
{
    settle_status status;

    /* Half a summary is of no use, and its text is no part of the answer. */
    if (is_summarising(parts)) {
        drop_shaping(parts);
        exchange = NULL;
    }
    status = searcher_keep_trial(parts->searcher, &asked_target(parts->asked)->origin);
    return status == SETTLE_OK ? pieces_interrupt(parts->pieces, exchange, signer_of(parts))
                               : status;
}

/* The next model gets the conversation whole: no piece, repair or summary of this one's. */
static settle_status
fall_back(const struct parts *parts, struct setback *setback)
{
    bool only_compacts = shrinker_was_requested(parts->shrinker);

    exchange_retract(setback->exchange);
    remedy_drop_all(parts);
    asked_fall_back(parts->asked);
    return only_compacts ? remedy_compact_on_request(parts, &setback->obstacle)
                         : remedy_look_ahead(parts);
}

static settle_status
repair(const struct parts *parts, struct setback *setback)
{
    const struct fault *fault = &setback->fault;
    bool may = false;

    if (setback->proposer == BY_CONCESSION) {
        before_reshaping(parts);
        asked_concede(parts->asked, concessions_for(asked_target(parts->asked), fault));
        return SETTLE_OK;
    }
    if (fault->view.kind == SETTLE_FAULT_LIMIT_TOO_HIGH) {
        setback->obstacle = asked_lower_limit(parts->asked, limit_use(parts), fault);
        return SETTLE_OK;
    }
    if (!is_summarising(parts) &&
        searcher_may_repair_reasoning(parts->searcher, asked_target(parts->asked), &may) !=
            SETTLE_OK)
        return SETTLE_ERR_NOMEM;
    if (!may) {
        setback->obstacle = "the request has no reasoning to leave out";
        return SETTLE_OK;
    }
    before_reshaping(parts);
    return searcher_repair_reasoning(parts->searcher, asked_target(parts->asked), fault);
}

/* An answer that is not corrected goes. If a hook asks again after its veto, its note is told. */
static settle_status
drop_whole_answer(const struct parts *parts, const struct setback *setback)
{
    pieces_drop(parts->pieces);
    if (setback->fault.view.kind != SETTLE_FAULT_VETOED || !setback->fault.has_objection ||
        setback->decision.kind == SETTLE_DECISION_FAIL)
        return SETTLE_OK;
    return tell_model(parts, setback->objection.words, 0);
}

settle_status
remedy_carry_out(const struct parts *parts, struct setback *setback)
{
    settle_fault_kind kind = setback->fault.view.kind;

    if ((kind == SETTLE_FAULT_VETOED || kind == SETTLE_FAULT_INVALID_INPUT) &&
        setback->decision.kind != SETTLE_DECISION_CORRECT &&
        drop_whole_answer(parts, setback) != SETTLE_OK)
        return SETTLE_ERR_NOMEM;
    if (setback->proposer == BY_SEARCHER)
        return take_step(parts, setback);
    switch (setback->decision.kind) {
    case SETTLE_DECISION_COMMIT:
        return end_answer(parts, setback);
    case SETTLE_DECISION_FALLBACK:
        return fall_back(parts, setback);
    case SETTLE_DECISION_RAISE:
        asked_raise_limit(parts->asked, limit_use(parts),
                          attempts_last(parts->attempts)->usage.output);
        break;
    case SETTLE_DECISION_CORRECT:
        return pieces_correct(parts->pieces, &setback->objection);
    case SETTLE_DECISION_CONTINUE:
        return hold_and_go_on(parts, setback);
    case SETTLE_DECISION_COMPACT:
        if (is_summarising(parts))
            return go_on_summarising(parts, setback);
        exchange_retract(setback->exchange);
        before_reshaping(parts);
        return compact(parts,
                       (struct squeeze){.motive = MOTIVE_OVERFLOW,
                                        .count = count_in(&setback->fault),
                                        .round = setback->situation.spent.on_model.compactions},
                       &setback->obstacle);
    case SETTLE_DECISION_REPAIR:
        return repair(parts, setback);
    case SETTLE_DECISION_BACKOFF:
    case SETTLE_DECISION_FAIL:
        break;
    }
    return SETTLE_OK;
}
