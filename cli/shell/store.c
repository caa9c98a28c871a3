#include "shell/store.h"

#include "shell/print.h"

enum { DEFAULT_TIMEOUT_MS = 30 * 1000 };

static const struct flag flags[] = {
    HISTORY_FLAG,
    {"conversation", "NAME", FLAG_TEXT, 0, "the conversation in it (main)"},
    {"history-timeout", "SECONDS", FLAG_SECONDS, 0, "the wait if it is busy or out of reach (30)"},
};

const struct flag_group history_flags = FLAG_GROUP("History options", flags);

bool
store_open(struct store *store, const struct arguments *arguments, settle_history_mode mode)
{
    const char *location = flag_text(arguments, "history", NULL);
    settle_status status = settle_history_open_within(
        &store->history, location, location ? mode : SETTLE_HISTORY_CREATE,
        flag_number(arguments, "history-timeout", DEFAULT_TIMEOUT_MS));

    store->conversation = flag_text(arguments, "conversation", "main");
    if (!store_check(store, status)) {
        store_close(store);
        return false;
    }
    return true;
}

bool
store_open_existing(struct store *store, const struct arguments *arguments)
{
    return flag_require(arguments, "history") &&
           store_open(store, arguments, SETTLE_HISTORY_EXISTING);
}

void
store_close(struct store *store)
{
    settle_history_close(store->history);
    store->history = NULL;
}

/* Only the library's own words are shown: the location may hold a password. */
bool
store_check(const struct store *store, settle_status status)
{
    return status == SETTLE_OK || complain("%s", settle_history_error(store->history));
}

enum exit_code
store_finish(struct store *store, settle_status status)
{
    bool is_done = store_check(store, status);

    store_close(store);
    return is_done ? EXIT_DONE : EXIT_TROUBLE;
}
