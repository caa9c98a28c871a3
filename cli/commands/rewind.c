#include "commands/command.h"
#include "report/describe.h"
#include "shell/print.h"
#include "shell/store.h"

#include <inttypes.h>

static void
note_dropped(const settle_message *message, void *user)
{
    FILE *out = user;
    settle_str text = settle_message_text(message);

    fputs("dropped ", out);
    describe_place(out, message);
    if (text.size > 0) {
        fputc(' ', out);
        describe_excerpt(out, text);
    }
    fputc('\n', out);
}

/* A rewind is the way past a damaged turn, so it goes ahead even if that turn cannot be read. */
static void
describe_rewind(FILE *out, const struct store *store, int64_t turns)
{
    if (settle_history_messages_between(store->history, store->conversation, turns + 1, LAST_TURN,
                                        note_dropped, out) != SETTLE_OK) {
        print_format(out, "dropped what could not be read: %s",
                     settle_history_error(store->history));
        fputc('\n', out);
    }
    print_format(out, "%s has %" PRId64 " %s", store->conversation, turns,
                 turns == 1 ? "turn" : "turns");
    fputc('\n', out);
}

static enum exit_code
run(const struct arguments *arguments)
{
    int64_t turns = flag_number(arguments, "turns", 0);
    struct store store;
    struct text report;
    enum exit_code code;

    if (!flag_require(arguments, "turns") || !store_open_existing(&store, arguments))
        return EXIT_TROUBLE;
    describe_rewind(text_open(&report), &store, turns);
    code = store_finish(&store, settle_history_rewind(store.history, store.conversation, turns));
    if (code == EXIT_DONE)
        text_print(&report);
    text_close(&report);
    return code;
}

static const struct flag flags[] = {
    {"turns", "N", FLAG_COUNT, 0, "keep the first N turns, and drop the rest"},
};
static const struct flag_group own_flags = FLAG_GROUP("Options", flags);
static const struct flag_group *const groups[] = {&own_flags, &history_flags, NULL};

const struct command rewind_command = {
    .name = "rewind",
    .synopsis = "--history FILE --turns N [OPTION]...",
    .summary = "Cut a conversation back to its first turns.",
    .groups = groups,
    .run = run,
};
