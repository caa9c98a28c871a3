#include "commands/command.h"
#include "shell/print.h"
#include "shell/store.h"

static enum exit_code
run(const struct arguments *arguments)
{
    bool has_operand = arguments->operand_count > 0;
    struct store store;

    /* It cannot be undone, so the default conversation is never assumed. */
    if (has_operand == (flag_given(arguments, "conversation") != NULL)) {
        complain("name the one conversation to delete");
        return EXIT_TROUBLE;
    }
    if (!store_open_existing(&store, arguments))
        return EXIT_TROUBLE;
    if (has_operand)
        store.conversation = arguments->operands[0];
    return store_finish(&store, settle_history_delete(store.history, store.conversation));
}

static const struct flag_group *const groups[] = {&history_flags, NULL};

const struct command delete_command = {
    .name = "delete",
    .synopsis = "--history FILE [--conversation] NAME",
    .summary = "Delete a conversation and its journal.",
    .groups = groups,
    .most_operands = 1,
    .run = run,
};
