/* Understanding PostgreSQL's errors. */
#ifndef HISTORY_POSTGRES_ERROR_H
#define HISTORY_POSTGRES_ERROR_H

#include "history/store.h"

#include <libpq-fe.h>

/* Fails a history that is still sound, with `result`, or if that is NULL with the session. */
void postgres_fail(settle_history *history, PGconn *session, const PGresult *result);

/* The same, with the first line of `text`. */
void postgres_fail_with(settle_history *history, settle_status status, const char *text);

/* A result's SQLSTATE, which is empty unless it is an error from the server. */
settle_str postgres_state(const PGresult *result);

/* Whether it may be worth trying again after an error with this SQLSTATE. */
bool postgres_is_passing(settle_str state);

/* Whether an SQLSTATE shows that prepared statements do not stay with this client. */
bool postgres_has_lost_statements(settle_str state);

#endif
