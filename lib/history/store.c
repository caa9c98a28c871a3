#include "history/store.h"

#include "history/schema.h"
#include "os/entropy.h"

#include <inttypes.h>

/* Both databases stop at about a gigabyte, and PostgreSQL does so by hanging up. */
enum { LARGEST_VALUE = 900 << 20 };

void
store_begin(settle_history *history, enum store_access access)
{
    history->status = SETTLE_OK;
    if (!history->is_open)
        history_fail(history, SETTLE_ERR_USAGE, "the history could not be opened");
    else if (!history->connection)
        history->backend->connect(history);
    if (history->status == SETTLE_OK)
        history->backend->begin(history, access);
}

void
store_lock(settle_history *history, settle_str name)
{
    if (history->status == SETTLE_OK && history->backend->lock)
        history->backend->lock(history, str_key(name));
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
    for (size_t i = 0; history->status == SETTLE_OK && i < values.count; i++)
        if (values.items[i].bytes.size > LARGEST_VALUE)
            history_fail(history, SETTLE_ERR_STORE, "a message of over %d MiB cannot be stored",
                         LARGEST_VALUE >> 20);
    if (history->status == SETTLE_OK)
        history->backend->run(history, &(struct query){sql, values, on_row, context});
}

bool
store_wait(settle_history *history)
{
    if (history->status == SETTLE_OK && history->backend->wait)
        history->backend->wait(history);
    return history->status == SETTLE_OK;
}

settle_status
store_end(settle_history *history)
{
    if (history->status == SETTLE_OK)
        history->backend->commit(history);
    if (history->status != SETTLE_OK && history->connection)
        history->backend->rollback(history);
    return history->status;
}

void
store_check(settle_history *history, settle_status status)
{
    if (status == SETTLE_OK || history->status != SETTLE_OK)
        return;
    history_fail(history, status, "%s",
                 status == SETTLE_ERR_STORE ? "the history is damaged: a row is missing or garbled"
                                            : settle_status_text(status));
}

void
store_fail_later_format(settle_history *history, const char *name, int64_t version)
{
    history_fail(history, SETTLE_ERR_STORE,
                 "%s: the history is from a later version of settle (format %" PRId64 ", not %d)",
                 name, version, FORMAT_VERSION);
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
