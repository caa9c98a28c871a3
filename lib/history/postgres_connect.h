/* Reaching a PostgreSQL store, and understanding its errors. */
#ifndef HISTORY_POSTGRES_CONNECT_H
#define HISTORY_POSTGRES_CONNECT_H

#include "history/store.h"

#include <libpq-fe.h>

/* A session with settle's settings, on tables of this version; or NULL, with the history failed. */
PGconn *postgres_connect(settle_history *history);

/* Fails the history, unless it has failed already, with `result`, or if that is NULL the session.
 */
void postgres_fail(settle_history *history, PGconn *session, const PGresult *result);

#endif
