#include "commands/command.h"
#include "report/json.h"
#include "shell/print.h"
#include "turn/models.h"
#include "turn/plan.h"
#include "turn/settings.h"

static bool
print_body(settle_turn *turn)
{
    struct json json = json_writer(stdout);
    char *body;
    size_t size;
    settle_status status = settle_turn_export(turn, &body, &size);

    if (status != SETTLE_OK)
        return complain("%s", settle_turn_error(turn));
    json_value(&json, NULL, (settle_str){body, size});
    putchar('\n');
    settle_free(body);
    return true;
}

static enum exit_code
run(const struct arguments *arguments)
{
    struct plan plan = {0};
    bool is_done = plan_configure(&plan, arguments, WITHOUT_KEYS) &&
                   plan_open(&plan, arguments, SETTLE_HISTORY_EXISTING) &&
                   plan_add_prompt(&plan, arguments, arguments->operands[0]) &&
                   print_body(plan.turn);

    plan_release(&plan);
    return is_done ? EXIT_DONE : EXIT_TROUBLE;
}

static const struct flag_group *const groups[] = {
    &history_flags, &model_flags, &prompt_flags, &request_flags, &answer_flags, NULL,
};

const struct command export_command = {
    .name = "export",
    .synopsis = "--model NAME [OPTION]... [PROMPT]",
    .summary = "Print the body of the request that a model would get.",
    .groups = groups,
    .most_operands = 1,
    .run = run,
};
