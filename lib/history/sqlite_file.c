/*
 * Closing any descriptor of a file drops all of this process's POSIX locks on it, those of other
 * handles included. So nothing here opens the file except through SQLite, which allows for that.
 */
#include "history/sqlite_file.h"

#include "base/bytes.h"
#include "history/backend.h"
#include "history/sqlite_error.h"
#include "os/file.h"

#include <errno.h>

/* From "Database File Format", section 1.3. */
#define MAGIC "SQLite format 3"
enum {
    PAGE_SIZE_AT = 16,
    READ_VERSION_AT = 19,
    PAGE_COUNT_AT = 28,
    USER_VERSION_AT = 60,
    APPLICATION_ID_AT = 68,
    HEADER_SIZE = 100
};

enum { WAL_VERSION = 2 };

bool
sqlite_file_check_marks(settle_history *history, const char *path, int64_t application_id,
                        int64_t version)
{
    if (application_id != APPLICATION_ID || version < 1)
        return sqlite_fail(history, path, SETTLE_ERR_STORE,
                           "it is another program's database, not a settle history");
    return store_accept_format(history, path, version);
}

static bool
ensure_file(settle_history *history, const char *location, bool may_create)
{
    struct file_facts file;
    bool exists = file_describe(location, &file);

    if (!exists && may_create && (file_create_private(location) || errno == EEXIST))
        exists = file_describe(location, &file);
    if (!exists)
        return sqlite_fail_errno(history, location,
                                 errno == ENOENT && !may_create ? SETTLE_ERR_NOT_FOUND
                                                                : SETTLE_ERR_STORE);
    return file.is_regular ||
           sqlite_fail(history, location, SETTLE_ERR_STORE, "it is not a regular file");
}

char *
sqlite_file_find(settle_history *history, const char *location, settle_history_mode mode)
{
    char *path = NULL;

    if (location[0] == '\0')
        history_fail(history, SETTLE_ERR_USAGE, "the name of the history's file is empty");
    else if (ensure_file(history, location, mode == SETTLE_HISTORY_CREATE) &&
             !(path = file_resolve(location)))
        sqlite_fail_errno(history, location, SETTLE_ERR_STORE);
    return path;
}

static bool
open_uri(settle_history *history, const char *path, sqlite3 **db, const char *parameters)
{
    struct buf uri = {0};
    int code;

    buf_add(&uri, STR("file:"));
    for (const char *at = path; *at; at++) {
        if (strchr("%?#", *at))
            buf_printf(&uri, "%%%02x", *at);
        else
            buf_add_char(&uri, *at);
    }
    buf_add_text(&uri, parameters);
    code = uri.failed ? SQLITE_NOMEM
                      : sqlite3_open_v2(buf_text(&uri), db,
                                        SQLITE_OPEN_READWRITE | SQLITE_OPEN_URI |
                                            SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_PRIVATECACHE,
                                        NULL);
    buf_fini(&uri);
    return sqlite_check(history, path, *db, code);
}

static int64_t
field_of(const unsigned char *header, size_t at, size_t size)
{
    return (int64_t)read_big_endian(header + at, size);
}

/* -1 if there is no such file. SQLite's own answer takes a file of one byte for an empty one. */
static int64_t
size_of(const char *path)
{
    struct file_facts file;

    return file_describe(path, &file) ? file.size : -1;
}

static int64_t
promised_size(const unsigned char *header)
{
    int64_t page_size = field_of(header, PAGE_SIZE_AT, 2);

    return (page_size == 1 ? 65536 : page_size) * field_of(header, PAGE_COUNT_AT, 4);
}

/* Pages that are still in a log may be missing from the file. SQLite then judges its size. */
static bool
has_log(const char *name)
{
    return size_of(sqlite3_filename_wal(name)) > 0 || size_of(sqlite3_filename_journal(name)) > 0;
}

static bool
check_header(settle_history *history, sqlite3 *db, const unsigned char *header)
{
    const char *name = sqlite3_db_filename(db, "main");
    int64_t size = size_of(name);

    if (size < 0)
        return sqlite_fail_errno(history, name, SETTLE_ERR_STORE);
    if (size == 0) {
        if (sqlite3_db_readonly(db, "main"))
            return sqlite_fail(history, name, SETTLE_ERR_STORE, "it is empty and read-only");
        return file_make_private(name) || sqlite_fail_errno(history, name, SETTLE_ERR_STORE);
    }
    if (memcmp(header, MAGIC, MIN(sizeof MAGIC, (size_t)size)) != 0)
        return sqlite_fail(history, name, SETTLE_ERR_STORE,
                           "it is not a settle history, nor any SQLite file");
    if (size >= HEADER_SIZE &&
        !sqlite_file_check_marks(history, name, field_of(header, APPLICATION_ID_AT, 4),
                                 field_of(header, USER_VERSION_AT, 4)))
        return false;
    if (size < HEADER_SIZE || (size < promised_size(header) && !has_log(name)))
        return sqlite_fail(history, name, SETTLE_ERR_STORE, "it is truncated");
    return true;
}

/* SQLite rewrites a WAL file that it only reads and closes, so look at the bytes first. */
static bool
inspect(settle_history *history, const char *path, sqlite3 *db, unsigned char *header)
{
    sqlite3_file *file = NULL;
    int code = sqlite3_file_control(db, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&file);
    bool is_ours;

    /* The lock keeps out a process that is making the store. */
    if (!sqlite_check(history, path, db, code) ||
        !sqlite_check(history, path, db, file->pMethods->xLock(file, SQLITE_LOCK_SHARED)))
        return false;
    code = file->pMethods->xRead(file, header, HEADER_SIZE, 0);
    is_ours = (code == SQLITE_IOERR_SHORT_READ || sqlite_check(history, path, db, code)) &&
              check_header(history, db, header);
    file->pMethods->xUnlock(file, SQLITE_LOCK_NONE);
    return is_ours;
}

enum sqlite_file_state
sqlite_file_open(settle_history *history, const char *path, sqlite3 **db)
{
    unsigned char header[HEADER_SIZE];

    if (!open_uri(history, path, db, "") || !inspect(history, path, *db, header))
        return SQLITE_FILE_PLAIN;
    /* Even a reader makes a log, which would fail, or stay behind read-only and stop writers. */
    if ((sqlite3_db_readonly(*db, "main") || !file_may_create_beside(path)) &&
        size_of(sqlite3_filename_wal(sqlite3_db_filename(*db, "main"))) < 0) {
        sqlite3_close(*db);
        *db = NULL;
        open_uri(history, path, db, "?mode=ro&immutable=1");
        return SQLITE_FILE_FROZEN;
    }
    /* A journal means that the switch to WAL mode was cut short, and will be undone. */
    if (header[READ_VERSION_AT] == WAL_VERSION &&
        size_of(sqlite3_filename_journal(sqlite3_db_filename(*db, "main"))) <= 0)
        return SQLITE_FILE_LOGGED;
    return SQLITE_FILE_PLAIN;
}
