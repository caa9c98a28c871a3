#include "history/sqlite_error.h"

#include "os/file.h"

#include <errno.h>

bool
sqlite_fail(settle_history *history, const char *path, settle_status status, const char *cause)
{
    history_fail(history, status, "%s: %s", path ? path : "the history", cause);
    return false;
}

bool
sqlite_fail_errno(settle_history *history, const char *path, settle_status status)
{
    if (errno == ENOMEM)
        status = SETTLE_ERR_NOMEM;
    return sqlite_fail(history, path, status, strerror(errno));
}

bool
sqlite_check(settle_history *history, const char *path, sqlite3 *db, int code)
{
    switch (code == SQLITE_IOERR_NOMEM ? SQLITE_NOMEM : code & 0xff) {
    case SQLITE_OK:
    case SQLITE_ROW:
    case SQLITE_DONE:
        return true;
    case SQLITE_BUSY:
    case SQLITE_PROTOCOL:
        return sqlite_fail(history, path, SETTLE_ERR_BUSY, "it is locked by another writer");
    case SQLITE_NOMEM:
        return sqlite_fail(history, path, SETTLE_ERR_NOMEM, "out of memory");
    case SQLITE_READONLY:
        return sqlite_fail(history, path, SETTLE_ERR_STORE, "it is read-only");
    case SQLITE_FULL:
        return sqlite_fail(history, path, SETTLE_ERR_STORE, "the disk is full");
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
        return sqlite_fail(history, path, SETTLE_ERR_STORE, "it is damaged or truncated");
    case SQLITE_CANTOPEN:
        errno = file_errno_of(sqlite3_system_errno(db));
        if (errno != 0)
            return sqlite_fail_errno(history, path, SETTLE_ERR_STORE);
        break;
    case SQLITE_ERROR:
        return sqlite_fail(history, path, SETTLE_ERR_STORE, sqlite3_errmsg(db));
    default:
        break;
    }
    return sqlite_fail(history, path, SETTLE_ERR_STORE, sqlite3_errstr(code));
}
