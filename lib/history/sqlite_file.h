/* What is settled about a history's file before SQLite may touch it. */
#ifndef HISTORY_SQLITE_FILE_H
#define HISTORY_SQLITE_FILE_H

#include "history/history.h"

#include <sqlite3.h>

#define APPLICATION_ID 0x5345544c /* "SETL" */

enum sqlite_file_state {
    SQLITE_FILE_PLAIN,  /* it is empty, or not in WAL mode yet */
    SQLITE_FILE_LOGGED, /* it is in WAL mode */
    /*
     * We cannot write it and nobody has it open. SQLite reads it with no locks and no files beside
     * it, so it has to be opened afresh for each transaction.
     */
    SQLITE_FILE_FROZEN
};

/*
 * Makes the file if need be and the mode allows. It gives a path that outlasts a chdir(), for the
 * caller to free; or NULL, with the history failed.
 */
char *sqlite_file_find(settle_history *history, const char *location, settle_history_mode mode);

/* Opens the file, and fails the history unless it is empty or ours. The caller closes `*db`. */
enum sqlite_file_state sqlite_file_open(settle_history *history, const char *path, sqlite3 **db);

/* Fails the history unless these marks are those of a store that this version reads. */
bool sqlite_file_check_marks(settle_history *history, const char *path, int64_t application_id,
                             int64_t version);

#endif
