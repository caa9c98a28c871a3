#include "commands/command.h"
#include "turn/limits.h"
#include "turn/models.h"
#include "turn/plan.h"
#include "turn/runner.h"
#include "turn/settings.h"

static enum exit_code
run(const struct arguments *arguments)
{
    struct plan plan = {0};
    struct runner runner = {0};
    enum exit_code code = EXIT_TROUBLE;

    if (flag_require(arguments, "history") &&
        plan_configure(&plan, arguments, WITH_KEYS_FROM_ENVIRONMENT) &&
        runner_prepare(&runner, arguments) &&
        plan_open(&plan, arguments, SETTLE_HISTORY_EXISTING)) {
        must_succeed(settle_turn_compact(plan.turn));
        code = runner_run(&runner, plan.turn, TO_SUMMARISE);
    }
    runner_release(&runner);
    plan_release(&plan);
    return code;
}

static const struct flag_group *const groups[] = {
    &runner_flags,   &history_flags, &model_flags,   &request_flags, &fallback_flags,
    &recovery_flags, &limit_flags,   &wording_flags, NULL,
};

const struct command compact_command = {
    .name = "compact",
    .synopsis = "--history FILE --model NAME [OPTION]...",
    .summary = "Have a model summarise a conversation, to shorten its requests.",
    .groups = groups,
    .run = run,
};
