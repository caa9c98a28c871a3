/* The history and the conversation that the flags name. */
#ifndef SHELL_STORE_H
#define SHELL_STORE_H

#include "shell/flags.h"

extern const struct flag_group history_flags;

/* The row for a command that works on no one conversation. */
#define HISTORY_FLAG                                                              \
    {                                                                             \
        "history", "FILE", FLAG_TEXT, 0, "an SQLite file, or a postgresql:// URL" \
    }

/* For settle_history_messages_between(), which counts from the end with negative numbers. */
enum { LAST_TURN = -1 };

struct store {
    settle_history *history;
    const char *conversation;
};

/* Without --history it is in memory. After a failure, which is reported, it is closed. */
bool store_open(struct store *store, const struct arguments *arguments, settle_history_mode mode);

/* As store_open(), for a command that means nothing without a history that is already there. */
bool store_open_existing(struct store *store, const struct arguments *arguments);

void store_close(struct store *store);

/* Whether a call on the history succeeded; if not, that is reported. */
bool store_check(const struct store *store, settle_status status);

/* Checks the last call of a command, and closes the store. */
enum exit_code store_finish(struct store *store, settle_status status);

#endif
