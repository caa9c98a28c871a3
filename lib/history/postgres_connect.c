#include "history/postgres_connect.h"

#include "history/backend.h"
#include "history/postgres_error.h"
#include "history/postgres_wait.h"
#include "os/clock.h"

#define UNDEFINED_TABLE "42P01"
#define DUPLICATE_TABLE "42P07"

/* An address that is silent for so long gives way to the URL's next. libpq waits at least 2 s. */
enum { LONGEST_CONNECT_S = 5 };

#define IMPATIENTLY "SET LOCAL lock_timeout = " POSTGRES_LOCK_TIMEOUT ";"

/* A script is one transaction. Whoever gets the lock second finds the first table there. */
static const char creation[] =
    IMPATIENTLY "SELECT pg_advisory_xact_lock(hashtext('settle_format'));"
                "CREATE TABLE settle_format (version BIGINT NOT NULL);"
                "INSERT INTO settle_format VALUES (" SQL_NUMBER(
                    FORMAT_VERSION) ");" POSTGRES_TABLES POSTGRES_VIEWS;

/* Whether libpq would take part of a password for a host, a port or a name, which errors show. */
static bool
has_stray_at(const char *url)
{
    const char *start = strstr(url, "://") + 3, *path = start + strcspn(start, "/");
    const char *query = path + strcspn(path, "?"), *at = strchr(start, '@');

    if (!at || at > query)
        return false;
    return at > path || str_has(str_between(start, at), "password=") ||
           str_has(str_between(at + 1, query), "@");
}

static bool
check_url(settle_history *history, const char *url)
{
    char *error = NULL;
    PQconninfoOption *options = PQconninfoParse(url, &error);

    if (error) {
        /* libpq goes on to quote the URL, so keep only its first words. */
        size_t size = 0;

        while (is_alphanumeric(error[size]) || (error[size] && strchr(" -/", error[size])))
            size++;
        history_fail(history, SETTLE_ERR_USAGE, "the PostgreSQL URL is malformed: %.*s",
                     STR_ARG(str_trim((settle_str){error, size}), size));
    } else if (!options) {
        store_check(history, SETTLE_ERR_NOMEM);
    } else if (has_stray_at(url)) {
        history_fail(history, SETTLE_ERR_USAGE,
                     "the PostgreSQL URL is malformed: in a name or a password, write @ as %%40 "
                     "and / as %%2F");
    }
    PQconninfoFree(options);
    PQfreemem(error);
    return store_is_sound(history);
}

struct address {
    const char *keys[8], *values[8];
};

/*
 * Connects once more, to a server that is up and has turned us away. Only in this way does libpq
 * give the SQLSTATE, by which a full server is told from a wrong user, password or database.
 */
static PGconn *
dial_for_state(settle_history *history, const struct address *address, bool *is_passing)
{
    PGconn *session = PQconnectStartParams(address->keys, address->values, true);
    const char *error;

    PQsetErrorVerbosity(session, PQERRORS_VERBOSE);
    *is_passing = !postgres_await_connection(history, session);
    if (PQstatus(session) == CONNECTION_OK)
        return session;
    /* It reads "FATAL:  53300: too many". PgBouncer has one state for all, and English words. */
    error = PQerrorMessage(session);
    for (const char *at = error; (at = strstr(at, ":  ")) != NULL; at++)
        if (strspn(at + 3, "0123456789P") == 5 && !str_starts(str_of(at + 3), "08P01"))
            *is_passing |= postgres_is_passing((settle_str){at + 3, 5});
    *is_passing |= strstr(error, "no more connections allowed") != NULL;
    PQfinish(session);
    return NULL;
}

/* A server that has never let us in may never do so, and then waiting will not help. */
static PGconn *
dial_again(settle_history *history, const struct address *address, settle_status *status)
{
    PGPing ping = PQpingParams(address->keys, address->values, true);
    bool is_passing = ping != PQPING_NO_ATTEMPT;
    PGconn *session = ping == PQPING_OK ? dial_for_state(history, address, &is_passing) : NULL;

    if (!session && !is_passing && ping == PQPING_OK)
        is_passing = PQpingParams(address->keys, address->values, true) != PQPING_OK;
    *status = is_passing ? SETTLE_ERR_BUSY : SETTLE_ERR_STORE;
    return session;
}

static PGconn *
dial(settle_history *history, const char *url, enum postgres_purpose purpose)
{
    int64_t timeout_s = MIN(MAX((store_patience_ms(history) + 500) / 1000, 2), LONGEST_CONNECT_S);
    const char seconds[] = {(char)('0' + timeout_s), '\0'};
    /*
     * The URL's own parameters win over those before it. Text is never converted, so whatever the
     * database's encoding, the bytes that come back are those that were stored.
     */
    const struct address address = {{"connect_timeout", "tcp_user_timeout", "keepalives_idle",
                                     "keepalives_interval", "fallback_application_name", "dbname",
                                     "client_encoding"},
                                    {seconds, "15000", "5", "5", "settle", url, "SQL_ASCII"}};
    int64_t start_ms = monotonic_ms();
    PGconn *first = PQconnectdbParams(address.keys, address.values, true), *second = NULL;
    bool has_timed_out = monotonic_ms() - start_ms >= (timeout_s - 1) * 1000; /* by libpq's clock */
    settle_status status = first ? SETTLE_ERR_BUSY : SETTLE_ERR_NOMEM;

    if (PQstatus(first) == CONNECTION_OK)
        return first;
    if (first && purpose != POSTGRES_RECONNECT && !has_timed_out)
        second = dial_again(history, &address, &status);
    if (!second)
        postgres_fail_with(history, status, PQerrorMessage(first));
    PQfinish(first);
    return second;
}

/* Runs a script, and fails the history on any error but the `expected` one, which gives NULL. */
static PGresult *
execute(settle_history *history, PGconn *session, const char *script, const char *expected)
{
    PGresult *last = NULL, *next;
    ExecStatusType status;

    if (!PQsendQuery(session, script))
        postgres_fail(history, session, NULL);
    else
        postgres_flush(history, session);
    while (store_is_sound(history) && postgres_await_result(history, session) &&
           (next = PQgetResult(session)) != NULL) {
        PQclear(last);
        last = next;
    }
    status = PQresultStatus(last);
    if (store_is_sound(history) && (status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK))
        return last;
    if (!expected || !str_is(postgres_state(last), expected))
        postgres_fail(history, session, last);
    PQclear(last);
    return NULL;
}

static int64_t
number_in(const PGresult *result, int column)
{
    settle_str text = str_of(PQntuples(result) == 1 ? PQgetvalue(result, 0, column) : NULL);

    return str_take_number(&text);
}

/* 0 if there is no store, and -1 if what is there is not one. */
static int64_t
read_version(settle_history *history, PGconn *session, bool *is_pooled)
{
    PGresult *result =
        execute(history, session, IMPATIENTLY "SELECT version, pg_backend_pid() FROM settle_format",
                UNDEFINED_TABLE);
    int64_t version = result ? number_in(result, 0) : 0;

    /* A pooler makes up the process that it names to a client. */
    if (version > 0 && number_in(result, 1) != PQbackendPID(session))
        *is_pooled = true;
    PQclear(result);
    return version;
}

static void
check_schema(settle_history *history, PGconn *session, enum postgres_purpose purpose,
             bool *is_pooled)
{
    int64_t version = read_version(history, session, is_pooled);

    if (store_is_sound(history) && version == 0 && purpose == POSTGRES_CREATE) {
        PQclear(execute(history, session, creation, DUPLICATE_TABLE));
        version = read_version(history, session, is_pooled);
    }
    if (!store_is_sound(history))
        return;
    if (version > 0)
        store_accept_format(history, "PostgreSQL", version);
    else if (version == 0 && purpose == POSTGRES_OPEN)
        postgres_fail_with(history, SETTLE_ERR_NOT_FOUND, "the database holds no settle history");
    else
        postgres_fail_with(history, SETTLE_ERR_STORE,
                           "the tables named settle_* are not a settle history");
}

static void
ignore_notice(void *unused, const char *message)
{
    (void)unused, (void)message;
}

PGconn *
postgres_connect(settle_history *history, const char *url, enum postgres_purpose purpose,
                 bool *is_pooled)
{
    PGconn *session = check_url(history, url) ? dial(history, url, purpose) : NULL;

    if (store_is_sound(history)) {
        PQsetNoticeProcessor(session, ignore_notice, NULL);
        if (PQsetnonblocking(session, true) != 0)
            postgres_fail(history, session, NULL);
    }
    if (store_is_sound(history))
        check_schema(history, session, purpose, is_pooled);
    if (store_is_sound(history))
        return session;
    PQfinish(session);
    return NULL;
}
