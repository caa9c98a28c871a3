#include "commands/command.h"
#include "shell/print.h"
#include "turn/limits.h"
#include "turn/metadata.h"
#include "turn/models.h"
#include "turn/plan.h"
#include "turn/results.h"
#include "turn/runner.h"
#include "turn/settings.h"

/* An agent that hands in results may well have left its own standard input open. */
static const char *
prompt_operand(const struct arguments *arguments, bool has_results)
{
    if (arguments->operand_count > 0)
        return arguments->operands[0];
    return has_results || is_terminal(stdin) ? NULL : "-";
}

/* Results are stored last, so that a mistake in any flag or file changes nothing. */
static enum exit_code
run(const struct arguments *arguments)
{
    bool has_results = flag_first(arguments, &result_flags) != NULL;
    struct plan plan = {0};
    struct results results = {0};
    struct runner runner = {0};
    enum exit_code code = EXIT_TROUBLE;

    if (plan_configure(&plan, arguments, WITH_KEYS_FROM_ENVIRONMENT) &&
        results_add_flags(&results, arguments) && runner_prepare(&runner, arguments) &&
        plan_open(&plan, arguments,
                  has_results ? SETTLE_HISTORY_EXISTING : SETTLE_HISTORY_CREATE) &&
        plan_add_prompt(&plan, arguments, prompt_operand(arguments, has_results)) &&
        plan_add_metadata(&plan, arguments) &&
        (!has_results || plan_check_settings(&plan, arguments)) &&
        results_store(&results, &plan.store))
        code = runner_run(&runner, plan.turn, TO_ANSWER);
    runner_release(&runner);
    results_release(&results);
    plan_release(&plan);
    return code;
}

static const struct flag flags[] = {
    {"keep-interrupted", "", FLAG_SWITCH, 0, "Ctrl-C commits the prompt and the text so far"},
};
static const struct flag_group own_flags = FLAG_GROUP("Options", flags);
static const struct flag_group *const groups[] = {
    &own_flags,      &runner_flags,
    &history_flags,  &model_flags,
    &prompt_flags,   &request_flags,
    &answer_flags,   &result_flags,
    &metadata_flags, &fallback_flags,
    &recovery_flags, &limit_flags,
    &wording_flags,  NULL,
};

const struct command send_command = {
    .name = "send",
    .synopsis = "--model NAME [OPTION]... [PROMPT]",
    .summary = "Run a turn: ask a model, recover from faults, and commit its answer.",
    .details = "The prompt is the argument, or standard input if that is - or left out.\n"
               "The key is SETTLE_API_KEY, or the provider's own ANTHROPIC_API_KEY,\n"
               "OPENAI_API_KEY, GOOGLE_API_KEY or GEMINI_API_KEY.",
    .groups = groups,
    .most_operands = 1,
    .run = run,
};
