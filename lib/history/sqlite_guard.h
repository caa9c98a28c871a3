/*
 * Keeps reported commits safe from the host's own process.
 *
 * SQLite's locks are POSIX locks. A process loses those when it closes any descriptor of the file,
 * and a forked child never has them. The next connection to close would then delete a log that is
 * in use, and two writers could write at once. So a guard doubles them with locks that stay.
 *
 * Invariants:
 * 1. From before the log is opened until the connection closes, nobody else can delete the log.
 * 2. From the first read on, nobody else can reset the log's index, the file named -shm.
 * 3. Only one guard at a time is between guard_begin_write() and guard_end_write().
 * 4. A write begins only if the three files still have their names.
 * 5. The locks of 1 and 2 are never unlocked but only closed, as a forked child may share them.
 *
 * The calls that give false or NULL have failed the history.
 */
#ifndef HISTORY_SQLITE_GUARD_H
#define HISTORY_SQLITE_GUARD_H

#include "history/history.h"

#include <sqlite3.h>

struct guard;

/* Starts to guard a connection that can write, to a database that is in WAL mode. */
struct guard *guard_new(settle_history *history, sqlite3 *db);

/* Guards the log and its index too. It follows the connection's first read, which opens them. */
bool guard_log(struct guard *guard);

/* From now on, failures go to this handle. */
void guard_serve(struct guard *guard, settle_history *history);

bool guard_begin_write(struct guard *guard);

/* Does nothing unless a write has begun. */
void guard_end_write(struct guard *guard);

/* Closes the connection, and frees the guard. The last to close moves the log into the database. */
void guard_close(struct guard *guard);

#endif
