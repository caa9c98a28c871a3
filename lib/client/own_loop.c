#include "client/own_loop.h"

#include "base/str.h"
#include "os/clock.h"

#include <stdlib.h>
#include <uv.h>

struct own_loop {
    uv_loop_t uv;
    uv_timer_t alarm; /* It only ends a wait, so that sockets are always heard before the timer. */
    settle_client *client;
    int64_t timer_at;     /* On monotonic_ms(); INT64_MAX if the client's timer is not set. */
    settle_status status; /* Why a socket could not be watched, until that has been reported. */
};

struct watcher {
    uv_poll_t poll;
    int fd;
    int readiness;
};

static void on_ready(uv_poll_t *poll, int error, int events);

static void
start_watching(struct watcher *watcher)
{
    uv_poll_start(&watcher->poll,
                  (watcher->readiness & SETTLE_READABLE ? UV_READABLE : 0) |
                      (watcher->readiness & SETTLE_WRITABLE ? UV_WRITABLE : 0),
                  on_ready);
}

static void
on_ready(uv_poll_t *poll, int error, int events)
{
    const struct own_loop *loop = poll->loop->data;
    struct watcher *watcher = poll->data;
    int readiness =
        (events & UV_READABLE ? SETTLE_READABLE : 0) | (events & UV_WRITABLE ? SETTLE_WRITABLE : 0);

    /* libuv stops watching at an error, but libcurl may first have bytes to read. */
    if (error != 0) {
        start_watching(watcher);
        readiness = SETTLE_READABLE | watcher->readiness;
    }
    settle_client_on_ready(loop->client, watcher->fd, readiness);
}

static struct watcher *
new_watcher(struct own_loop *loop, int fd)
{
    struct watcher *watcher = calloc(1, sizeof *watcher);

    if (!watcher || uv_poll_init_socket(&loop->uv, &watcher->poll, (uv_os_sock_t)fd) != 0) {
        loop->status = watcher ? SETTLE_ERR_SYSTEM : SETTLE_ERR_NOMEM;
        free(watcher);
        return NULL;
    }
    watcher->poll.data = watcher;
    watcher->fd = fd;
    return watcher;
}

/* A handle's memory is libuv's until its close has come round. */
static void
free_watcher(uv_handle_t *poll)
{
    free(poll->data);
}

static void
watch(int fd, int readiness, void **slot, void *user)
{
    struct watcher *watcher = *slot;

    if (readiness == 0) {
        if (watcher)
            uv_close((uv_handle_t *)&watcher->poll, free_watcher);
        return;
    }
    if (!watcher)
        *slot = watcher = new_watcher(user, fd);
    /* Each start costs two calls to the system, even if it changes nothing. */
    if (watcher && watcher->readiness != readiness) {
        watcher->readiness = readiness;
        start_watching(watcher);
    }
}

static void
set_timer(int64_t delay_ms, void *user)
{
    struct own_loop *loop = user;

    loop->timer_at = delay_ms < 0 ? INT64_MAX : monotonic_ms() + delay_ms;
}

const settle_loop own_loop_callbacks = {sizeof own_loop_callbacks, watch, set_timer};

settle_status
own_loop_new(struct own_loop **out, settle_client *client)
{
    struct own_loop *loop = malloc(sizeof *loop);
    int error;

    *out = NULL;
    if (!loop)
        return SETTLE_ERR_NOMEM;
    *loop = (struct own_loop){.uv.data = loop, .client = client, .timer_at = INT64_MAX};
    error = uv_loop_init(&loop->uv);
    if (error != 0) {
        free(loop);
        return error == UV_ENOMEM ? SETTLE_ERR_NOMEM : SETTLE_ERR_SYSTEM;
    }
    uv_timer_init(&loop->uv, &loop->alarm);
    *out = loop;
    return SETTLE_OK;
}

static void
close_handle(uv_handle_t *handle, void *unused)
{
    (void)unused;
    if (!uv_is_closing(handle))
        uv_close(handle, handle->type == UV_POLL ? free_watcher : NULL);
}

void
own_loop_free(struct own_loop *loop)
{
    if (!loop)
        return;
    uv_walk(&loop->uv, close_handle, NULL);
    uv_run(&loop->uv, UV_RUN_DEFAULT);
    uv_loop_close(&loop->uv);
    free(loop);
}

/* Before 1.45, libuv would go on to wait after a timer that was due from the start. */
static void
end_wait(uv_timer_t *alarm)
{
    uv_stop(alarm->loop);
}

settle_status
own_loop_run_once(struct own_loop *loop, int64_t most_ms)
{
    int64_t delay_ms = MIN(loop->timer_at - monotonic_ms(), most_ms);
    settle_status status = loop->status;

    loop->status = SETTLE_OK;
    if (status != SETTLE_OK)
        return status;
    uv_update_time(&loop->uv);
    uv_timer_start(&loop->alarm, end_wait, (uint64_t)MAX(delay_ms, 0), 0);
    uv_run(&loop->uv, UV_RUN_ONCE);
    if (monotonic_ms() >= loop->timer_at) {
        loop->timer_at = INT64_MAX;
        settle_client_on_timer(loop->client);
    }
    return SETTLE_OK;
}
