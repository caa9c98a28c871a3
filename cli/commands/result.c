#include "commands/command.h"
#include "shell/print.h"
#include "turn/results.h"

static bool
read_results(struct results *results, const struct arguments *arguments)
{
    for (size_t i = 0; i < arguments->operand_count; i++)
        if (!results_add(results, RESULT_TEXT, arguments->operands[i]))
            return false;
    if (!results_add_flags(results, arguments))
        return false;
    return results->first || complain("give at least one result, as ID=TEXT");
}

static enum exit_code
run(const struct arguments *arguments)
{
    struct results results = {0};
    struct store store = {0};
    bool is_done = read_results(&results, arguments) && store_open_existing(&store, arguments) &&
                   results_store(&results, &store);

    store_close(&store);
    results_release(&results);
    return is_done ? EXIT_DONE : EXIT_TROUBLE;
}

static const struct flag_group *const groups[] = {&history_flags, &result_flags, NULL};

const struct command result_command = {
    .name = "result",
    .synopsis = "--history FILE [OPTION]... [ID=TEXT]...",
    .summary = "Store the results of tool calls, and send nothing.",
    .groups = groups,
    .most_operands = ANY_NUMBER,
    .run = run,
};
