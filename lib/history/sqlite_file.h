/* What is settled about a history's file before SQLite may touch it. */
#ifndef HISTORY_SQLITE_FILE_H
#define HISTORY_SQLITE_FILE_H

#include "history/store.h"

#include <sqlite3.h>

#define APPLICATION_ID 0x5345544c /* "SETL" */

/*
 * Opens the history's file, making it if the mode allows, and fails the history unless the file is
 * empty or ours. The caller closes `*db` either way.
 *
 * A frozen file is one that we cannot write and that nobody has open. SQLite reads it with no locks
 * and no files beside it, so it has to be opened afresh for each transaction.
 */
void sqlite_file_open(settle_history *history, sqlite3 **db, bool *is_frozen);

/* Fails the history with what SQLite's result `code` means for a user, unless it is a success. */
bool sqlite_check(settle_history *history, sqlite3 *db, int code);

/* Fails the history unless these marks are those of a store that this version reads. */
bool sqlite_check_marks(settle_history *history, int64_t application_id, int64_t version);

#endif
