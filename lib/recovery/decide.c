#include "recovery/decide.h"

enum { MOST_DOUBLINGS = 6 };

const char *
settle_fault_kind_name(settle_fault_kind kind)
{
    static const char *const names[] = {SETTLE_FAULT_KINDS(NAME_ROW)};

    return NAME_IN(names, kind);
}

const char *
settle_decision_kind_name(settle_decision_kind kind)
{
    static const char *const names[] = {SETTLE_DECISION_KINDS(NAME_ROW)};

    return NAME_IN(names, kind);
}

static settle_decision
decision(settle_decision_kind kind, const char *reason)
{
    return (settle_decision){.kind = kind, .reason = reason};
}

static settle_decision
fail(const char *reason)
{
    return decision(SETTLE_DECISION_FAIL, reason);
}

static bool
has_left(const struct situation *situation, settle_option budget, int spent)
{
    return spent < situation->options->of[budget];
}

static settle_decision
fall_back(const struct situation *situation, const char *reason)
{
    return decision(situation->has_fallback ? SETTLE_DECISION_FALLBACK : SETTLE_DECISION_FAIL,
                    reason);
}

static settle_decision
back_off(const struct fault *fault, const struct situation *situation)
{
    int64_t base = situation->options->of[SETTLE_OPTION_BACKOFF_BASE_MS];
    int backoffs = situation->spent.backoffs;
    settle_decision result = decision(SETTLE_DECISION_BACKOFF, "the fault is likely to pass");

    if (fault->retry_advice == RETRY_FORBIDDEN)
        return fall_back(situation, "the server says not to send the request again");
    if (fault->view.wait_ms > situation->options->of[SETTLE_OPTION_MAX_WAIT_MS])
        return fall_back(situation, "the server asks for a longer wait than is allowed");
    if (!has_left(situation, SETTLE_OPTION_BACKOFFS, backoffs))
        return fall_back(situation, "the budget for backing off is spent");
    if (fault->view.wait_ms > 0)
        return (settle_decision){SETTLE_DECISION_BACKOFF, fault->view.wait_ms,
                                 "the server asks for this wait"};
    result.wait_ms = (base << MIN(backoffs, MOST_DOUBLINGS)) +
                     (int64_t)(situation->random % (uint64_t)(base + 1));
    return result;
}

static settle_decision
on_max_tokens(const struct fault *fault, const struct situation *situation)
{
    const struct spent *spent = &situation->spent;

    if (fault->has_piece) {
        if (has_left(situation, SETTLE_OPTION_CONTINUES, spent->continues) &&
            has_left(situation, SETTLE_OPTION_REQUESTS, spent->requests))
            return decision(SETTLE_DECISION_CONTINUE, "text that was cut can be continued");
        return decision(SETTLE_DECISION_COMMIT, "the budget for continuing is spent");
    }
    if (situation->limit_is_highest)
        return fail("the token limit is already the server's highest");
    if (!has_left(situation, SETTLE_OPTION_RAISES, spent->raises))
        return fail("the budget for raising the token limit is spent");
    return decision(SETTLE_DECISION_RAISE, "the same limit would cut the answer again");
}

static settle_decision
within(const struct situation *situation, settle_option budget, int spent, settle_decision wanted)
{
    return has_left(situation, budget, spent) ? wanted
                                              : fail("the budget for this kind of fault is spent");
}

static settle_decision
by_table(const struct fault *fault, const struct situation *situation)
{
    const struct spent *spent = &situation->spent;

    switch (fault->view.kind) {
    case SETTLE_FAULT_OVERLOADED:
        if (spent->was_overloaded && situation->has_fallback)
            return fall_back(situation, "the model was overloaded twice running");
        return back_off(fault, situation);
    case SETTLE_FAULT_EMPTY:
        if (spent->was_empty && situation->follows_results)
            return decision(SETTLE_DECISION_COMMIT, "the model has nothing to add to the results");
        return back_off(fault, situation);
    case SETTLE_FAULT_RATE_LIMIT:
    case SETTLE_FAULT_SERVER:
    case SETTLE_FAULT_TIMEOUT:
    case SETTLE_FAULT_STALL:
    case SETTLE_FAULT_CONNECT:
    case SETTLE_FAULT_RESET:
    case SETTLE_FAULT_CUT:
    case SETTLE_FAULT_MALFORMED:
    case SETTLE_FAULT_UNKNOWN_STOP:
    case SETTLE_FAULT_INVALID_CALL:
        return back_off(fault, situation);
    case SETTLE_FAULT_REPETITION:
        if (spent->has_repeated)
            return fall_back(situation, "the model has been stuck in a repetition twice");
        return back_off(fault, situation);
    case SETTLE_FAULT_FILTERED:
        if (fault->is_guardrail)
            return fail("the guardrail is the caller's own policy");
        return fall_back(situation, "only another model could answer");
    case SETTLE_FAULT_UNKNOWN_MODEL:
    case SETTLE_FAULT_QUOTA:
        return fall_back(situation, "only another model could answer");
    case SETTLE_FAULT_MAX_TOKENS:
        return on_max_tokens(fault, situation);
    case SETTLE_FAULT_PAUSED:
        if (!fault->has_piece)
            return back_off(fault, situation);
        return within(situation, SETTLE_OPTION_PAUSES, spent->pauses,
                      decision(SETTLE_DECISION_CONTINUE, "the server goes on when it is asked to"));
    case SETTLE_FAULT_OVERFLOW:
        return within(situation, SETTLE_OPTION_COMPACTIONS, spent->compactions,
                      decision(SETTLE_DECISION_COMPACT, "the request does not fit"));
    case SETTLE_FAULT_STALE_REASONING:
        return within(situation, SETTLE_OPTION_REPAIRS, spent->reasoning_repairs,
                      decision(SETTLE_DECISION_REPAIR, "the stale reasoning can be left out"));
    case SETTLE_FAULT_LIMIT_TOO_HIGH:
        return within(situation, SETTLE_OPTION_REPAIRS, spent->limit_repairs,
                      decision(SETTLE_DECISION_REPAIR, "the server names its highest token limit"));
    case SETTLE_FAULT_VETOED:
        return fail("the validate hook refused the answer");
    default:
        return fail("the same request would fail again");
    }
}

/* A server that asks for the request again gets it, while the budget for backing off lasts. */
static settle_decision
by_advice_or_table(const struct fault *fault, const struct situation *situation)
{
    if (fault->retry_advice == RETRY_ASKED && fault->view.kind != SETTLE_FAULT_OVERLOADED &&
        back_off(fault, situation).kind == SETTLE_DECISION_BACKOFF)
        return back_off(fault, situation);
    return by_table(fault, situation);
}

static bool
would_repeat_effects(const struct fault *fault, const struct situation *situation,
                     settle_decision_kind kind)
{
    if (kind == SETTLE_DECISION_FALLBACK && situation->pieces_had_effects)
        return true;
    return fault->view.had_effects && kind != SETTLE_DECISION_CONTINUE &&
           kind != SETTLE_DECISION_COMMIT;
}

settle_decision
recovery_decide(const struct fault *fault, const struct situation *situation)
{
    settle_decision wanted = by_advice_or_table(fault, situation);

    if (wanted.kind == SETTLE_DECISION_FAIL)
        return wanted;
    if (would_repeat_effects(fault, situation, wanted.kind))
        return fail("a server-run MCP call had begun, and a retry could repeat its effects");
    if (!recovery_fits(fault, situation, wanted.kind))
        return fail("the cap on requests is reached");
    return wanted;
}

bool
recovery_fits(const struct fault *fault, const struct situation *situation,
              settle_decision_kind kind)
{
    settle_fault_kind is = fault->view.kind;

    if (kind == SETTLE_DECISION_FAIL)
        return true;
    if (kind == SETTLE_DECISION_COMMIT)
        return is == SETTLE_FAULT_EMPTY ? situation->follows_results
                                        : is == SETTLE_FAULT_MAX_TOKENS && fault->has_piece;
    if (!has_left(situation, SETTLE_OPTION_REQUESTS, situation->spent.requests))
        return false;
    switch (kind) {
    case SETTLE_DECISION_BACKOFF:
        return true;
    case SETTLE_DECISION_FALLBACK:
        return situation->has_fallback;
    case SETTLE_DECISION_RAISE:
        return is == SETTLE_FAULT_MAX_TOKENS && !situation->limit_is_highest;
    case SETTLE_DECISION_CONTINUE:
        return fault->has_piece;
    case SETTLE_DECISION_COMPACT:
        return is == SETTLE_FAULT_OVERFLOW;
    case SETTLE_DECISION_REPAIR:
        return is == SETTLE_FAULT_STALE_REASONING || is == SETTLE_FAULT_LIMIT_TOO_HIGH;
    default:
        return false;
    }
}

void
recovery_spend(struct spent *spent, const struct fault *fault, settle_decision_kind kind)
{
    settle_fault_kind is = fault->view.kind;
    bool stays = kind != SETTLE_DECISION_FALLBACK;

    spent->was_overloaded = stays && is == SETTLE_FAULT_OVERLOADED;
    spent->was_empty = stays && is == SETTLE_FAULT_EMPTY;
    spent->has_repeated = stays && (spent->has_repeated || is == SETTLE_FAULT_REPETITION);
    spent->backoffs = stays ? spent->backoffs + (kind == SETTLE_DECISION_BACKOFF) : 0;
    spent->raises += kind == SETTLE_DECISION_RAISE;
    spent->compactions += kind == SETTLE_DECISION_COMPACT;
    if (kind == SETTLE_DECISION_CONTINUE)
        ++*(is == SETTLE_FAULT_PAUSED ? &spent->pauses : &spent->continues);
    if (kind == SETTLE_DECISION_REPAIR)
        ++*(is == SETTLE_FAULT_STALE_REASONING ? &spent->reasoning_repairs : &spent->limit_repairs);
}
