/* The SQLite back end. It has no busy timeout: waiting is its callers' choice. */
#include "history/backend.h"
#include "history/schema.h"
#include "history/sqlite_error.h"
#include "history/sqlite_file.h"
#include "history/sqlite_guard.h"

#include <stdlib.h>

struct prepared {
    const char *sql;
    sqlite3_stmt *statement;
};

struct connection {
    settle_history *history;
    char *path;  /* It is NULL for a store in memory. */
    sqlite3 *db; /* It is NULL if a frozen file could not be opened again. */
    enum sqlite_file_state state;
    struct guard *guard; /* It is NULL where nothing can be written to a file. */
    struct buf prepared;
    bool is_ready_to_write, has_room_for_batches;
};

static bool
check(const struct connection *connection, int code)
{
    return sqlite_check(connection->history, connection->path, connection->db, code);
}

static sqlite3_stmt *
compile(struct connection *connection, const char *sql)
{
    sqlite3_stmt *statement = NULL;
    struct buf text = {0};

    /* To SQLite, $2 is a name; the second parameter is ?2. */
    for (const char *at = sql; *at; at++)
        buf_add_char(&text, (char)(*at == '$' ? '?' : *at));
    check(connection, text.failed
                          ? SQLITE_NOMEM
                          : sqlite3_prepare_v3(connection->db, buf_text(&text), -1,
                                               SQLITE_PREPARE_PERSISTENT, &statement, NULL));
    buf_fini(&text);
    return statement;
}

static sqlite3_stmt *
prepare(struct connection *connection, const char *sql)
{
    struct buf *cache = &connection->prepared;
    struct prepared *entry;
    sqlite3_stmt *statement;

    for (size_t i = 0; i < BUF_COUNT(cache, struct prepared); i++)
        if (BUF_ITEMS(cache, struct prepared)[i].sql == sql)
            return BUF_ITEMS(cache, struct prepared)[i].statement;
    statement = compile(connection, sql);
    if (!statement)
        return NULL;
    entry = BUF_PUSH(cache, struct prepared);
    if (!entry) {
        cache->failed = false; /* what it holds is whole, and a later call may find memory */
        sqlite3_finalize(statement);
        check(connection, SQLITE_NOMEM);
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

        if (value->is_null)
            code = sqlite3_bind_null(statement, i + 1);
        else if (value->type == VALUE_NUMBER)
            code = sqlite3_bind_int64(statement, i + 1, value->number);
        else if (value->type == VALUE_TEXT)
            code = sqlite3_bind_text64(statement, i + 1, value->bytes.data, value->bytes.size,
                                       SQLITE_STATIC, SQLITE_UTF8);
        else
            code = sqlite3_bind_blob64(statement, i + 1, value->bytes.data, value->bytes.size,
                                       SQLITE_STATIC);
    }
    return code;
}

static void
deliver_row(struct connection *connection, const struct query *query, sqlite3_stmt *statement)
{
    struct value row[STORE_MAX_VALUES];
    int count = sqlite3_column_count(statement);

    for (int i = 0; i < count; i++) {
        /* The connection has no mutex, so each value is as good as a protected one. */
        sqlite3_value *column = sqlite3_column_value(statement, i);
        int type = sqlite3_value_type(column);
        const char *bytes;

        row[i] = (struct value){.bytes = STR("")};
        if (type == SQLITE_INTEGER)
            row[i].number = sqlite3_value_int64(column);
        else if (type != SQLITE_NULL && (bytes = sqlite3_value_blob(column)) != NULL)
            row[i].bytes = (settle_str){bytes, (size_t)sqlite3_value_bytes(column)};
    }
    store_deliver(connection->history, query, row);
}

static void
run(void *context, const struct query *query)
{
    struct connection *connection = context;
    sqlite3_stmt *statement =
        store_is_sound(connection->history) ? prepare(connection, query->sql) : NULL;

    if (!statement || !check(connection, bind_values(statement, query->values)))
        return;
    while (store_is_sound(connection->history)) {
        int code = sqlite3_step(statement);

        if (code != SQLITE_ROW) {
            check(connection, code);
            break;
        }
        deliver_row(connection, query, statement);
    }
    sqlite3_reset(statement);
}

static bool
execute(struct connection *connection, const char *script)
{
    return store_is_sound(connection->history) &&
           check(connection, sqlite3_exec(connection->db, script, NULL, NULL, NULL));
}

static int64_t
read_number(struct connection *connection, const char *sql)
{
    int64_t number = 0;

    run(connection, &(struct query){.sql = sql, .on_row = store_take_number, .context = &number});
    return number;
}

static bool
is_blank(struct connection *connection)
{
    return read_number(connection, "PRAGMA schema_version") == 0 &&
           store_is_sound(connection->history);
}

static void
create_tables(struct connection *connection)
{
    execute(connection, "PRAGMA user_version = " SQL_NUMBER(FORMAT_VERSION));
    execute(connection, SCHEMA_TABLES("INTEGER", "BLOB", "TEXT", " WITHOUT ROWID"));
    execute(connection, SCHEMA_VIEWS("IN (" SCHEMA_PATH ")", "CAST(r.text AS TEXT)",
                                     "date(journalled_us / 1000000, 'unixepoch')"));
}

/* This precedes the switch to WAL, so that the marks are in the main file from the start. */
static void
create_store(struct connection *connection)
{
    if (execute(connection, "BEGIN IMMEDIATE") && is_blank(connection)) {
        execute(connection, "PRAGMA application_id = " SQL_NUMBER(APPLICATION_ID));
        create_tables(connection);
    }
    execute(connection, "COMMIT");
}

static int64_t
read_format(void *connection)
{
    return read_number(connection, "PRAGMA user_version");
}

static void
migrate(void *connection, enum migration_step step)
{
    if (step == MIGRATION_END) {
        execute(connection, SCHEMA_DROP_FORMAT1);
        return;
    }
    /* Without this, a view of the user's own would follow the old tables, or stop the renaming. */
    execute(connection, "PRAGMA legacy_alter_table = ON;" SCHEMA_SET_ASIDE_FORMAT1);
    create_tables(connection);
}

/*
 * A batch touches a few pages for each conversation. With SQLite's own 2 MB of cache and 4 MB of
 * log, one of some hundreds would spill, and be followed by a checkpoint with its own syncs.
 */
#define ROOM_FOR_BATCHES "PRAGMA cache_size = -16384; PRAGMA wal_autocheckpoint = 4000"

static void
expect_batches(void *context)
{
    struct connection *connection = context;

    if (!connection->has_room_for_batches)
        connection->has_room_for_batches = execute(connection, ROOM_FOR_BATCHES);
}

/* These have SQLite read the schema, so they wait until something is to be written. */
static void
get_ready_to_write(struct connection *connection)
{
    if (!connection->is_ready_to_write)
        connection->is_ready_to_write =
            execute(connection, "PRAGMA synchronous = FULL; PRAGMA secure_delete = ON");
}

static bool
is_read_only(const void *context)
{
    const struct connection *connection = context;

    return !connection->db || sqlite3_db_readonly(connection->db, "main") == 1;
}

static void
set_up(struct connection *connection)
{
    settle_history *history = connection->history;
    int64_t application_id, version;

    sqlite3_extended_result_codes(connection->db, true);
    /* A later version may show only in the log, which closing must then leave as it is. */
    sqlite3_db_config(connection->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    execute(connection, "PRAGMA fullfsync = ON");
    if (connection->state == SQLITE_FILE_PLAIN && !is_read_only(connection)) {
        get_ready_to_write(connection);
        if (is_blank(connection))
            create_store(connection);
        execute(connection, "PRAGMA journal_mode = WAL");
    }
    if (store_is_sound(history) && connection->path && !is_read_only(connection))
        connection->guard = guard_new(history, connection->db);
    application_id = read_number(connection, "PRAGMA application_id");
    version = read_format(connection);
    if (store_is_sound(history) &&
        sqlite_file_check_marks(history, connection->path, application_id, version) &&
        connection->guard)
        guard_log(connection->guard);
}

static void
disconnect(struct connection *connection)
{
    for (size_t i = 0; i < BUF_COUNT(&connection->prepared, struct prepared); i++)
        sqlite3_finalize(BUF_ITEMS(&connection->prepared, struct prepared)[i].statement);
    buf_fini(&connection->prepared);
    if (connection->guard)
        guard_close(connection->guard);
    else
        sqlite3_close(connection->db);
    connection->guard = NULL;
    connection->db = NULL;
    connection->is_ready_to_write = connection->has_room_for_batches = false;
}

static void
connect(struct connection *connection)
{
    if (connection->path)
        connection->state =
            sqlite_file_open(connection->history, connection->path, &connection->db);
    else
        check(connection, sqlite3_open_v2(":memory:", &connection->db,
                                          SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL));
    if (store_is_sound(connection->history))
        set_up(connection);
    if (!store_is_sound(connection->history))
        disconnect(connection);
}

static void *
open_store(settle_history *history, const char *location, settle_history_mode mode)
{
    struct connection *connection = calloc(1, sizeof *connection);

    if (!connection) {
        store_check(history, SETTLE_ERR_NOMEM);
        return NULL;
    }
    connection->history = history;
    if (!location || (connection->path = sqlite_file_find(history, location, mode)) != NULL)
        connect(connection);
    return connection;
}

static void
close_store(void *context)
{
    struct connection *connection = context;

    disconnect(connection);
    free(connection->path);
    free(connection);
}

static void
serve(void *context, settle_history *history)
{
    struct connection *connection = context;

    connection->history = history;
    if (connection->guard)
        guard_serve(connection->guard, history);
}

static void
begin(void *context, enum store_access access)
{
    struct connection *connection = context;

    if (!connection->db || connection->state == SQLITE_FILE_FROZEN) {
        disconnect(connection);
        connect(connection);
    }
    if (access == STORE_WRITE)
        get_ready_to_write(connection);
    if (access == STORE_WRITE && connection->guard && store_is_sound(connection->history))
        guard_begin_write(connection->guard);
    run(connection, &(struct query){.sql = access == STORE_WRITE ? "BEGIN IMMEDIATE" : "BEGIN"});
}

static void
commit(void *context)
{
    struct connection *connection = context;

    run(connection, &(struct query){.sql = "COMMIT"});
    if (connection->guard && store_is_sound(connection->history))
        guard_end_write(connection->guard);
}

/* Some failures end the transaction and some do not, so ask. */
static void
rollback(void *context)
{
    struct connection *connection = context;

    if (connection->db && !sqlite3_get_autocommit(connection->db))
        sqlite3_exec(connection->db, "ROLLBACK", NULL, NULL, NULL);
    if (connection->guard)
        guard_end_write(connection->guard);
}

/* secure_delete clears the pages, but their old versions stay in the log until it is emptied. */
static void
scrub(void *context)
{
    struct connection *connection = context;

    if (connection->guard && guard_begin_write(connection->guard)) {
        sqlite3_wal_checkpoint_v2(connection->db, NULL, SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL);
        guard_end_write(connection->guard);
    }
}

const struct backend sqlite_backend = {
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
    .scrub = scrub,
    .expect_batches = expect_batches,
    .longest_pause_ms = 4, /* Its lock has no queue, so whoever asks seldom is starved. */
    .most_parts = SIZE_MAX / 2,
};
