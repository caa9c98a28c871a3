/*
 * The PostgreSQL back end. Statements go down a pipeline, so a round trip is paid only where the
 * logic waits for rows. A connection that is in doubt is dropped, and the next call makes another.
 * A pooler may give each transaction another of the server's sessions, so no setting outlasts one.
 */
#include "history/backend.h"
#include "history/postgres_connect.h"
#include "history/postgres_error.h"
#include "history/postgres_wait.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { BYTEA_OID = 17, INT8_OID = 20, TEXT_OID = 25, BINARY = 1 };

/* These bound what libpq holds: the commands without a reply, and the bytes of each. */
enum { PIPELINE_DEPTH = 128, LARGEST_HELD_BYTES = 32 << 10 };

/* A command whose reply has not been read. */
struct sent {
    struct query query;
    bool is_prepare;
};

struct connection {
    settle_history *history;
    struct buf url;
    PGconn *session;       /* It is NULL from when one is dropped until the next call. */
    struct buf statements; /* The SQL of each that the server has or will get; NULL if rejected. */
    struct sent sent[PIPELINE_DEPTH];
    size_t sent_count;
    bool is_broken;
    bool is_pooled; /* No statement can be prepared to last. */
};

struct parameters {
    size_t total_size;
    Oid types[STORE_MAX_VALUES];
    const char *data[STORE_MAX_VALUES];
    int sizes[STORE_MAX_VALUES];
    int formats[STORE_MAX_VALUES];
    char numbers[STORE_MAX_VALUES][sizeof(int64_t)];
};

static void
encode_parameters(struct parameters *out, struct values values)
{
    static const Oid types[] = {
        [VALUE_NUMBER] = INT8_OID, [VALUE_BYTES] = BYTEA_OID, [VALUE_TEXT] = TEXT_OID};

    out->total_size = 0;
    for (size_t i = 0; i < values.count; i++) {
        const struct value *value = &values.items[i];
        settle_str bytes = value->bytes;

        for (size_t j = 0; j < sizeof(int64_t); j++)
            out->numbers[i][j] = (char)((uint64_t)value->number >> (56 - 8 * j));
        if (value->type == VALUE_NUMBER)
            bytes = (settle_str){out->numbers[i], sizeof(int64_t)};
        out->types[i] = types[value->type];
        out->data[i] = value->is_null ? NULL : bytes.data;
        out->sizes[i] = (int)bytes.size;
        out->formats[i] = BINARY;
        out->total_size += bytes.size;
    }
}

static struct value
decode_value(const PGresult *result, int row, int column)
{
    settle_str bytes = {PQgetvalue(result, row, column), (size_t)PQgetlength(result, row, column)};
    uint64_t bits = 0;

    if (PQftype(result, column) != INT8_OID)
        return (struct value){.bytes = bytes};
    for (size_t i = 0; i < bytes.size; i++)
        bits = bits << 8 | (unsigned char)bytes.data[i];
    return (struct value){.number = (int64_t)bits, .bytes = STR("")};
}

static void
deliver_rows(settle_history *history, const struct query *query, const PGresult *result)
{
    struct value row[STORE_MAX_VALUES];

    for (int i = 0; i < PQntuples(result); i++) {
        for (int j = 0; j < PQnfields(result); j++)
            row[j] = decode_value(result, i, j);
        store_deliver(history, query, row);
    }
}

static void
break_off(struct connection *connection, const PGresult *result)
{
    postgres_fail(connection->history, connection->session, result);
    connection->is_broken = true;
}

static const char **
find_statement(const struct connection *connection, const char *sql)
{
    const char **statements = BUF_ITEMS(&connection->statements, const char *);

    for (size_t i = 0; i < BUF_COUNT(&connection->statements, const char *); i++)
        if (statements[i] == sql)
            return &statements[i];
    return NULL;
}

/* NULL at the end of each reply, and once the connection is broken. */
static PGresult *
next_result(struct connection *connection)
{
    if (!connection->is_broken && !postgres_await_result(connection->history, connection->session))
        connection->is_broken = true;
    return connection->is_broken ? NULL : PQgetResult(connection->session);
}

static void
flush(struct connection *connection)
{
    if (!connection->is_broken && !postgres_flush(connection->history, connection->session))
        connection->is_broken = true;
}

static void
read_reply(struct connection *connection, const struct sent *sent)
{
    PGresult *result = next_result(connection);
    ExecStatusType status = PQresultStatus(result);

    if (status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK) {
        deliver_rows(connection->history, &sent->query, result);
    } else if (status == PGRES_PIPELINE_ABORTED || postgres_state(result).size > 0) {
        postgres_fail(connection->history, connection->session, result);
        if (sent->is_prepare)
            *find_statement(connection, sent->query.sql) = NULL;
        connection->is_pooled |= postgres_has_lost_statements(postgres_state(result));
    } else {
        break_off(connection, result);
    }
    PQclear(result);
    PQclear(next_result(connection));
}

static void
wait_for_replies(void *context)
{
    struct connection *connection = context;

    if (connection->sent_count == 0)
        return;
    if (!connection->is_broken && !PQpipelineSync(connection->session))
        break_off(connection, NULL);
    flush(connection);
    for (size_t i = 0; !connection->is_broken && i < connection->sent_count; i++)
        read_reply(connection, &connection->sent[i]);
    connection->sent_count = 0;
    if (!connection->is_broken) {
        PGresult *result = next_result(connection);

        if (PQresultStatus(result) != PGRES_PIPELINE_SYNC)
            break_off(connection, result);
        PQclear(result);
    }
}

static bool
note_sent(struct connection *connection, bool is_sent, struct sent sent)
{
    if (is_sent)
        connection->sent[connection->sent_count++] = sent;
    else
        break_off(connection, NULL);
    return is_sent;
}

/* Has the server prepare a statement, unless it has. The name tells the SQL, whoever chose it. */
static bool
prepare(struct connection *connection, const struct query *query, const char *name,
        const struct parameters *parameters)
{
    const char **statement;

    if (find_statement(connection, query->sql))
        return true;
    statement = BUF_PUSH(&connection->statements, const char *);
    if (!statement) {
        store_check(connection->history, SETTLE_ERR_NOMEM);
        connection->is_broken = true;
        return false;
    }
    *statement = query->sql;
    return note_sent(connection,
                     PQsendPrepare(connection->session, name, query->sql, (int)query->values.count,
                                   parameters->types),
                     (struct sent){*query, true});
}

static void
send_query(struct connection *connection, const struct query *query)
{
    int count = (int)query->values.count;
    struct parameters parameters;
    char name[32];

    encode_parameters(&parameters, query->values);
    (void)snprintf(name, sizeof name, "settle_%" PRIx64, (uint64_t)str_key(str_of(query->sql)));
    if (connection->is_pooled)
        note_sent(connection,
                  PQsendQueryParams(connection->session, query->sql, count, parameters.types,
                                    parameters.data, parameters.sizes, parameters.formats, BINARY),
                  (struct sent){*query, false});
    else if (prepare(connection, query, name, &parameters))
        note_sent(connection,
                  PQsendQueryPrepared(connection->session, name, count, parameters.data,
                                      parameters.sizes, parameters.formats, BINARY),
                  (struct sent){*query, false});
    if (parameters.total_size > LARGEST_HELD_BYTES)
        flush(connection);
}

static void
run(void *context, const struct query *query)
{
    struct connection *connection = context;

    if (!store_is_sound(connection->history))
        return;
    send_query(connection, query);
    if (connection->sent_count + 2 > PIPELINE_DEPTH)
        wait_for_replies(connection);
}

static void
disconnect(struct connection *connection)
{
    PQfinish(connection->session);
    buf_fini(&connection->statements);
    connection->session = NULL;
    connection->is_broken = false;
}

static void
connect_to_server(struct connection *connection, enum postgres_purpose purpose)
{
    connection->session = postgres_connect(connection->history, buf_text(&connection->url), purpose,
                                           &connection->is_pooled);
    if (connection->session && !PQenterPipelineMode(connection->session)) {
        break_off(connection, NULL);
        disconnect(connection);
    }
}

static void *
open_store(settle_history *history, const char *url, settle_history_mode mode)
{
    struct connection *connection = calloc(1, sizeof *connection);

    if (connection) {
        connection->history = history;
        buf_add_text(&connection->url, url);
    }
    if (!connection || connection->url.failed)
        store_check(history, SETTLE_ERR_NOMEM);
    else
        connect_to_server(connection,
                          mode == SETTLE_HISTORY_CREATE ? POSTGRES_CREATE : POSTGRES_OPEN);
    return connection;
}

static void
close_store(void *context)
{
    struct connection *connection = context;

    disconnect(connection);
    buf_fini(&connection->url);
    free(connection);
}

static void
serve(void *connection, settle_history *history)
{
    ((struct connection *)connection)->history = history;
}

static bool
is_read_only(const void *context)
{
    const PGconn *session = ((const struct connection *)context)->session;

    return str_is(str_of(PQparameterStatus(session, "in_hot_standby")), "on") ||
           str_is(str_of(PQparameterStatus(session, "default_transaction_read_only")), "on");
}

/*
 * A worker that goes silent loses its locks before others time out. Every statement has an index,
 * and its plan is made once, perhaps while the tables are too small for that to look worthwhile.
 */
static const char settings[] =
    "SELECT set_config('lock_timeout', " POSTGRES_LOCK_TIMEOUT ", true),"
    " set_config('idle_in_transaction_session_timeout', '20s', true),"
    " set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true),"
    " set_config('jit', 'off', true), set_config('plan_cache_mode', 'force_generic_plan', true),"
    " CASE current_setting('synchronous_commit')"
    " WHEN 'off' THEN set_config('synchronous_commit', 'on', true) END";

static void
begin(void *context, enum store_access access)
{
    struct connection *connection = context;

    if (!connection->session)
        connect_to_server(connection, POSTGRES_RECONNECT);
    run(connection,
        &(struct query){.sql = access == STORE_WRITE
                                   ? "BEGIN ISOLATION LEVEL READ COMMITTED"
                                   : "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"});
    /* A reader's first SELECT takes its snapshot, which must not be from before a migration. */
    if (access == STORE_READ && store_is_format1(connection->history)) {
        run(connection, &(struct query){.sql = "SET LOCAL lock_timeout = " POSTGRES_LOCK_TIMEOUT});
        run(connection, &(struct query){.sql = "LOCK TABLE settle_format IN ACCESS SHARE MODE"});
    }
    run(connection, &(struct query){.sql = settings});
}

static int64_t
read_format(void *connection)
{
    int64_t version = 0;

    run(connection, &(struct query){.sql = "SELECT version FROM settle_format",
                                    .on_row = store_take_number,
                                    .context = &version});
    wait_for_replies(connection);
    return version;
}

/* A pipeline takes no script, but it does take a block. */
#define BLOCK(script) "DO $$ BEGIN " script " END $$"

static void
migrate(void *connection, enum migration_step step)
{
    /* The new tables go where the old ones are, which need not be first in the search path. */
    static const char *const start[] = {
        "LOCK TABLE settle_format",
        "SELECT set_config('search_path', relnamespace::regnamespace::text, true) FROM pg_class"
        " WHERE oid = 'settle_format'::regclass",
        "UPDATE settle_format SET version = " SQL_NUMBER(FORMAT_VERSION),
        BLOCK(SCHEMA_SET_ASIDE_FORMAT1),
        BLOCK(POSTGRES_TABLES),
        BLOCK(POSTGRES_VIEWS),
    };

    for (size_t i = 0; step == MIGRATION_START && i < COUNT_OF(start); i++)
        run(connection, &(struct query){.sql = start[i]});
    if (step == MIGRATION_END)
        run(connection, &(struct query){.sql = BLOCK(SCHEMA_DROP_FORMAT1)});
}

/* Unlike a row's lock, this one covers a conversation that does not exist yet. */
static void
lock(void *connection, int64_t key)
{
    /* The table's number keeps apart the stores in different schemas of one database. */
    static const char sql[] =
        "SELECT pg_advisory_xact_lock($1 # 'settle_format'::regclass::oid::bigint)";

    run(connection, &(struct query){.sql = sql, .values = VALUES(NUMBER(key))});
}

/* After an error the server skips the rest of the pipeline, and so this COMMIT. */
static void
commit(void *connection)
{
    run(connection, &(struct query){.sql = "COMMIT"});
    wait_for_replies(connection);
}

static void
rollback(void *context)
{
    struct connection *connection = context;

    if (!connection->session)
        return;
    wait_for_replies(connection);
    if (!connection->is_broken && PQtransactionStatus(connection->session) != PQTRANS_IDLE) {
        send_query(connection, &(struct query){.sql = "ROLLBACK"});
        wait_for_replies(connection);
    }
    if (connection->is_broken || PQtransactionStatus(connection->session) != PQTRANS_IDLE)
        disconnect(connection);
}

const struct backend postgres_backend = {
    .open = open_store,
    .close = close_store,
    .serve = serve,
    .is_read_only = is_read_only,
    .begin = begin,
    .read_format = read_format,
    .migrate = migrate,
    .run = run,
    .commit = commit,
    .rollback = rollback,
    .lock = lock,
    .wait = wait_for_replies,
    .longest_pause_ms = 200,
    .most_parts = 48, /* Each takes a lock, and the server has room for 64 a connection. */
};
