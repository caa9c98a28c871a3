/* Failing a history for the sake of its file. Each call gives false if it did so. */
#ifndef HISTORY_SQLITE_ERROR_H
#define HISTORY_SQLITE_ERROR_H

#include "history/history.h"

#include <sqlite3.h>

/* `path` is NULL for a store in memory. */
bool sqlite_fail(settle_history *history, const char *path, settle_status status,
                 const char *cause);

/* Gives `errno` as the cause, and `status` unless `errno` says that memory ran out. */
bool sqlite_fail_errno(settle_history *history, const char *path, settle_status status);

/* Says what SQLite's result `code` means for a user, unless it is a success. */
bool sqlite_check(settle_history *history, const char *path, sqlite3 *db, int code);

#endif
