#include "history/store.h"

#include "base/utf8.h"
#include "history/backend.h"
#include "history/busy.h"
#include "history/schema.h"
#include "os/clock.h"
#include "os/entropy.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>

enum { DEFAULT_TIMEOUT_MS = 30000 };

/* Both databases stop at about a gigabyte, and PostgreSQL does so by hanging up. */
enum { LARGEST_ROW = 900 << 20 };

enum format_state {
    FORMAT_1,
    FORMAT_MIGRATING, /* It is current within this transaction. */
    FORMAT_CURRENT
};

struct settle_history {
    const struct backend *backend;
    void *connection; /* It is NULL if the store could not be opened. */
    enum format_state format;
    int64_t timeout_ms;
    settle_status status;
    struct buf error;
};

settle_history *
store_new(void)
{
    settle_history *history = calloc(1, sizeof *history);

    if (history)
        history->timeout_ms = DEFAULT_TIMEOUT_MS;
    return history;
}

settle_status
store_connect(settle_history *history, const struct backend *backend, const char *location,
              settle_history_mode mode)
{
    assert(!history->connection);
    history->status = SETTLE_OK;
    history->backend = backend;
    history->connection = backend->open(history, location, mode);
    if (history->status != SETTLE_OK && history->connection) {
        backend->close(history->connection);
        history->connection = NULL;
    }
    return history->status;
}

void
settle_history_close(settle_history *history)
{
    if (!history)
        return;
    if (history->connection)
        history->backend->close(history->connection);
    buf_fini(&history->error);
    free(history);
}

settle_status
history_fail(settle_history *history, settle_status status, const char *format, ...)
{
    struct buf error = {0}; /* a fresh one, as an argument may be the last error */
    va_list arguments;

    va_start(arguments, format);
    buf_vprintf(&error, format, arguments);
    va_end(arguments);
    buf_fini(&history->error);
    history->error = error;
    return history->status = status;
}

const char *
settle_history_error(const settle_history *history)
{
    if (!history)
        return settle_status_text(SETTLE_ERR_NOMEM);
    if (history->status == SETTLE_OK)
        return "";
    return history->error.size > 0 ? history->error.data : settle_status_text(history->status);
}

void
settle_history_set_timeout(settle_history *history, int64_t timeout_ms)
{
    history->timeout_ms = MIN(MAX(timeout_ms, 0), NUMBER_MAX);
}

int64_t
history_timeout_ms(const settle_history *history)
{
    return history->timeout_ms;
}

settle_status
history_patiently(settle_history *history,
                  settle_status (*attempt)(settle_history *history, void *context), void *context)
{
    int64_t since_ms = monotonic_ms();
    settle_status status;

    while ((status = attempt(history, context)) == SETTLE_ERR_BUSY) {
        struct busy_wait wait = {since_ms, history->timeout_ms, history->backend->longest_pause_ms};
        int64_t now_us = clock_us(CLOCK_MONOTONIC), pause_ms;

        if (!busy_next_pause(wait, now_us / 1000, mix_bits((uint64_t)now_us), &pause_ms))
            break;
        nanosleep(&(struct timespec){pause_ms / 1000, pause_ms % 1000 * 1000000}, NULL);
    }
    return status;
}

settle_status
store_status(const settle_history *history)
{
    return history->status;
}

bool
store_is_read_only(const settle_history *history)
{
    return history->connection && history->backend->is_read_only(history->connection);
}

bool
store_accept_format(settle_history *history, const char *name, int64_t version)
{
    if (version > FORMAT_VERSION)
        history_fail(history, SETTLE_ERR_STORE,
                     "%s: the history is from a later version of settle (format %" PRId64
                     ", not %d)",
                     name, version, FORMAT_VERSION);
    else
        history->format = version == FORMAT_VERSION ? FORMAT_CURRENT : FORMAT_1;
    return version <= FORMAT_VERSION;
}

bool
store_is_format1(const settle_history *history)
{
    return history->format == FORMAT_1;
}

void
store_migrate(settle_history *history, enum migration_step step)
{
    assert(history->format == (step == MIGRATION_START ? FORMAT_1 : FORMAT_MIGRATING));
    history->format = FORMAT_MIGRATING;
    if (history->status == SETTLE_OK)
        history->backend->migrate(history->connection, step);
}

/* Another process may have migrated the store. Of those that are about to, one goes first. */
static void
refresh_format(settle_history *history, enum store_access access)
{
    int64_t version;

    if (access == STORE_WRITE)
        store_lock(history, STR("\nformat")); /* No conversation has this name. */
    version = history->backend->read_format(history->connection);
    if (history->status == SETTLE_OK)
        store_accept_format(history, "the store", version);
}

void
store_begin(settle_history *history, enum store_access access)
{
    history->status = SETTLE_OK;
    if (history->connection)
        history->backend->begin(history->connection, access);
    else
        history_fail(history, SETTLE_ERR_USAGE, "the history could not be opened");
    if (history->status == SETTLE_OK && history->format == FORMAT_1)
        refresh_format(history, access);
}

void
store_lock(settle_history *history, settle_str name)
{
    if (history->status == SETTLE_OK && history->backend->lock)
        history->backend->lock(history->connection, str_key(name));
}

void
store_run(settle_history *history, const char *sql, struct values values)
{
    store_query(history, sql, values, NULL, NULL);
}

void
store_query(settle_history *history, const char *sql, struct values values, row_fn *on_row,
            void *context)
{
    size_t size = 0;

    assert(values.count <= STORE_MAX_VALUES);
    for (size_t i = 0; i < values.count; i++)
        size += values.items[i].bytes.size;
    if (history->status == SETTLE_OK && size > LARGEST_ROW)
        history_fail(history, SETTLE_ERR_STORE, "a message of over %d MiB cannot be stored",
                     LARGEST_ROW >> 20);
    if (history->status == SETTLE_OK)
        history->backend->run(history->connection, &(struct query){sql, values, on_row, context});
}

bool
store_wait(settle_history *history)
{
    if (history->status == SETTLE_OK && history->backend->wait)
        history->backend->wait(history->connection);
    return history->status == SETTLE_OK;
}

settle_status
store_end(settle_history *history)
{
    if (history->status == SETTLE_OK)
        history->backend->commit(history->connection);
    if (history->status != SETTLE_OK && history->connection)
        history->backend->rollback(history->connection);
    if (history->format == FORMAT_MIGRATING)
        history->format = history->status == SETTLE_OK ? FORMAT_CURRENT : FORMAT_1;
    return history->status;
}

void
store_scrub(settle_history *history)
{
    assert(history->status == SETTLE_OK);
    if (history->backend->scrub)
        history->backend->scrub(history->connection);
    history->status = SETTLE_OK;
}

void
store_check(settle_history *history, settle_status status)
{
    if (status != SETTLE_OK && history->status == SETTLE_OK)
        history_fail(history, status, "%s", settle_status_text(status));
}

struct value
label_or_null(settle_str name)
{
    bool is_text = name.size > 0 && utf8_is_valid(name) && !memchr(name.data, '\0', name.size);

    return text_or_null(is_text ? name : STR(""));
}

void
store_deliver(settle_history *history, const struct query *query, const struct value *row)
{
    if (history->status == SETTLE_OK && query->on_row)
        store_check(history, query->on_row(row, query->context));
}

settle_status
store_take_number(const struct value *row, void *number)
{
    *(int64_t *)number = row[0].number;
    return SETTLE_OK;
}

int64_t
store_random(settle_history *history)
{
    uint64_t bits = 0;

    if (!entropy_draw(&bits))
        store_check(history, SETTLE_ERR_SYSTEM);
    return (int64_t)(bits >> 2) + 1;
}
