#include "commands/command.h"
#include "report/describe.h"
#include "shell/print.h"
#include "shell/store.h"

enum { KEPT_TURNS = 3 };

static void
print_loss(const settle_loss *loss, void *count)
{
    ++*(size_t *)count;
    describe_loss(stdout, loss);
}

static enum exit_code
run(const struct arguments *arguments)
{
    unsigned what = (flag_given(arguments, "results") ? SETTLE_CLEAR_RESULTS : 0U) |
                    (flag_given(arguments, "media") ? SETTLE_CLEAR_MEDIA : 0U);
    size_t losses = 0;
    struct store store;
    enum exit_code code;

    if (!store_open_existing(&store, arguments))
        return EXIT_TROUBLE;
    code =
        store_finish(&store, settle_history_clear(store.history, store.conversation, what,
                                                  flag_number(arguments, "keep-turns", KEPT_TURNS),
                                                  print_loss, &losses));
    if (code == EXIT_DONE && losses == 0)
        puts("there is nothing to clear");
    return code;
}

static const struct flag flags[] = {
    {"results", "", FLAG_SWITCH, 0, "clear the contents of tool results"},
    {"media", "", FLAG_SWITCH, 0, "clear images and documents"},
    {"keep-turns", "N", FLAG_COUNT, 0, "leave the last N turns whole (3)"},
};
static const struct flag_group own_flags = FLAG_GROUP("Options", flags);
static const struct flag_group *const groups[] = {&own_flags, &history_flags, NULL};

const struct command clear_command = {
    .name = "clear",
    .synopsis = "--history FILE [--results] [--media] [OPTION]...",
    .summary = "Leave old results or media out of a conversation's requests.",
    .groups = groups,
    .run = run,
};
