#include "commands/command.h"
#include "shell/store.h"

static enum exit_code
run(const struct arguments *arguments)
{
    int64_t turns = flag_number(arguments, "turns", SETTLE_ALL_TURNS);
    struct store store;
    settle_status status;

    if (!store_open_existing(&store, arguments))
        return EXIT_TROUBLE;
    status = settle_history_fork(store.history, store.conversation, turns, arguments->operands[0]);
    return store_finish(&store, status);
}

static const struct flag flags[] = {
    {"turns", "N", FLAG_COUNT, 0, "share only the first N turns (all)"},
};
static const struct flag_group own_flags = FLAG_GROUP("Options", flags);
static const struct flag_group *const groups[] = {&own_flags, &history_flags, NULL};

const struct command fork_command = {
    .name = "fork",
    .synopsis = "--history FILE [OPTION]... NEW_NAME",
    .summary = "Start a conversation from the first turns of another.",
    .groups = groups,
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
