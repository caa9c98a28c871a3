/*
 * Closing any descriptor of a file drops all of this process's POSIX locks on it, those of other
 * handles included. So nothing here opens the file except through SQLite, which allows for that.
 */
#include "history/sqlite_file.h"

#include "history/schema.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* From "Database File Format", section 1.3. */
#define MAGIC "SQLite format 3"
enum {
    PAGE_SIZE_AT = 16,
    PAGE_COUNT_AT = 28,
    USER_VERSION_AT = 60,
    APPLICATION_ID_AT = 68,
    HEADER_SIZE = 100
};

enum { PRIVATE = S_IRUSR | S_IWUSR };

static bool
refuse(settle_history *history, settle_status status, const char *cause)
{
    history_fail(history, status, "%s: %s", history->location ? history->location : "the history",
                 cause);
    return false;
}

static bool
refuse_errno(settle_history *history, settle_status status)
{
    char text[128];

    return refuse(history, errno == ENOMEM ? SETTLE_ERR_NOMEM : status,
                  strerror_r(errno, text, sizeof text));
}

bool
sqlite_check(settle_history *history, sqlite3 *db, int code)
{
    switch (code == SQLITE_IOERR_NOMEM ? SQLITE_NOMEM : code & 0xff) {
    case SQLITE_OK:
    case SQLITE_ROW:
    case SQLITE_DONE:
        return true;
    case SQLITE_BUSY:
    case SQLITE_PROTOCOL:
        return refuse(history, SETTLE_ERR_BUSY, "it is locked by another writer");
    case SQLITE_NOMEM:
        return refuse(history, SETTLE_ERR_NOMEM, "out of memory");
    case SQLITE_READONLY:
        return refuse(history, SETTLE_ERR_STORE, "it is read-only");
    case SQLITE_FULL:
        return refuse(history, SETTLE_ERR_STORE, "the disk is full");
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
        return refuse(history, SETTLE_ERR_STORE, "it is damaged or truncated");
    case SQLITE_CANTOPEN:
        errno = sqlite3_system_errno(db);
        if (errno != 0)
            return refuse_errno(history, SETTLE_ERR_STORE);
        break;
    case SQLITE_ERROR:
        return refuse(history, SETTLE_ERR_STORE, sqlite3_errmsg(db));
    default:
        break;
    }
    return refuse(history, SETTLE_ERR_STORE, sqlite3_errstr(code));
}

bool
sqlite_check_marks(settle_history *history, int64_t application_id, int64_t version)
{
    if (application_id != APPLICATION_ID || version < 1)
        return refuse(history, SETTLE_ERR_STORE,
                      "it is another program's database, not a settle history");
    if (version > FORMAT_VERSION)
        store_refuse_version(history, history->location, version);
    return version <= FORMAT_VERSION;
}

/* Makes the file if need be, and from then on knows it by a name that outlasts a chdir(). */
static bool
find_file(settle_history *history)
{
    bool may_create = history->mode == SETTLE_HISTORY_CREATE && !history->is_open;
    struct stat file;
    char *path;

    if (history->location[0] == '\0') {
        history_fail(history, SETTLE_ERR_USAGE, "the name of the history's file is empty");
        return false;
    }
    if (may_create && stat(history->location, &file) != 0 &&
        mknod(history->location, S_IFREG | PRIVATE, 0) != 0 && errno != EEXIST)
        return refuse_errno(history, SETTLE_ERR_STORE);
    if (stat(history->location, &file) != 0)
        return refuse_errno(history, errno == ENOENT && !may_create ? SETTLE_ERR_NOT_FOUND
                                                                    : SETTLE_ERR_STORE);
    if (!S_ISREG(file.st_mode))
        return refuse(history, SETTLE_ERR_STORE, "it is not a regular file");
    path = realpath(history->location, NULL);
    if (!path)
        return refuse_errno(history, SETTLE_ERR_STORE);
    free(history->location);
    history->location = path;
    return true;
}

static bool
open_uri(settle_history *history, sqlite3 **db, const char *parameters)
{
    struct buf uri = {0};
    int code;

    buf_add(&uri, STR("file:"));
    for (const char *at = history->location; *at; at++)
        buf_printf(&uri, strchr("%?#", *at) ? "%%%02x" : "%c", *at);
    buf_add_text(&uri, parameters);
    code = uri.failed ? SQLITE_NOMEM
                      : sqlite3_open_v2(buf_text(&uri), db,
                                        SQLITE_OPEN_READWRITE | SQLITE_OPEN_URI |
                                            SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_PRIVATECACHE,
                                        NULL);
    buf_fini(&uri);
    return sqlite_check(history, *db, code);
}

static int64_t
big_endian(const unsigned char *bytes, size_t size)
{
    int64_t number = 0;

    for (size_t i = 0; i < size; i++)
        number = number << 8 | bytes[i];
    return number;
}

/* -1 if there is no such file. SQLite's own answer takes a file of one byte for an empty one. */
static int64_t
size_of(const char *path)
{
    struct stat file;

    return stat(path, &file) == 0 ? file.st_size : -1;
}

static int64_t
promised_size(const unsigned char *header)
{
    int64_t page_size = big_endian(header + PAGE_SIZE_AT, 2);

    return (page_size == 1 ? 65536 : page_size) * big_endian(header + PAGE_COUNT_AT, 4);
}

static bool
check_header(settle_history *history, sqlite3 *db, sqlite3_file *file)
{
    const char *name = sqlite3_db_filename(db, "main");
    unsigned char header[HEADER_SIZE];
    int code = file->pMethods->xRead(file, header, sizeof header, 0);
    /* Pages that are still in a log may be missing from the file. SQLite then judges its size. */
    bool has_log =
        size_of(sqlite3_filename_wal(name)) > 0 || size_of(sqlite3_filename_journal(name)) > 0;
    int64_t size = size_of(name);

    if (size < 0)
        return refuse_errno(history, SETTLE_ERR_STORE);
    if (code != SQLITE_IOERR_SHORT_READ && !sqlite_check(history, db, code))
        return false;
    if (size == 0) {
        if (sqlite3_db_readonly(db, "main"))
            return refuse(history, SETTLE_ERR_STORE, "it is empty and read-only");
        return chmod(name, PRIVATE) == 0 || refuse_errno(history, SETTLE_ERR_STORE);
    }
    if (memcmp(header, MAGIC, MIN(sizeof MAGIC, (size_t)size)) != 0)
        return refuse(history, SETTLE_ERR_STORE, "it is not a settle history, nor any SQLite file");
    if (size >= HEADER_SIZE &&
        !sqlite_check_marks(history, big_endian(header + APPLICATION_ID_AT, 4),
                            big_endian(header + USER_VERSION_AT, 4)))
        return false;
    if (size < HEADER_SIZE || (size < promised_size(header) && !has_log))
        return refuse(history, SETTLE_ERR_STORE, "it is truncated");
    return true;
}

/* SQLite rewrites a WAL file that it only reads and closes, so look at the bytes first. */
static bool
inspect(settle_history *history, sqlite3 *db)
{
    sqlite3_file *file = NULL;
    bool is_ours;

    /* The lock keeps out a process that is making the store. */
    if (!sqlite_check(history, db,
                      sqlite3_file_control(db, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&file)) ||
        !sqlite_check(history, db, file->pMethods->xLock(file, SQLITE_LOCK_SHARED)))
        return false;
    is_ours = check_header(history, db, file);
    file->pMethods->xUnlock(file, SQLITE_LOCK_NONE);
    return is_ours;
}

static bool
is_folder_writable(char *path)
{
    char *name = strrchr(path, '/') + 1, first = *name;
    bool is_writable;

    *name = '\0';
    is_writable = faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) == 0;
    *name = first;
    return is_writable;
}

void
sqlite_file_open(settle_history *history, sqlite3 **db, bool *is_frozen)
{
    if (!find_file(history) || !open_uri(history, db, "") || !inspect(history, *db))
        return;
    /* Even a reader makes a log, which would fail, or stay behind read-only and stop writers. */
    *is_frozen = (sqlite3_db_readonly(*db, "main") || !is_folder_writable(history->location)) &&
                 size_of(sqlite3_filename_wal(sqlite3_db_filename(*db, "main"))) < 0;
    if (*is_frozen) {
        sqlite3_close(*db);
        *db = NULL;
        open_uri(history, db, "?mode=ro&immutable=1");
    }
}
