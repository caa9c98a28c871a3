#include "history/postgres_connect.h"

#include "history/backend.h"

#define UNDEFINED_TABLE "42P01"
#define DUPLICATE_TABLE "42P07"

/*
 * A lock is worth waiting for as long as a few commits take; after that the caller decides. A
 * worker that goes silent loses its locks before others time out. Every statement has an index, and
 * its plan is made once, perhaps while the tables are still too small for that to look worthwhile.
 */
static const char settings[] =
    "SET lock_timeout = '250ms'; SET idle_in_transaction_session_timeout = '20s';"
    "SET enable_seqscan = off; SET enable_bitmapscan = off; SET jit = off;"
    "SET plan_cache_mode = force_generic_plan;"
    "SELECT set_config('synchronous_commit', 'on', false)"
    " WHERE current_setting('synchronous_commit') = 'off'";

/* A script is one transaction. Whoever gets the lock second finds the first table there. */
static const char creation[] = "SELECT pg_advisory_xact_lock(hashtext('settle_format'));"
                               "CREATE TABLE settle_format (version BIGINT NOT NULL);"
                               "INSERT INTO settle_format VALUES (" SQL_NUMBER(
                                   FORMAT_VERSION) ");" POSTGRES_TABLES POSTGRES_VIEWS;

static settle_str
state_of(const PGresult *result)
{
    return str_of(PQresultErrorField(result, PG_DIAG_SQLSTATE));
}

/* A lost connection, a deadlock, a lock or statement that timed out, or a server going down. */
static bool
is_passing(settle_str state)
{
    return str_starts(state, "08") || str_starts(state, "40") || str_starts(state, "57") ||
           str_is(state, "55P03") || str_is(state, "25P03");
}

static void
fail_with(settle_history *history, settle_status status, const char *text)
{
    history_fail(history, status, "PostgreSQL: %.*s", (int)strcspn(text, "\n"), text);
}

void
postgres_fail(settle_history *history, PGconn *session, const PGresult *result)
{
    const char *text = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    settle_str state = state_of(result);

    if (!store_is_sound(history))
        return;
    /* An error without a state is libpq's own, and nearly always about the connection. */
    fail_with(history, state.size == 0 || is_passing(state) ? SETTLE_ERR_BUSY : SETTLE_ERR_STORE,
              text ? text : PQerrorMessage(session));
}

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

static PGconn *
dial(settle_history *history, const char *url, enum postgres_purpose purpose)
{
    /*
     * The URL's own parameters win over those before it. Text is never converted, so whatever the
     * database's encoding, the bytes that come back are those that were stored.
     */
    const char *const keys[] = {
        "connect_timeout",           "tcp_user_timeout", "keepalives_idle", "keepalives_interval",
        "fallback_application_name", "dbname",           "client_encoding", NULL};
    const char *const values[] = {"5", "15000", "5", "5", "settle", url, "SQL_ASCII", NULL};
    PGconn *session = PQconnectdbParams(keys, values, true);
    settle_status status = SETTLE_ERR_BUSY;

    /*
     * libpq does not say why it failed. A server that is up and rejects us twice, when it has never
     * let us in, objects to the user, the password or the database, and waiting will not help.
     */
    if (PQstatus(session) != CONNECTION_OK && purpose != POSTGRES_RECONNECT) {
        PGPing ping = PQpingParams(keys, values, true);

        if (ping == PQPING_OK) {
            PQfinish(session);
            session = PQconnectdbParams(keys, values, true);
            ping = PQstatus(session) == CONNECTION_OK ? ping : PQpingParams(keys, values, true);
        }
        if (ping == PQPING_OK || ping == PQPING_NO_ATTEMPT)
            status = SETTLE_ERR_STORE;
    }
    if (PQstatus(session) != CONNECTION_OK)
        fail_with(history, session ? status : SETTLE_ERR_NOMEM, PQerrorMessage(session));
    return session;
}

/* Runs a script, and fails the history on any error but the `expected` one, which gives NULL. */
static PGresult *
execute(settle_history *history, PGconn *session, const char *script, const char *expected)
{
    PGresult *result = PQexec(session, script);
    ExecStatusType status = PQresultStatus(result);

    if (status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK)
        return result;
    if (!expected || !str_is(state_of(result), expected))
        postgres_fail(history, session, result);
    PQclear(result);
    return NULL;
}

/* 0 if there is no store, and -1 if what is there is not one. */
static int64_t
read_version(settle_history *history, PGconn *session)
{
    PGresult *result =
        execute(history, session, "SELECT version FROM settle_format", UNDEFINED_TABLE);
    settle_str text = str_of(PQntuples(result) == 1 ? PQgetvalue(result, 0, 0) : NULL);
    int64_t version = result ? str_take_number(&text) : 0;

    PQclear(result);
    return version;
}

static void
check_schema(settle_history *history, PGconn *session, enum postgres_purpose purpose)
{
    int64_t version = read_version(history, session);

    if (store_is_sound(history) && version == 0 && purpose == POSTGRES_CREATE) {
        PQclear(execute(history, session, creation, DUPLICATE_TABLE));
        version = read_version(history, session);
    }
    if (!store_is_sound(history))
        return;
    if (version > 0)
        store_accept_format(history, "PostgreSQL", version);
    else if (version == 0 && purpose == POSTGRES_OPEN)
        fail_with(history, SETTLE_ERR_NOT_FOUND, "the database holds no settle history");
    else
        fail_with(history, SETTLE_ERR_STORE, "the tables named settle_* are not a settle history");
}

static void
ignore_notice(void *unused, const char *message)
{
    (void)unused, (void)message;
}

PGconn *
postgres_connect(settle_history *history, const char *url, enum postgres_purpose purpose)
{
    PGconn *session = check_url(history, url) ? dial(history, url, purpose) : NULL;

    if (store_is_sound(history)) {
        PQsetNoticeProcessor(session, ignore_notice, NULL);
        PQclear(execute(history, session, settings, NULL));
    }
    if (store_is_sound(history))
        check_schema(history, session, purpose);
    if (store_is_sound(history))
        return session;
    PQfinish(session);
    return NULL;
}
