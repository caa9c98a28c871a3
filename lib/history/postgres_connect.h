/* Reaching a PostgreSQL store. */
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

/* A lock is worth waiting for as long as a few commits take; after that the caller decides. */
#define POSTGRES_LOCK_TIMEOUT "'250ms'"

/*
 * A non-blocking session on a store that settle reads; or NULL, with the history failed.
 * `is_pooled` is set if its transactions may each run in another of the server's sessions.
 */
PGconn *postgres_connect(settle_history *history, const char *url, enum postgres_purpose purpose,
                         bool *is_pooled);

#endif
