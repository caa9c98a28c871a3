/* The SQLite back end. It has no busy timeout: waiting is its callers' choice. */
#include "history/schema.h"
#include "history/sqlite_error.h"
#include "history/sqlite_file.h"
#include "history/sqlite_guard.h"
#include "history/store.h"

#include <stdlib.h>

struct prepared {
    const char *sql;
    sqlite3_stmt *statement;
};

struct connection {
    sqlite3 *db;
    struct buf prepared;
    enum sqlite_file_state state;
    struct guard *guard; /* NULL where nothing can be written to a file */
};

static sqlite3 *
db_of(const settle_history *history)
{
    return ((const struct connection *)history->connection)->db;
}

static bool
check(settle_history *history, int code)
{
    return sqlite_check(history, history->location, db_of(history), code);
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
    struct connection *connection = history->connection;
    int64_t application_id, version;

    sqlite3_extended_result_codes(connection->db, true);
    /* A later version may show only in the log, which closing must then leave as it is. */
    sqlite3_db_config(connection->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    if (connection->state == SQLITE_FILE_PLAIN && !is_read_only(history)) {
        if (is_blank(history))
            create_schema(history);
        execute(history, "PRAGMA journal_mode = WAL");
    }
    if (history->status == SETTLE_OK && history->location && !is_read_only(history))
        connection->guard = guard_new(history, connection->db);
    execute(history, "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON");
    application_id = read_number(history, "PRAGMA application_id");
    version = read_number(history, "PRAGMA user_version");
    if (history->status == SETTLE_OK &&
        sqlite_file_check_marks(history, history->location, application_id, version) &&
        connection->guard)
        guard_log(connection->guard);
}

static void
disconnect(settle_history *history)
{
    struct connection *connection = history->connection;

    for (size_t i = 0; i < BUF_COUNT(&connection->prepared, struct prepared); i++)
        sqlite3_finalize(BUF_ITEMS(&connection->prepared, struct prepared)[i].statement);
    if (connection->guard)
        guard_close(connection->guard);
    else
        sqlite3_close(connection->db);
    buf_fini(&connection->prepared);
    free(connection);
    history->connection = NULL;
}

static void
connect(settle_history *history)
{
    struct connection *connection = history->connection = calloc(1, sizeof *connection);
    char *path;

    if (!connection) {
        store_check(history, SETTLE_ERR_NOMEM);
        return;
    }
    if (!history->location) {
        check(history, sqlite3_open_v2(":memory:", &connection->db,
                                       SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL));
    } else if (history->is_open) {
        connection->state = sqlite_file_open(history, history->location, &connection->db);
    } else if ((path = sqlite_file_find(history, history->location, history->mode)) != NULL) {
        free(history->location);
        history->location = path;
        connection->state = sqlite_file_open(history, path, &connection->db);
    }
    if (history->status == SETTLE_OK)
        set_up(history);
    if (history->status != SETTLE_OK)
        disconnect(history);
}

static struct guard *
guard_of(const settle_history *history)
{
    return ((const struct connection *)history->connection)->guard;
}

static void
begin(settle_history *history, enum store_access access)
{
    if (((const struct connection *)history->connection)->state == SQLITE_FILE_FROZEN) {
        disconnect(history);
        connect(history);
    }
    if (history->status == SETTLE_OK && access == STORE_WRITE && guard_of(history))
        guard_begin_write(guard_of(history));
    store_run(history, access == STORE_WRITE ? "BEGIN IMMEDIATE" : "BEGIN", (struct values){0});
}

static void
commit(settle_history *history)
{
    store_run(history, "COMMIT", (struct values){0});
    if (history->status == SETTLE_OK && guard_of(history))
        guard_end_write(guard_of(history));
}

/* Some failures end the transaction and some do not, so ask. */
static void
rollback(settle_history *history)
{
    if (!sqlite3_get_autocommit(db_of(history)))
        sqlite3_exec(db_of(history), "ROLLBACK", NULL, NULL, NULL);
    if (guard_of(history))
        guard_end_write(guard_of(history));
}

/* secure_delete clears the pages, but their old versions stay in the log until it is emptied. */
static void
scrub(settle_history *history)
{
    if (guard_of(history) && guard_begin_write(guard_of(history))) {
        sqlite3_wal_checkpoint_v2(db_of(history), NULL, SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL);
        guard_end_write(guard_of(history));
    }
    history->status = SETTLE_OK;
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
