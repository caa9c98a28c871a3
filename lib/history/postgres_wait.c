#include "history/postgres_wait.h"

#include "history/backend.h"
#include "history/postgres_error.h"
#include "os/socket_wait.h"

enum { LONGEST_SEND_MS = 100 };

static bool
await(settle_history *history, PGconn *session, unsigned wanted)
{
    if (socket_wait(PQsocket(session), wanted, store_patience_ms(history)))
        return true;
    postgres_fail_with(history, SETTLE_ERR_BUSY, "the server did not answer within the timeout");
    return false;
}

static bool
take_input(settle_history *history, PGconn *session)
{
    if (PQconsumeInput(session))
        return true;
    postgres_fail(history, session, NULL);
    return false;
}

/* A server that cannot get rid of its replies stops reading, so those are taken meanwhile. */
static int
send_rest(settle_history *history, PGconn *session)
{
    int left = 1;

    while (left > 0)
        left = await(history, session, SOCKET_CAN_READ | SOCKET_CAN_WRITE) &&
                       take_input(history, session)
                   ? PQflush(session)
                   : -1;
    return left;
}

bool
postgres_flush(settle_history *history, PGconn *session)
{
    int left = PQflush(session);

    /* libpq moves all that is left after each partial send, so many short ones take square time. */
    if (left > 0) {
        socket_prolong_sends(PQsocket(session), LONGEST_SEND_MS);
        left = send_rest(history, session);
        socket_prolong_sends(PQsocket(session), 0);
    }
    if (left < 0)
        postgres_fail(history, session, NULL);
    return left == 0;
}

bool
postgres_await_result(settle_history *history, PGconn *session)
{
    while (PQisBusy(session))
        if (!await(history, session, SOCKET_CAN_READ) || !take_input(history, session))
            return false;
    return true;
}

bool
postgres_await_connection(settle_history *history, PGconn *session)
{
    PostgresPollingStatusType next =
        PQstatus(session) == CONNECTION_BAD ? PGRES_POLLING_FAILED : PGRES_POLLING_WRITING;

    while (next == PGRES_POLLING_READING || next == PGRES_POLLING_WRITING) {
        if (!await(history, session,
                   next == PGRES_POLLING_READING ? SOCKET_CAN_READ : SOCKET_CAN_WRITE))
            return false;
        next = PQconnectPoll(session);
    }
    return true;
}
