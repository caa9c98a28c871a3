/* Reaching a PostgreSQL store, and understanding its errors. */
#ifndef HISTORY_POSTGRES_CONNECT_H
#define HISTORY_POSTGRES_CONNECT_H

#include "history/schema.h"
#include "history/store.h"

#include <libpq-fe.h>

#define POSTGRES_TABLES SCHEMA_TABLES("BIGINT", "BYTEA", "TEXT COLLATE \"C\"", "")

/*
 * Text cannot hold a NUL, so each becomes U+FFFD while the bytes are escaped. Backslashes go out of
 * the way first, so that one before "000" is not taken for a NUL.
 */
#define POSTGRES_TEXT                                               \
    "convert_from(decode(replace(replace(encode(r.text, 'escape')," \
    " E'\\\\\\\\', E'\\\\134'), E'\\\\000', E'\\\\357\\\\277\\\\275'), 'escape'), 'UTF8')"

#define POSTGRES_VIEWS                                            \
    SCHEMA_VIEWS("= ANY (ARRAY(" SCHEMA_PATH "))", POSTGRES_TEXT, \
                 "CAST(to_timestamp(journalled_us / 1000000) AT TIME ZONE 'UTC' AS DATE)")

enum postgres_purpose {
    POSTGRES_CREATE,   /* To open a store, and make its tables if there are none. */
    POSTGRES_OPEN,     /* To open one that exists. */
    POSTGRES_RECONNECT /* To go back to one that was open. */
};

/* A session with settle's settings, on a store that it reads; or NULL, with the history failed. */
PGconn *postgres_connect(settle_history *history, const char *url, enum postgres_purpose purpose);

/* Fails a history that is still sound, with `result`, or if that is NULL with the session. */
void postgres_fail(settle_history *history, PGconn *session, const PGresult *result);

#endif
