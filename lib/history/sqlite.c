/* The SQLite back end. It has no busy timeout: waiting is its callers' choice. */
#include "history/schema.h"
#include "history/sqlite_file.h"

#include <stdlib.h>

struct prepared {
    const char *sql;
    sqlite3_stmt *statement;
};

struct connection {
    sqlite3 *db;
    struct buf prepared;
    bool is_frozen;
};

static sqlite3 *
db_of(const settle_history *history)
{
    return ((const struct connection *)history->connection)->db;
}

static bool
check(settle_history *history, int code)
{
    return sqlite_check(history, db_of(history), code);
}

static sqlite3_stmt *
compile(settle_history *history, const char *sql)
{
    sqlite3_stmt *statement = NULL;
    struct buf text = {0};

    /* To SQLite, $2 is a name; the second parameter is ?2. */
    for (const char *at = sql; *at; at++)
        buf_add_char(&text, (char)(*at == '$' ? '?' : *at));
    check(history, text.failed ? SQLITE_NOMEM
                               : sqlite3_prepare_v3(db_of(history), buf_text(&text), -1,
                                                    SQLITE_PREPARE_PERSISTENT, &statement, NULL));
    buf_fini(&text);
    return statement;
}

static sqlite3_stmt *
prepare(settle_history *history, const char *sql)
{
    struct buf *cache = &((struct connection *)history->connection)->prepared;
    struct prepared *entry;
    sqlite3_stmt *statement;

    for (size_t i = 0; i < BUF_COUNT(cache, struct prepared); i++)
        if (BUF_ITEMS(cache, struct prepared)[i].sql == sql)
            return BUF_ITEMS(cache, struct prepared)[i].statement;
    statement = compile(history, sql);
    if (!statement)
        return NULL;
    entry = BUF_PUSH(cache, struct prepared);
    if (!entry) {
        cache->failed = false; /* what it holds is whole, and a later call may find memory */
        sqlite3_finalize(statement);
        check(history, SQLITE_NOMEM);
        return NULL;
    }
    *entry = (struct prepared){sql, statement};
    return statement;
}

static int
bind_values(sqlite3_stmt *statement, struct values values)
{
    int code = SQLITE_OK;

    for (int i = 0; code == SQLITE_OK && i < (int)values.count; i++) {
        const struct value *value = &values.items[i];

        code = value->bytes.data ? sqlite3_bind_blob64(statement, i + 1, value->bytes.data,
                                                       value->bytes.size, SQLITE_STATIC)
                                 : sqlite3_bind_int64(statement, i + 1, value->number);
    }
    return code;
}

static void
deliver_row(settle_history *history, const struct query *query, sqlite3_stmt *statement)
{
    struct value row[STORE_MAX_VALUES];
    int count = sqlite3_column_count(statement);

    for (int i = 0; i < count; i++) {
        const char *bytes;

        row[i] = (struct value){0, STR("")};
        if (sqlite3_column_type(statement, i) == SQLITE_INTEGER)
            row[i].number = sqlite3_column_int64(statement, i);
        else if ((bytes = sqlite3_column_blob(statement, i)) != NULL)
            row[i].bytes = (settle_str){bytes, (size_t)sqlite3_column_bytes(statement, i)};
        else if (sqlite3_errcode(db_of(history)) == SQLITE_NOMEM)
            check(history, SQLITE_NOMEM);
    }
    store_deliver(history, query, row);
}

static void
run(settle_history *history, const struct query *query)
{
    sqlite3_stmt *statement = prepare(history, query->sql);

    if (!statement || !check(history, bind_values(statement, query->values)))
        return;
    while (history->status == SETTLE_OK) {
        int code = sqlite3_step(statement);

        if (!check(history, code) || code == SQLITE_DONE)
            break;
        deliver_row(history, query, statement);
    }
    sqlite3_reset(statement);
}

static bool
execute(settle_history *history, const char *script)
{
    return history->status == SETTLE_OK &&
           check(history, sqlite3_exec(db_of(history), script, NULL, NULL, NULL));
}

static int64_t
read_number(settle_history *history, const char *sql)
{
    int64_t number = 0;

    store_query(history, sql, (struct values){0}, store_take_number, &number);
    return number;
}

static bool
is_blank(settle_history *history)
{
    return read_number(history, "PRAGMA schema_version") == 0 && history->status == SETTLE_OK;
}

/* This precedes the switch to WAL, so that the marks are in the main file from the start. */
static void
create_schema(settle_history *history)
{
    if (execute(history, "BEGIN IMMEDIATE") && is_blank(history)) {
        execute(history, "PRAGMA application_id = " SQL_NUMBER(APPLICATION_ID));
        execute(history, "PRAGMA user_version = " SQL_NUMBER(FORMAT_VERSION));
        execute(history, SCHEMA("INTEGER", "BLOB", " WITHOUT ROWID"));
    }
    execute(history, "COMMIT");
}

static bool
is_read_only(const settle_history *history)
{
    return sqlite3_db_readonly(db_of(history), "main") == 1;
}

static void
set_up(settle_history *history)
{
    sqlite3 *db = db_of(history);
    int64_t application_id, version;

    sqlite3_extended_result_codes(db, true);
    /* A later version may show only in the log, which closing must then leave as it is. */
    sqlite3_db_config(db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    execute(history, "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON");
    if (is_blank(history))
        create_schema(history);
    application_id = read_number(history, "PRAGMA application_id");
    version = read_number(history, "PRAGMA user_version");
    if (history->status != SETTLE_OK || !sqlite_check_marks(history, application_id, version))
        return;
    sqlite3_db_config(db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL);
    if (!is_read_only(history))
        execute(history, "PRAGMA journal_mode = WAL");
}

static void
disconnect(settle_history *history)
{
    struct connection *connection = history->connection;

    for (size_t i = 0; i < BUF_COUNT(&connection->prepared, struct prepared); i++)
        sqlite3_finalize(BUF_ITEMS(&connection->prepared, struct prepared)[i].statement);
    sqlite3_close(connection->db);
    buf_fini(&connection->prepared);
    free(connection);
    history->connection = NULL;
}

static void
connect(settle_history *history)
{
    struct connection *connection = history->connection = calloc(1, sizeof *connection);

    if (!connection) {
        store_check(history, SETTLE_ERR_NOMEM);
        return;
    }
    if (history->location)
        sqlite_file_open(history, &connection->db, &connection->is_frozen);
    else
        check(history, sqlite3_open_v2(":memory:", &connection->db,
                                       SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL));
    if (history->status == SETTLE_OK)
        set_up(history);
    if (history->status != SETTLE_OK)
        disconnect(history);
}

static void
begin(settle_history *history, enum store_access access)
{
    if (((const struct connection *)history->connection)->is_frozen) {
        disconnect(history);
        connect(history);
    }
    store_run(history, access == STORE_WRITE ? "BEGIN IMMEDIATE" : "BEGIN", (struct values){0});
}

static void
commit(settle_history *history)
{
    store_run(history, "COMMIT", (struct values){0});
}

/* Some failures end the transaction and some do not, so ask. */
static void
rollback(settle_history *history)
{
    if (!sqlite3_get_autocommit(db_of(history)))
        sqlite3_exec(db_of(history), "ROLLBACK", NULL, NULL, NULL);
}

/* secure_delete clears the pages, but their old versions stay in the log until it is emptied. */
static void
scrub(settle_history *history)
{
    sqlite3_wal_checkpoint_v2(db_of(history), NULL, SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL);
}

const struct backend sqlite_backend = {
    .connect = connect,
    .disconnect = disconnect,
    .is_read_only = is_read_only,
    .begin = begin,
    .run = run,
    .commit = commit,
    .rollback = rollback,
    .scrub = scrub,
    .longest_pause_ms = 4, /* its lock has no queue, so whoever asks seldom is starved */
};
