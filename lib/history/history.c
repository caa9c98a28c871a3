/* A history's handle: opening it, its errors, and waiting for a busy store. */
#include "history/store.h"

#include "base/clock.h"

#include <stdlib.h>

enum { DEFAULT_TIMEOUT_MS = 30000, FIRST_PAUSE_US = 1000 };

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
    int64_t deadline_us = clock_us(CLOCK_MONOTONIC) + history->timeout_ms * 1000,
            bound_us = FIRST_PAUSE_US;

    for (;;) {
        settle_status status = attempt(history, context);
        int64_t now_us, pause_us;

        if (status != SETTLE_ERR_BUSY || (now_us = clock_us(CLOCK_MONOTONIC)) >= deadline_us)
            return status;
        /* With equal pauses, writers would fall into step and the same one would keep losing. */
        pause_us = (int64_t)(mix_bits((uint64_t)now_us) % (uint64_t)bound_us);
        pause_us = MIN(pause_us, deadline_us - now_us);
        nanosleep(&(struct timespec){.tv_nsec = (long)pause_us * 1000}, NULL);
        bound_us = MIN(2 * bound_us, history->backend->longest_pause_ms * 1000);
    }
}

/* What comes before "://" in a URL; empty for a path. */
static settle_str
scheme_of(settle_str location)
{
    const char *end = str_find(location, STR("://"));
    settle_str scheme = end ? str_trim(str_between(location.data, end)) : STR("");

    return str_is_made_of(scheme, "+-.:") ? scheme : STR("");
}

/* A URL may hold a password, so one that is mistyped must not be echoed as a file's name. */
static settle_status
choose_backend(settle_history *history, settle_str location)
{
    if (str_starts(location, "postgresql://") || str_starts(location, "postgres://")) {
#ifdef SETTLE_HAVE_POSTGRESQL
        history->backend = &postgres_backend;
        return SETTLE_OK;
#else
        return history_fail(history, SETTLE_ERR_UNSUPPORTED,
                            "this build of settle has no PostgreSQL: build it with libpq");
#endif
    }
    if (scheme_of(location).size > 0)
        return history_fail(history, SETTLE_ERR_USAGE,
                            "a history's URL must start with postgresql://");
    history->backend = &sqlite_backend;
    return SETTLE_OK;
}

static settle_status
try_connect(settle_history *history, void *unused)
{
    (void)unused;
    history->status = SETTLE_OK;
    history->backend->connect(history);
    history->is_open = history->status == SETTLE_OK;
    return history->status;
}

settle_status
settle_history_open(settle_history **out, const char *location, settle_history_mode mode)
{
    settle_history *history = *out = calloc(1, sizeof *history);
    struct buf copy = {0};
    size_t size;

    if (!history)
        return SETTLE_ERR_NOMEM;
    history->mode = mode;
    history->timeout_ms = DEFAULT_TIMEOUT_MS;
    if (choose_backend(history, str_of(location)) != SETTLE_OK)
        return history->status;
    if (location) {
        buf_add_text(&copy, location);
        store_check(history, buf_release(&copy, &history->location, &size));
    }
    return history->status == SETTLE_OK ? history_patiently(history, try_connect, NULL)
                                        : history->status;
}

void
settle_history_close(settle_history *history)
{
    if (!history)
        return;
    if (history->connection)
        history->backend->disconnect(history);
    buf_fini(&history->error);
    free(history->location);
    free(history);
}
