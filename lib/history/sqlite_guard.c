#include "history/sqlite_guard.h"

#include "history/sqlite_error.h"
#include "os/file.h"
#include "os/thread.h"

#include <assert.h>
#include <errno.h>
#include <stdlib.h>

/* From "Database File Format", section 1.4, and "WAL-mode File Format", section 2.1.3. */
enum { FIRST_INDEX_LOCK = 120, RECOVERY_LOCK = 2 };
static const struct file_range database_in_use = {0x40000002, 510},
                               index_in_recovery = {FIRST_INDEX_LOCK + RECOVERY_LOCK, 1},
                               index_in_use = {128, 1},
                               write_under_way = {129, 1}; /* SQLite has no use for this byte */

enum part { DATABASE, LOG, INDEX, PART_COUNT };

struct guard {
    settle_history *history;
    sqlite3 *db;
    const char *paths[PART_COUNT];
    struct file_identity identities[PART_COUNT];
    int database_descriptor;
    int index_descriptor;
    int64_t index_opener;
    enum { GUARDS_DATABASE, GUARDS_LOG, GUARDS_WRITE } state;
    char index_path[];
};

static bool
fail(const struct guard *guard, const char *cause)
{
    return sqlite_fail(guard->history, guard->paths[DATABASE], SETTLE_ERR_STORE, cause);
}

static bool
fail_errno(const struct guard *guard, enum part part)
{
    if (errno == EAGAIN)
        return sqlite_check(guard->history, guard->paths[DATABASE], guard->db, SQLITE_BUSY);
    return sqlite_fail_errno(guard->history, guard->paths[part], SETTLE_ERR_STORE);
}

static bool
identify(struct guard *guard, enum part part)
{
    return file_identify(guard->paths[part], &guard->identities[part]) || fail_errno(guard, part);
}

/* Marks the database or the index as in use. It gives a descriptor, or FILE_NOT_OPEN. */
static int
hold(const struct guard *guard, enum part part)
{
    bool is_index = part == INDEX;
    int descriptor =
        file_open_for_locks(guard->paths[part], is_index ? FILE_EXCLUSIVE : FILE_SHARED);

    if (descriptor == FILE_NOT_OPEN ||
        !file_set_lock(descriptor, is_index ? index_in_use : database_in_use, FILE_SHARED)) {
        fail_errno(guard, part);
        file_close(&descriptor);
    }
    return descriptor;
}

static sqlite3_file *
file_of(const struct guard *guard)
{
    sqlite3_file *file = NULL;

    sqlite3_file_control(guard->db, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&file);
    return file;
}

struct guard *
guard_new(settle_history *history, sqlite3 *db)
{
    const char *path = sqlite3_db_filename(db, "main");
    struct guard *guard = malloc(sizeof *guard + strlen(path) + sizeof "-shm");

    if (!guard) {
        sqlite_check(history, path, db, SQLITE_NOMEM);
        return NULL;
    }
    *guard = (struct guard){
        .history = history,
        .db = db,
        .paths = {path, sqlite3_filename_wal(path), guard->index_path},
        .index_descriptor = FILE_NOT_OPEN,
    };
    (void)sprintf(guard->index_path, "%s-shm", path);
    if (identify(guard, DATABASE) &&
        (guard->database_descriptor = hold(guard, DATABASE)) != FILE_NOT_OPEN)
        return guard;
    free(guard);
    return NULL;
}

void
guard_serve(struct guard *guard, settle_history *history)
{
    guard->history = history;
}

static bool
fail_stale_index(const struct guard *guard)
{
    return fail(guard, "another SQLite connection in this process has lost its locks on it, and "
                       "must be closed first");
}

/*
 * All connections of one SQLite share one opening of the index. If one of the host's has lost its
 * locks, that may be a file which has since been deleted. A lock on the true index tells them
 * apart.
 */
static bool
check_index_is_shared(const struct guard *guard)
{
    sqlite3_file *file = file_of(guard);
    int code;

    if (!file_set_lock(guard->index_descriptor, index_in_recovery, FILE_EXCLUSIVE))
        return fail_errno(guard, INDEX);
    code = file->pMethods->xShmLock(file, RECOVERY_LOCK, 1, SQLITE_SHM_LOCK | SQLITE_SHM_SHARED);
    file_set_lock(guard->index_descriptor, index_in_recovery, FILE_UNLOCKED);
    if (code != SQLITE_OK)
        return true;
    file->pMethods->xShmLock(file, RECOVERY_LOCK, 1, SQLITE_SHM_UNLOCK | SQLITE_SHM_SHARED);
    return fail_stale_index(guard);
}

/* A child that went on with its parent's descriptor would share the parent's write lock. */
static bool
hold_index_for_this_process(struct guard *guard)
{
    int64_t process = thread_process_id();
    int descriptor;

    if (guard->index_opener == process)
        return true;
    descriptor = hold(guard, INDEX);
    if (descriptor == FILE_NOT_OPEN)
        return false;
    file_close(&guard->index_descriptor);
    guard->index_descriptor = descriptor;
    guard->index_opener = process;
    return true;
}

bool
guard_log(struct guard *guard)
{
    assert(guard->state == GUARDS_DATABASE);
    if (!file_identify(guard->paths[INDEX], &guard->identities[INDEX]))
        return errno == ENOENT ? fail_stale_index(guard) : fail_errno(guard, INDEX);
    if (!identify(guard, LOG) || !hold_index_for_this_process(guard) ||
        !check_index_is_shared(guard))
        return false;
    file_match_access(guard->paths[LOG], guard->paths[DATABASE]);
    file_match_access(guard->paths[INDEX], guard->paths[DATABASE]);
    guard->state = GUARDS_LOG;
    return true;
}

/* What has become of the files, from the best to the worst. */
enum fate { IN_PLACE, MISSING, REPLACED };

static enum fate
fate_of_files(const struct guard *guard)
{
    enum fate worst = IN_PLACE;

    for (enum part part = DATABASE; part < PART_COUNT; part++) {
        struct file_identity now;

        if (!file_identify(guard->paths[part], &now))
            worst = MISSING;
        else if (!file_is_same(now, guard->identities[part]))
            return REPLACED;
    }
    return worst;
}

bool
guard_begin_write(struct guard *guard)
{
    assert(guard->state == GUARDS_LOG);
    if (fate_of_files(guard) != IN_PLACE)
        return fail(guard, "it or its log has been deleted, moved or replaced since it was opened");
    if (!hold_index_for_this_process(guard))
        return false;
    if (!file_set_lock(guard->index_descriptor, write_under_way, FILE_EXCLUSIVE))
        return fail_errno(guard, INDEX);
    guard->state = GUARDS_WRITE;
    return true;
}

void
guard_end_write(struct guard *guard)
{
    if (guard->state != GUARDS_WRITE)
        return;
    file_set_lock(guard->index_descriptor, write_under_way, FILE_UNLOCKED);
    guard->state = GUARDS_LOG;
}

/*
 * Takes the lock that only the last connection can get. Failing that, it steps back to a shared
 * one, which gives the host's own connections the POSIX lock that they lost with our descriptor.
 */
static bool
is_last_connection(const struct guard *guard)
{
    sqlite3_file *file = file_of(guard);

    if (file->pMethods->xLock(file, SQLITE_LOCK_SHARED) != SQLITE_OK)
        return false;
    if (file->pMethods->xLock(file, SQLITE_LOCK_RESERVED) == SQLITE_OK &&
        file->pMethods->xLock(file, SQLITE_LOCK_EXCLUSIVE) == SQLITE_OK)
        return true;
    file->pMethods->xUnlock(file, SQLITE_LOCK_SHARED);
    return false;
}

void
guard_close(struct guard *guard)
{
    bool may_clear_log;

    guard_end_write(guard);
    file_close(&guard->database_descriptor);
    /* A log that is only missing is still open here, and moving it in saves its commits. */
    may_clear_log =
        is_last_connection(guard) && guard->state == GUARDS_LOG && fate_of_files(guard) != REPLACED;
    sqlite3_db_config(guard->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, !may_clear_log, NULL);
    sqlite3_close(guard->db);
    file_close(&guard->index_descriptor);
    free(guard);
}
