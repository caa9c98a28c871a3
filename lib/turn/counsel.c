#include "turn/counsel.h"

#include "classify/pointer.h"
#include "config/header.h"
#include "plan/concede.h"

enum {
    /* Servers count a little differently from one place to another, so this much short is not
       short. */
    SHORTFALL_DIVISOR = 16,
    LEAST_WINDOW_TOKENS = 500, /* No model has a smaller window. */
    /* A limit is halved on a guess only while it keeps this part of the window. */
    LEAST_HALVED_DIVISOR = 8
};

/* Whether it was the window, and not the token limit, that cut an answer. */
static bool
was_cut_by_window(const struct parts *parts, int64_t limit)
{
    settle_usage usage = attempts_last(parts->attempts)->usage;

    return asked_limit_is_squeezed(parts->asked, limit_use(parts)) ||
           (usage.output > 0 && usage.output < limit - limit / SHORTFALL_DIVISOR &&
            usage.input + usage.output >= LEAST_WINDOW_TOKENS);
}

/* Whether a lower limit is still worth trying for a window that is shared with the output. */
static bool
may_squeeze_limit(const struct parts *parts, const struct fault *fault)
{
    if (!asked_limit_is_untried(parts->asked, limit_use(parts), fault->highest_limit))
        return false;
    return !asked_limit_is_squeezed(parts->asked, limit_use(parts)) ||
           (fault->prompt_tokens == 0 &&
            fault->highest_limit >= fault->window / LEAST_HALVED_DIVISOR);
}

void
counsel_reinterpret(const struct parts *parts, int64_t sent_limit, struct fault *fault)
{
    settle_fault_kind kind = fault->view.kind;

    /*
     * After a call only a token can continue an answer: a request in words would need its result.
     */
    fault->has_piece &= !is_summarising(parts) &&
                        (!pieces_have_calls(parts->pieces) || fault->continuation.size > 0);
    if ((kind == SETTLE_FAULT_MAX_TOKENS && !fault->has_piece &&
         was_cut_by_window(parts, sent_limit)) ||
        (kind == SETTLE_FAULT_LIMIT_TOO_HIGH && fault->shares_window &&
         !may_squeeze_limit(parts, fault))) {
        fault->view.kind = SETTLE_FAULT_OVERFLOW;
        /* The prompt itself was taken, so no count says how much smaller it has to be. */
        fault->prompt_room = 0;
    }
}

/* Whether the table has something to try that loses less than a step of the search would. */
static settle_status
table_goes_first(const struct parts *parts, const struct setback *setback, bool *does)
{
    const struct fault *fault = &setback->fault;
    settle_decision_kind kind = setback->decision.kind;

    if (kind == SETTLE_DECISION_REPAIR && !is_summarising(parts))
        return searcher_may_repair_reasoning(parts->searcher, asked_target(parts->asked), does);
    *does = (kind == SETTLE_DECISION_FALLBACK && fault->view.kind == SETTLE_FAULT_FILTERED) ||
            (kind == SETTLE_DECISION_BACKOFF && fault->retry_advice == RETRY_ASKED);
    return SETTLE_OK;
}

static settle_status
hear_searcher(const struct parts *parts, struct setback *setback, const struct pointer *pointer)
{
    settle_decision proposal;
    settle_status status = searcher_propose(
        parts->searcher, asked_target(parts->asked),
        &(struct rejection){&setback->fault, pointer, &setback->situation}, &proposal);

    if (proposal.kind != SETTLE_DECISION_FAIL)
        setback->proposer = BY_SEARCHER;
    if (proposal.kind != SETTLE_DECISION_FAIL || setback->decision.kind == SETTLE_DECISION_FAIL)
        setback->decision = proposal;
    return status;
}

static void
hear_shrinker(const struct parts *parts, struct setback *setback, bool may_blame_part)
{
    const char *reason = shrinker_propose(
        parts->shrinker, &setback->fault,
        (struct summary_outlook){may_blame_part, setback->decision.kind, requests_left(parts)});

    if (reason && requests_left(parts) > 0 && !setback->fault.view.had_effects) {
        setback->decision = (settle_decision){.kind = SETTLE_DECISION_COMPACT, .reason = reason};
        setback->proposer = BY_SHRINKER;
    } else if (setback->decision.kind == SETTLE_DECISION_COMPACT ||
               setback->decision.kind == SETTLE_DECISION_REPAIR) {
        if (setback->fault.view.kind != SETTLE_FAULT_LIMIT_TOO_HIGH)
            setback->decision =
                recovery_fall_back(&setback->fault, &setback->situation, "no summary can be had");
    }
}

/* Whether a rejection is about a setting that the server can be given in another form. */
static bool
may_concede(const struct parts *parts, const struct setback *setback)
{
    const settle_fault *fault = &setback->fault.view;
    bool is_rejection = fault->kind == SETTLE_FAULT_BAD_REQUEST ||
                        (fault->kind == SETTLE_FAULT_SERVER && fault->status >= 500);

    return is_rejection && !fault->had_effects && !recovery_find_bar(&setback->situation) &&
           config_option(parts->config, SETTLE_OPTION_REPAIRS) > 0 &&
           concessions_for(asked_target(parts->asked), &setback->fault) != 0;
}

settle_status
counsel_propose(const struct parts *parts, struct setback *setback)
{
    const struct fault *fault = &setback->fault;
    struct pointer pointer;
    settle_status status = pointer_read(fault, asked_target(parts->asked)->params, &pointer);
    bool may_be_stored = search_suits(fault, pointer_is_inward(&pointer));
    bool is_tables = false;

    setback->proposer = BY_TABLE;
    setback->decision = recovery_decide(fault, &setback->situation);
    if (status == SETTLE_OK)
        status = table_goes_first(parts, setback, &is_tables);
    if (status != SETTLE_OK || is_tables)
        return status;
    if (may_concede(parts, setback)) {
        setback->decision = (settle_decision){.kind = SETTLE_DECISION_REPAIR,
                                              .reason = "the server may take the nearest setting"};
        setback->proposer = BY_CONCESSION;
    } else if (is_summarising(parts)) {
        hear_shrinker(parts, setback, may_be_stored && !pointer_blames_settings(&pointer));
    } else if (may_be_stored) {
        status = hear_searcher(parts, setback, &pointer);
    }
    return status;
}

settle_status
counsel_take_choice(const struct parts *parts, struct setback *setback, const settle_choice *choice)
{
    settle_decision *decision = &setback->decision;
    settle_str key = str_trim(str_of(choice->key));
    bool is_other = choice->kind != decision->kind;

    if (!is_header_safe(key)) {
        setback->obstacle = "the decide hook's key has a control character";
        return SETTLE_OK;
    }
    if (!is_other || recovery_fits(&setback->fault, &setback->situation, choice->kind)) {
        bool ends_turn =
            choice->kind == SETTLE_DECISION_COMMIT || choice->kind == SETTLE_DECISION_FAIL;

        if (choice->reason || is_other)
            decision->reason = choice->reason ? attempts_keep_text(parts->attempts, choice->reason)
                                              : "the decide hook chose it";
        if (is_other)
            setback->proposer = BY_TABLE;
        decision->kind = choice->kind;
        decision->wait_ms = ends_turn ? 0 : MIN(MAX(choice->wait_ms, 0), NUMBER_MAX);
    }
    return key.size > 0 ? asked_set_fresh_key(parts->asked, key) : SETTLE_OK;
}
