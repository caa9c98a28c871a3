#include "history/postgres_error.h"

settle_str
postgres_state(const PGresult *result)
{
    return str_of(PQresultErrorField(result, PG_DIAG_SQLSTATE));
}

bool
postgres_has_lost_statements(settle_str state)
{
    return str_is(state, "26000") || str_is(state, "42P05"); /* It is unknown; it is taken. */
}

bool
postgres_is_passing(settle_str state)
{
    static const char *const prefixes[] = {
        "08",    /* a lost connection */
        "25P03", /* a transaction that was idle for too long */
        "40",    /* a deadlock */
        "53300", /* too many connections */
        "55P03", /* a lock that timed out */
        "57",    /* a statement that timed out, or a server that is starting or stopping */
    };

    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (str_starts(state, prefixes[i]))
            return true;
    return postgres_has_lost_statements(state);
}

void
postgres_fail_with(settle_history *history, settle_status status, const char *text)
{
    if (store_is_sound(history))
        history_fail(history, status, "PostgreSQL: %.*s", (int)strcspn(text, "\n"), text);
}

void
postgres_fail(settle_history *history, PGconn *session, const PGresult *result)
{
    const char *text = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    settle_str state = postgres_state(result);

    /* An error without a state is libpq's own, and nearly always about the connection. */
    postgres_fail_with(
        history, state.size == 0 || postgres_is_passing(state) ? SETTLE_ERR_BUSY : SETTLE_ERR_STORE,
        text ? text : PQerrorMessage(session));
}
