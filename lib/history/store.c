#include "history/store.h"

#include "base/utf8.h"
#include "history/backend.h"
#include "history/busy.h"
#include "history/schema.h"
#include "os/clock.h"
#include "os/entropy.h"
#include "os/thread.h"

#include <assert.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>

/*
 * However short the timeout, a server gets this long for a first try. A later one may find a lock
 * held, and has to outlast the server's own wait for that.
 */
enum { LEAST_FIRST_PATIENCE_MS = 1000, LEAST_PATIENCE_MS = 300 };

/* Both databases stop at about a gigabyte, and PostgreSQL does so by hanging up. */
enum { LARGEST_ROW = 900 << 20 };

enum format_state {
    FORMAT_1,
    FORMAT_MIGRATING, /* It is current within this transaction. */
    FORMAT_CURRENT
};

/* What a handle shares with its aside. Only the one whose ticket is being served may use it. */
struct shared {
    const struct backend *backend;
    void *connection; /* It is NULL if the store could not be opened. */
    enum format_state format;
    bool has_part_changed; /* The part under way has run a statement that is no SELECT. */
    bool has_replies_due;
    struct recent *recents;

    /* Any thread may use these. Tickets keep a busy queue from starving the host's own calls. */
    _Atomic int64_t timeout_ms;
    atomic_bool is_read_only;
    struct monitor monitor;
    uint64_t next_ticket, served_ticket;
};

struct settle_history {
    struct shared *shared;
    struct queue *queue;
    struct store_outcome outcome;
    int64_t waiting_since_ms;
    int64_t patience_ms; /* That of the try under way. */
};

/* One allocation, which begins with the handle that the host gets. */
struct handles {
    settle_history own, aside;
    struct shared shared;
};

settle_history *
store_new(void)
{
    struct handles *handles = malloc(sizeof *handles);

    if (!handles)
        return NULL;
    *handles = (struct handles){
        .own.shared = &handles->shared,
        .aside.shared = &handles->shared,
        .shared = {.monitor = MONITOR_READY},
    };
    return &handles->own;
}

settle_history *
store_aside(settle_history *history)
{
    return &((struct handles *)history)->aside;
}

void
store_set_queue(settle_history *history, struct queue *queue)
{
    history->queue = queue;
}

struct queue *
store_queue(const settle_history *history)
{
    return history->queue;
}

struct recent **
store_recents(const settle_history *history)
{
    return &history->shared->recents;
}

static void
take_connection(settle_history *history)
{
    struct shared *shared = history->shared;
    uint64_t ticket;

    monitor_enter(&shared->monitor);
    ticket = shared->next_ticket++;
    while (shared->served_ticket != ticket)
        monitor_wait(&shared->monitor);
    monitor_leave(&shared->monitor);
    history->patience_ms = MAX(MAX(shared->timeout_ms, LEAST_FIRST_PATIENCE_MS) -
                                   (monotonic_ms() - history->waiting_since_ms),
                               LEAST_PATIENCE_MS);
    if (shared->connection)
        shared->backend->serve(shared->connection, history);
}

static void
give_up_connection(struct shared *shared)
{
    shared->is_read_only = shared->connection && shared->backend->is_read_only(shared->connection);
    monitor_enter(&shared->monitor);
    shared->served_ticket++;
    monitor_announce(&shared->monitor);
    monitor_leave(&shared->monitor);
}

settle_status
store_connect(settle_history *history, const struct backend *backend, const char *location,
              settle_history_mode mode)
{
    struct shared *shared = history->shared;

    assert(!shared->connection);
    take_connection(history);
    history->outcome.status = SETTLE_OK;
    shared->backend = backend;
    shared->connection = backend->open(history, location, mode);
    if (history->outcome.status != SETTLE_OK && shared->connection) {
        backend->close(shared->connection);
        shared->connection = NULL;
    }
    give_up_connection(shared);
    return history->outcome.status;
}

void
store_free(settle_history *history)
{
    struct shared *shared = history->shared;

    if (shared->connection)
        shared->backend->close(shared->connection);
    monitor_fini(&shared->monitor);
    store_outcome_fini(&store_aside(history)->outcome);
    store_outcome_fini(&history->outcome);
    free(history);
}

const struct store_outcome *
store_outcome(const settle_history *history)
{
    return &history->outcome;
}

void
store_outcome_copy(struct store_outcome *to, const struct store_outcome *from)
{
    store_outcome_fini(to);
    to->status = from->status;
    if (from->status != SETTLE_OK)
        buf_printf(&to->error, "%s", store_outcome_text(from));
}

const char *
store_outcome_text(const struct store_outcome *outcome)
{
    if (outcome->status == SETTLE_OK)
        return "";
    return outcome->error.size > 0 ? outcome->error.data : settle_status_text(outcome->status);
}

void
store_outcome_fini(struct store_outcome *outcome)
{
    buf_fini(&outcome->error);
}

settle_status
store_adopt(settle_history *history, const struct store_outcome *outcome)
{
    store_outcome_copy(&history->outcome, outcome);
    return outcome->status;
}

settle_status
history_fail(settle_history *history, settle_status status, const char *format, ...)
{
    struct buf error = {0}; /* a fresh one, as an argument may be the last error */
    va_list arguments;

    va_start(arguments, format);
    buf_vprintf(&error, format, arguments);
    va_end(arguments);
    buf_fini(&history->outcome.error);
    history->outcome.error = error;
    return history->outcome.status = status;
}

const char *
settle_history_error(const settle_history *history)
{
    return history ? store_outcome_text(&history->outcome) : settle_status_text(SETTLE_ERR_NOMEM);
}

void
settle_history_set_timeout(settle_history *history, int64_t timeout_ms)
{
    history->shared->timeout_ms = MIN(MAX(timeout_ms, 0), NUMBER_MAX);
}

int64_t
history_timeout_ms(const settle_history *history)
{
    return history->shared->timeout_ms;
}

void
store_begin_waiting(settle_history *history, int64_t since_ms)
{
    history->waiting_since_ms = since_ms;
}

int64_t
store_patience_ms(const settle_history *history)
{
    return history->patience_ms;
}

bool
store_next_pause(const settle_history *history, int64_t since_ms, int64_t *pause_ms)
{
    struct busy_wait wait = {since_ms, history->shared->timeout_ms,
                             history->shared->backend->longest_pause_ms};
    int64_t now_us = clock_us(CLOCK_MONOTONIC);

    return busy_next_pause(wait, now_us / 1000, mix_bits((uint64_t)now_us), pause_ms);
}

settle_status
store_patiently(settle_history *history,
                settle_status (*attempt)(settle_history *history, void *context), void *context)
{
    int64_t since_ms = monotonic_ms(), pause_ms;
    settle_status status;

    store_begin_waiting(history, since_ms);
    while ((status = attempt(history, context)) == SETTLE_ERR_BUSY &&
           store_next_pause(history, since_ms, &pause_ms))
        thread_sleep_ms(pause_ms);
    return status;
}

settle_status
store_status(const settle_history *history)
{
    return history->outcome.status;
}

bool
store_is_read_only(const settle_history *history)
{
    return history->shared->is_read_only;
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
        history->shared->format = version == FORMAT_VERSION ? FORMAT_CURRENT : FORMAT_1;
    return version <= FORMAT_VERSION;
}

bool
store_is_format1(const settle_history *history)
{
    return history->shared->format == FORMAT_1;
}

void
store_migrate(settle_history *history, enum migration_step step)
{
    assert(history->shared->format == (step == MIGRATION_START ? FORMAT_1 : FORMAT_MIGRATING));
    history->shared->format = FORMAT_MIGRATING;
    if (history->outcome.status == SETTLE_OK)
        history->shared->backend->migrate(history->shared->connection, step);
}

/* Another process may have migrated the store. Of those that are about to, one goes first. */
static void
refresh_format(settle_history *history, enum store_access access)
{
    int64_t version;

    if (access == STORE_WRITE)
        store_lock(history, STR("\nformat")); /* No conversation has this name. */
    version = history->shared->backend->read_format(history->shared->connection);
    if (history->outcome.status == SETTLE_OK)
        store_accept_format(history, "the store", version);
}

void
store_begin(settle_history *history, enum store_access access)
{
    take_connection(history);
    history->outcome.status = SETTLE_OK;
    if (history->shared->connection)
        history->shared->backend->begin(history->shared->connection, access);
    else
        history_fail(history, SETTLE_ERR_USAGE, "the history could not be opened");
    if (history->outcome.status == SETTLE_OK && history->shared->format == FORMAT_1)
        refresh_format(history, access);
}

void
store_lock(settle_history *history, settle_str name)
{
    if (history->outcome.status == SETTLE_OK && history->shared->backend->lock) {
        history->shared->backend->lock(history->shared->connection, str_key(name));
        history->shared->has_replies_due = true;
    }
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
    if (history->outcome.status == SETTLE_OK && size > LARGEST_ROW)
        history_fail(history, SETTLE_ERR_STORE, "a message of over %d MiB cannot be stored",
                     LARGEST_ROW >> 20);
    if (history->outcome.status != SETTLE_OK)
        return;
    history->shared->has_part_changed |= !str_starts(str_of(sql), "SELECT");
    history->shared->has_replies_due = true;
    history->shared->backend->run(history->shared->connection,
                                  &(struct query){sql, values, on_row, context});
}

bool
store_wait(settle_history *history)
{
    if (history->outcome.status == SETTLE_OK && history->shared->backend->wait)
        history->shared->backend->wait(history->shared->connection);
    if (history->outcome.status == SETTLE_OK)
        history->shared->has_replies_due = false;
    return history->outcome.status == SETTLE_OK;
}

void
store_expect_batches(settle_history *history)
{
    const struct shared *shared = history->shared;

    if (history->outcome.status == SETTLE_OK && shared->backend->expect_batches)
        shared->backend->expect_batches(shared->connection);
}

void
store_begin_part(settle_history *history)
{
    history->shared->has_part_changed = false;
}

bool
store_end_part(settle_history *history)
{
    const struct shared *shared = history->shared;
    /* No back end gives these two, so its transaction is unharmed. */
    bool is_objection = history->outcome.status == SETTLE_ERR_CONFLICT ||
                        history->outcome.status == SETTLE_ERR_USAGE;

    if (is_objection && !shared->has_part_changed && !shared->has_replies_due)
        history->outcome.status = SETTLE_OK;
    return history->outcome.status == SETTLE_OK;
}

size_t
store_most_parts(const settle_history *history)
{
    return history->shared->backend ? history->shared->backend->most_parts : 1;
}

settle_status
store_end(settle_history *history)
{
    if (history->outcome.status == SETTLE_OK)
        history->shared->backend->commit(history->shared->connection);
    if (history->outcome.status != SETTLE_OK && history->shared->connection)
        history->shared->backend->rollback(history->shared->connection);
    if (history->shared->format == FORMAT_MIGRATING)
        history->shared->format = history->outcome.status == SETTLE_OK ? FORMAT_CURRENT : FORMAT_1;
    give_up_connection(history->shared);
    return history->outcome.status;
}

void
store_scrub(settle_history *history)
{
    assert(history->outcome.status == SETTLE_OK);
    take_connection(history);
    if (history->shared->backend->scrub)
        history->shared->backend->scrub(history->shared->connection);
    give_up_connection(history->shared);
    history->outcome.status = SETTLE_OK;
}

void
store_check(settle_history *history, settle_status status)
{
    if (status != SETTLE_OK && history->outcome.status == SETTLE_OK)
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
    if (history->outcome.status == SETTLE_OK && query->on_row)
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
