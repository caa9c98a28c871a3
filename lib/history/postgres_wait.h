/*
 * Waiting for a PostgreSQL server, which libpq would do for ever. The session is non-blocking.
 * What gives false has failed the history, and left the session of no further use.
 */
#ifndef HISTORY_POSTGRES_WAIT_H
#define HISTORY_POSTGRES_WAIT_H

#include "history/store.h"

#include <libpq-fe.h>

/* Sends all that libpq holds. */
bool postgres_flush(settle_history *history, PGconn *session);

/* Waits until PQgetResult() will not. */
bool postgres_await_result(settle_history *history, PGconn *session);

/* Carries on from PQconnectStartParams(). If it gives true, PQstatus() says how that has ended. */
bool postgres_await_connection(settle_history *history, PGconn *session);

#endif
