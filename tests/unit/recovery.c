/* The recovery table: runs of one fault, from the first decision to the last. */
#include "recovery/decide.h"
#include "support/scratch.h"

#include <inttypes.h>

/* Each decision until the turn ends or moves on, with its wait if it has one. */
static const char *
decisions(struct fault fault, struct situation situation)
{
    const char *all = "";
    settle_decision decision;

    situation.options = situation.options ? situation.options : &default_options;
    do {
        situation.spent.requests++;
        decision = recovery_decide(&fault, &situation);
        cr_assert(recovery_fits(&fault, &situation, decision.kind) && *decision.reason);
        recovery_spend(&situation.spent, situation.options, &fault, decision.kind, false);
        all = text_of("%s %s%s", all, settle_decision_kind_name(decision.kind),
                      decision.wait_ms > 0 ? text_of(":%" PRId64, decision.wait_ms) : "");
    } while (decision.kind != SETTLE_DECISION_FAIL && decision.kind != SETTLE_DECISION_COMMIT &&
             decision.kind != SETTLE_DECISION_FALLBACK);
    return all + 1;
}

/* clang-format off */
#define FAULT(name) {.view.kind = SETTLE_FAULT_##name}
#define PIECE(name) {.view.kind = SETTLE_FAULT_##name, .has_piece = true}
#define ASKS(ms) {.view = {.kind = SETTLE_FAULT_RATE_LIMIT, .wait_ms = (ms)}}
#define ADVISED(name, advice) {.view.kind = SETTLE_FAULT_##name, .retry_advice = RETRY_##advice}
#define BACKOFFS "backoff:1000 backoff:2000 backoff:4000 backoff:8000"

static const struct {
    struct fault fault;
    struct situation situation;
    const char *decisions;
} cases[] = {
    {FAULT(SERVER), {.has_fallback = true}, BACKOFFS " fallback"},
    {FAULT(SERVER), {.random = 1000}, "backoff:2000 backoff:3000 backoff:5000 backoff:9000 fail"},
    {FAULT(SERVER), {.random = 1001}, BACKOFFS " fail"},
    /* A wait that is asked for is a floor, and spends no backoff until such waits grow long. */
    {ASKS(300000), {.spent.on_model.backoffs = 3}, "backoff:300000 backoff:300000 fail"},
    {ASKS(150000), {.spent.on_model.backoffs = 4, .random = 7}, "backoff:150007 backoff:150007 fail"},
    {ASKS(1), {.spent.requests = 6, .has_fallback = true}, "backoff:1 backoff:1 backoff:1 backoff:1 fallback"},
    {FAULT(SERVER), {.has_fallback = true, .is_on_probation = true}, "fallback"},
    {FAULT(EMPTY), {.follows_text = true}, "commit"},
    {FAULT(MAX_TOKENS), {.has_fallback = true}, "raise raise fallback"},
    {FAULT(OVERFLOW), {.has_fallback = true}, "compact compact compact fallback"},
    {ASKS(300001), {.has_fallback = true}, "fallback"},
    {ASKS(300001), {0}, "fail"},
    {FAULT(OVERLOADED), {.has_fallback = true}, "backoff:1000 fallback"},
    {FAULT(FILTERED), {.has_fallback = true}, "fallback"},
    {FAULT(UNKNOWN_MODEL), {.has_fallback = true}, "fallback"},
    {FAULT(QUOTA), {.has_fallback = true}, "fallback"},
    {FAULT(QUOTA), {0}, "fail"},
    {FAULT(EMPTY), {.follows_results = true}, "backoff:1000 commit"},
    {FAULT(MAX_TOKENS), {0}, "raise raise fail"},
    {FAULT(MAX_TOKENS), {.limit_is_highest = true}, "fail"},
    {PIECE(MAX_TOKENS), {0}, "continue continue continue commit"},
    {PIECE(PAUSED), {.spent.pauses = 6}, "continue continue fail"},
    {FAULT(OVERFLOW), {0}, "compact compact compact fail"},
    {FAULT(STALE_REASONING), {.spent.on_model.limit_repairs = 1}, "repair fail"},
    {FAULT(LIMIT_TOO_HIGH), {.spent.on_model.reasoning_repairs = 1}, "repair fail"},
    {FAULT(REPETITION), {0}, "backoff:1000 fail"},
    {FAULT(REPETITION), {.has_fallback = true}, "backoff:1000 fallback"},
    {{.view.kind = SETTLE_FAULT_FILTERED, .is_guardrail = true}, {.has_fallback = true}, "fail"},
    /* The header x-should-retry is obeyed. */
    {ADVISED(SERVER, FORBIDDEN), {0}, "fail"},
    {ADVISED(RATE_LIMIT, FORBIDDEN), {.has_fallback = true}, "fallback"},
    {ADVISED(OVERFLOW, FORBIDDEN), {.spent.on_model.compactions = 2}, "compact fail"},
    {ADVISED(AUTH, ASKED), {.has_fallback = true}, BACKOFFS " fail"},
    {ADVISED(OVERLOADED, ASKED), {.has_fallback = true}, "backoff:1000 fallback"},
    /* The cap holds over every path. */
    {FAULT(SERVER), {.spent.requests = 14}, "backoff:1000 fail"},
    {FAULT(QUOTA), {.spent.requests = 15, .has_fallback = true}, "fail"},
    {PIECE(MAX_TOKENS), {.spent.requests = 15}, "commit"},
    /* Nothing repeats the effects of a server's MCP call. */
    {{.view = {.kind = SETTLE_FAULT_CUT, .had_effects = true}}, {.has_fallback = true}, "fail"},
    {{.view = {.kind = SETTLE_FAULT_PAUSED, .had_effects = true}, .has_piece = true},
     {.spent.pauses = 7}, "continue fail"},
    {FAULT(QUOTA), {.has_fallback = true, .pieces_had_effects = true}, "fail"},
};
/* clang-format on */

Test(recovery, follows_the_table)
{
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_str(str_of(decisions(cases[i].fault, cases[i].situation)), cases[i].decisions);
}

Test(recovery, backs_off_from_each_passing_fault)
{
    static const settle_fault_kind kinds[] = {
        SETTLE_FAULT_RATE_LIMIT, SETTLE_FAULT_OVERLOADED,  SETTLE_FAULT_TIMEOUT,
        SETTLE_FAULT_STALL,      SETTLE_FAULT_CONNECT,     SETTLE_FAULT_RESET,
        SETTLE_FAULT_CUT,        SETTLE_FAULT_MALFORMED,   SETTLE_FAULT_UNKNOWN_STOP,
        SETTLE_FAULT_EMPTY,      SETTLE_FAULT_INVALID_CALL};

    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        assert_str(str_of(decisions(fault_of(kinds[i], ""), (struct situation){0})),
                   BACKOFFS " fail");
}

Test(recovery, fails_at_once_on_the_rest_even_with_a_fallback)
{
    for (settle_fault_kind kind = SETTLE_FAULT_AUTH; kind <= SETTLE_FAULT_NO_MEMORY; kind++)
        assert_str(str_of(decisions(fault_of(kind, ""), (struct situation){.has_fallback = true})),
                   "fail");
}

Test(recovery, takes_the_callers_budgets)
{
    struct options options = default_options;

    cr_assert(options_set(&options, SETTLE_OPTION_BACKOFFS, 2));
    cr_assert(options_set(&options, SETTLE_OPTION_BACKOFF_BASE_MS, 10));
    cr_assert_not(options_set(&options, SETTLE_OPTION_REQUESTS, 0));
    assert_str(
        str_of(decisions(fault_of(SETTLE_FAULT_CUT, ""), (struct situation){.options = &options})),
        "backoff:10 backoff:20 fail");
}

Test(recovery, gives_the_next_model_its_own_backoffs)
{
    struct spent spent = {.on_model.backoffs = 4, .raises = 1};
    struct fault overload = fault_of(SETTLE_FAULT_OVERLOADED, "");

    recovery_spend(&spent, &default_options, &overload, SETTLE_DECISION_FALLBACK, false);
    cr_assert(spent.on_model.backoffs == 0 && !spent.on_model.was_overloaded && spent.raises == 1);
}

Test(recovery, lets_a_hook_choose_only_what_fits)
{
    struct situation situation = {.options = &default_options};
    struct fault auth = fault_of(SETTLE_FAULT_AUTH, "");

    for (settle_decision_kind kind = 0; settle_decision_kind_name(kind); kind++)
        cr_expect_eq(recovery_fits(&auth, &situation, kind),
                     kind == SETTLE_DECISION_BACKOFF || kind == SETTLE_DECISION_FAIL);
}
