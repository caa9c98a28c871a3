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

const char *
settle_loss_kind_name(settle_loss_kind kind)
{
    static const char *const names[] = {SETTLE_LOSS_KINDS(NAME_ROW)};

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

const char *
recovery_find_bar(const struct situation *situation)
{
    if (!has_left(situation, SETTLE_OPTION_REQUESTS, situation->spent.requests))
        return "the cap on requests is reached";
    return situation->is_out_of_tokens ? "the turn's budget of tokens is spent" : NULL;
}

static settle_decision
fall_back(const struct situation *situation, const char *reason)
{
    return decision(situation->has_fallback ? SETTLE_DECISION_FALLBACK : SETTLE_DECISION_FAIL,
                    reason);
}

/* A server that names its waits is not failing, so they spend no backoff until they grow long. */
static bool
is_free_wait(const struct fault *fault, const struct spent *spent, const struct options *options)
{
    return fault->view.wait_ms > 0 && options->of[SETTLE_OPTION_BACKOFFS] > 0 &&
           spent->on_model.asked_wait_ms + fault->view.wait_ms <=
               options->of[SETTLE_OPTION_MAX_WAIT_MS];
}

/* Short waits could use up the cap on requests, and leave a fallback none. */
static bool
must_make_way(const struct situation *situation)
{
    const struct spent *spent = &situation->spent;
    int64_t budget = situation->options->of[SETTLE_OPTION_BACKOFFS];

    return situation->has_fallback &&
           spent->on_model.backoffs + spent->on_model.asked_waits >= budget &&
           situation->options->of[SETTLE_OPTION_REQUESTS] - spent->requests <= budget + 1;
}

settle_decision
recovery_back_off(const struct fault *fault, const struct situation *situation)
{
    int64_t base = situation->options->of[SETTLE_OPTION_BACKOFF_BASE_MS];
    int64_t jitter = (int64_t)(situation->random % (uint64_t)(base + 1));
    int backoffs = situation->spent.on_model.backoffs;

    if (fault->retry_advice == RETRY_FORBIDDEN)
        return fall_back(situation, "the server says not to send the request again");
    if (fault->view.wait_ms > situation->options->of[SETTLE_OPTION_MAX_WAIT_MS])
        return fall_back(situation, "the server asks for a longer wait than is allowed");
    if (must_make_way(situation) || !(has_left(situation, SETTLE_OPTION_BACKOFFS, backoffs) ||
                                      is_free_wait(fault, &situation->spent, situation->options)))
        return fall_back(situation, "the budget for backing off is spent");
    if (fault->view.wait_ms > 0)
        return (settle_decision){SETTLE_DECISION_BACKOFF, fault->view.wait_ms + jitter,
                                 "the server asks for this wait"};
    return (settle_decision){SETTLE_DECISION_BACKOFF,
                             (base << MIN(backoffs, MOST_DOUBLINGS)) + jitter,
                             "the fault is likely to pass"};
}

static settle_decision
on_max_tokens(const struct fault *fault, const struct situation *situation)
{
    const struct spent *spent = &situation->spent;

    if (fault->has_piece) {
        if (has_left(situation, SETTLE_OPTION_CONTINUES, spent->continues) &&
            !recovery_find_bar(situation))
            return decision(SETTLE_DECISION_CONTINUE, "text that was cut can be continued");
        return decision(SETTLE_DECISION_COMMIT, "the budget for continuing is spent");
    }
    if (situation->limit_is_highest)
        return fall_back(situation, "the token limit is already the server's highest");
    if (!has_left(situation, SETTLE_OPTION_RAISES, spent->raises))
        return fall_back(situation, "the budget for raising the token limit is spent");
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
        if (spent->on_model.was_overloaded && situation->has_fallback)
            return fall_back(situation, "the model was overloaded twice running");
        return recovery_back_off(fault, situation);
    case SETTLE_FAULT_EMPTY:
        if (situation->follows_text)
            return decision(SETTLE_DECISION_COMMIT, "the model has nothing to add to its text");
        if (spent->on_model.was_empty && situation->follows_results)
            return decision(SETTLE_DECISION_COMMIT, "the model has nothing to add to the results");
        return recovery_back_off(fault, situation);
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
        return recovery_back_off(fault, situation);
    case SETTLE_FAULT_REPETITION:
        if (spent->on_model.has_repeated)
            return fall_back(situation, "the model has been stuck in a repetition twice");
        return recovery_back_off(fault, situation);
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
            return recovery_back_off(fault, situation);
        return within(situation, SETTLE_OPTION_PAUSES, spent->pauses,
                      decision(SETTLE_DECISION_CONTINUE, "the server goes on when it is asked to"));
    case SETTLE_FAULT_OVERFLOW:
        if (!has_left(situation, SETTLE_OPTION_COMPACTIONS, spent->on_model.compactions))
            return fall_back(situation, "the budget for compacting is spent");
        return decision(SETTLE_DECISION_COMPACT, "the request does not fit");
    case SETTLE_FAULT_STALE_REASONING:
        return within(situation, SETTLE_OPTION_REPAIRS, spent->on_model.reasoning_repairs,
                      decision(SETTLE_DECISION_REPAIR, "the stale reasoning can be left out"));
    case SETTLE_FAULT_LIMIT_TOO_HIGH:
        return within(situation, SETTLE_OPTION_REPAIRS,
                      fault->shares_window ? 0 : spent->on_model.limit_repairs,
                      decision(SETTLE_DECISION_REPAIR, "the server names its highest token limit"));
    case SETTLE_FAULT_VETOED:
    case SETTLE_FAULT_INVALID_INPUT:
        if (!fault->has_objection)
            return fail("the validate hook vetoed the answer");
        if (!has_left(situation, SETTLE_OPTION_CORRECTIONS, spent->corrections))
            return fall_back(situation, "the budget for corrections is spent");
        return decision(SETTLE_DECISION_CORRECT, "the model can be told what is wrong");
    default:
        return fail("the same request would fail again");
    }
}

/* A server that asks for the request again gets it, while the budget for backing off lasts. */
static settle_decision
by_advice_or_table(const struct fault *fault, const struct situation *situation)
{
    if (fault->retry_advice == RETRY_ASKED && fault->view.kind != SETTLE_FAULT_OVERLOADED &&
        recovery_back_off(fault, situation).kind == SETTLE_DECISION_BACKOFF)
        return recovery_back_off(fault, situation);
    return by_table(fault, situation);
}

static bool
would_repeat_effects(const struct fault *fault, const struct situation *situation,
                     settle_decision_kind kind)
{
    if (kind == SETTLE_DECISION_FALLBACK && situation->pieces_had_effects)
        return true;
    return fault->view.had_effects && kind != SETTLE_DECISION_CONTINUE &&
           kind != SETTLE_DECISION_COMMIT && kind != SETTLE_DECISION_CORRECT;
}

static settle_decision
if_allowed(const struct fault *fault, const struct situation *situation, settle_decision wanted)
{
    if (wanted.kind == SETTLE_DECISION_FAIL)
        return wanted;
    if (would_repeat_effects(fault, situation, wanted.kind))
        return fail("a server-run MCP call had begun, and a retry could repeat its effects");
    if (!recovery_fits(fault, situation, wanted.kind))
        return fail(recovery_find_bar(situation));
    return wanted;
}

settle_decision
recovery_fall_back(const struct fault *fault, const struct situation *situation, const char *reason)
{
    return if_allowed(fault, situation, fall_back(situation, reason));
}

settle_decision
recovery_decide(const struct fault *fault, const struct situation *situation)
{
    settle_decision wanted = by_advice_or_table(fault, situation);

    if (wanted.kind == SETTLE_DECISION_BACKOFF && situation->is_on_probation)
        wanted = fall_back(situation, "a fallback had to answer a moment ago");
    return if_allowed(fault, situation, wanted);
}

bool
recovery_fits(const struct fault *fault, const struct situation *situation,
              settle_decision_kind kind)
{
    settle_fault_kind is = fault->view.kind;

    if (kind == SETTLE_DECISION_FAIL)
        return true;
    if (kind == SETTLE_DECISION_COMMIT)
        return is == SETTLE_FAULT_EMPTY ? situation->follows_results || situation->follows_text
                                        : is == SETTLE_FAULT_MAX_TOKENS && fault->has_piece;
    if (recovery_find_bar(situation))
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
    case SETTLE_DECISION_CORRECT:
        return fault->has_objection;
    case SETTLE_DECISION_COMPACT:
        return is == SETTLE_FAULT_OVERFLOW;
    case SETTLE_DECISION_REPAIR:
        return is == SETTLE_FAULT_STALE_REASONING || is == SETTLE_FAULT_LIMIT_TOO_HIGH;
    default:
        return false;
    }
}

void
recovery_spend(struct spent *spent, const struct options *options, const struct fault *fault,
               settle_decision_kind kind, bool is_step)
{
    struct spent_on_model *on_model = &spent->on_model;
    settle_fault_kind is = fault->view.kind;

    on_model->was_overloaded = is == SETTLE_FAULT_OVERLOADED;
    on_model->was_empty = is == SETTLE_FAULT_EMPTY;
    on_model->has_repeated |= is == SETTLE_FAULT_REPETITION;
    switch (kind) {
    case SETTLE_DECISION_BACKOFF:
        ++*(is_free_wait(fault, spent, options) ? &on_model->asked_waits : &on_model->backoffs);
        on_model->asked_wait_ms += MAX(fault->view.wait_ms, 0);
        break;
    case SETTLE_DECISION_FALLBACK:
        *on_model = (struct spent_on_model){0};
        break;
    case SETTLE_DECISION_CORRECT:
        spent->corrections++;
        break;
    case SETTLE_DECISION_RAISE:
        spent->raises++;
        break;
    case SETTLE_DECISION_CONTINUE:
        ++*(is == SETTLE_FAULT_PAUSED ? &spent->pauses : &spent->continues);
        break;
    case SETTLE_DECISION_COMPACT:
        on_model->compactions += !is_step;
        break;
    case SETTLE_DECISION_REPAIR:
        on_model->reasoning_repairs += !is_step && is == SETTLE_FAULT_STALE_REASONING;
        on_model->limit_repairs += is == SETTLE_FAULT_LIMIT_TOO_HIGH && !fault->shares_window;
        break;
    case SETTLE_DECISION_COMMIT:
    case SETTLE_DECISION_FAIL:
        break;
    }
}
