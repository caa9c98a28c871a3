#include "live/loop.h"

#include "shell/clock.h"
#include "shell/print.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>

struct loop {
    struct pollfd *watched; /* a free entry has a negative descriptor, which poll() skips */
    size_t count;
    int64_t timer_ms;
    bool is_done;
};

static struct pollfd *
find_entry(const struct loop *loop, int fd)
{
    for (size_t i = 0; i < loop->count; i++)
        if (loop->watched[i].fd == fd)
            return &loop->watched[i];
    return NULL;
}

static void
watch(int fd, int readiness, void **slot, void *user)
{
    struct loop *loop = user;
    struct pollfd *entry = find_entry(loop, fd);
    int wanted =
        (readiness & SETTLE_READABLE ? POLLIN : 0) | (readiness & SETTLE_WRITABLE ? POLLOUT : 0);

    (void)slot;
    if (!entry)
        entry = find_entry(loop, -1);
    if (!entry) {
        loop->watched = array_grow(loop->watched, loop->count, sizeof *entry);
        entry = &loop->watched[loop->count++];
    }
    *entry = (struct pollfd){.fd = readiness != 0 ? fd : -1, .events = (short)wanted};
}

static void
set_timer(int64_t delay_ms, void *user)
{
    struct loop *loop = user;

    loop->timer_ms = delay_ms < 0 ? NEVER : clock_ms() + delay_ms;
}

static void
on_done(settle_turn *turn, void *user)
{
    struct loop *loop = user;

    (void)turn;
    loop->is_done = true;
}

static void
dispatch(struct loop *loop, settle_client *client)
{
    for (size_t i = 0; i < loop->count; i++) {
        struct pollfd entry = loop->watched[i];
        int readiness = (entry.revents & ~POLLOUT ? SETTLE_READABLE : 0) |
                        (entry.revents & POLLOUT ? SETTLE_WRITABLE : 0);

        if (readiness != 0)
            settle_client_on_ready(client, entry.fd, readiness);
    }
    if (loop->timer_ms <= clock_ms()) {
        loop->timer_ms = NEVER;
        settle_client_on_timer(client);
    }
}

static bool
run_until_done(struct loop *loop, settle_client *client, struct view *view)
{
    while (!loop->is_done) {
        int64_t tick_ms = view_tick(view);
        int timeout = timeout_until(tick_ms < loop->timer_ms ? tick_ms : loop->timer_ms);

        if (poll(loop->watched, loop->count, timeout) >= 0)
            dispatch(loop, client);
        else if (errno != EINTR)
            return complain("cannot wait for the server: %s", strerror(errno));
    }
    return true;
}

bool
loop_run(settle_client *client, settle_turn *turn, struct view *view)
{
    static const settle_loop callbacks = {sizeof callbacks, watch, set_timer};
    struct loop loop = {.timer_ms = NEVER};
    bool has_run;

    must_succeed(settle_client_use_loop(client, &callbacks, &loop));
    must_succeed(settle_client_start(client, turn, on_done, &loop));
    has_run = run_until_done(&loop, client, view);
    settle_client_free(client); /* it may call the loop to the last */
    free(loop.watched);
    return has_run;
}
