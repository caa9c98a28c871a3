#include "client/waker.h"

#include "os/socket.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { WATCHED_END, WRITTEN_END, END_COUNT };

struct waker {
    uv_os_sock_t ends[END_COUNT];
    atomic_bool is_woken; /* A byte is on its way, so further wakes need no call to the system. */
};

settle_status
waker_new(struct waker **out)
{
    struct waker *waker = malloc(sizeof *waker);

    *out = NULL;
    if (!waker)
        return SETTLE_ERR_NOMEM;
    if (uv_socketpair(SOCK_STREAM, 0, waker->ends, UV_NONBLOCK_PIPE, UV_NONBLOCK_PIPE) != 0) {
        free(waker);
        return SETTLE_ERR_SYSTEM;
    }
    atomic_init(&waker->is_woken, false);
    *out = waker;
    return SETTLE_OK;
}

void
waker_free(struct waker *waker)
{
    if (!waker)
        return;
    socket_close(waker->ends[WATCHED_END]);
    socket_close(waker->ends[WRITTEN_END]);
    free(waker);
}

int
waker_socket(const struct waker *waker)
{
    return (int)waker->ends[WATCHED_END];
}

void
waker_wake(struct waker *waker)
{
    int interrupted_errno = errno;

    if (!atomic_exchange(&waker->is_woken, true))
        send(waker->ends[WRITTEN_END], "", 1, 0);
    errno = interrupted_errno;
}

void
waker_reset(struct waker *waker)
{
    char byte;

    /* The flag stays set until its byte is read, so there is never more than one. */
    if (recv(waker->ends[WATCHED_END], &byte, 1, 0) == 1)
        atomic_store(&waker->is_woken, false);
}
