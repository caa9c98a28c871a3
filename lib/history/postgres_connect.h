/* Reaching a PostgreSQL store, and understanding its errors. */
#ifndef HISTORY_POSTGRES_CONNECT_H
#define HISTORY_POSTGRES_CONNECT_H

#include "history/store.h"

#include <libpq-fe.h>

enum postgres_purpose {
    POSTGRES_CREATE,   /* To open a store, and make its tables if there are none. */
    POSTGRES_OPEN,     /* To open one that exists. */
    POSTGRES_RECONNECT /* To go back to one that was open. */
};

/* A session with settle's settings, on tables of this version; or NULL, with the history failed. */
PGconn *postgres_connect(settle_history *history, const char *url, enum postgres_purpose purpose);

/* Fails a history that is still sound, with `result`, or if that is NULL with the session. */
void postgres_fail(settle_history *history, PGconn *session, const PGresult *result);

#endif
