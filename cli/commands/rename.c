#include "commands/command.h"
#include "shell/store.h"

static enum exit_code
run(const struct arguments *arguments)
{
    const char *name = arguments->operands[0];
    struct store store;

    if (!store_open_existing(&store, arguments))
        return EXIT_TROUBLE;
    return store_finish(&store, settle_history_rename(store.history, store.conversation, name));
}

static const struct flag_group *const groups[] = {&history_flags, NULL};

const struct command rename_command = {
    .name = "rename",
    .synopsis = "--history FILE [OPTION]... NEW_NAME",
    .summary = "Give a conversation another name.",
    .groups = groups,
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
