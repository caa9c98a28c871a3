#include "client/poller.h"

#include "base/str.h"
#include "os/clock.h"

#include <errno.h>
#include <sys/epoll.h>
#include <unistd.h>

enum { EVENTS_AT_ONCE = 128 };

/* A socket that cannot be watched stays silent, and its turn's stall timeout sees to that. */
static void
watch(int fd, int events, void **slot, void *user)
{
    struct poller *poller = user;
    struct epoll_event event = {
        .events =
            (events & SETTLE_READABLE ? EPOLLIN : 0U) | (events & SETTLE_WRITABLE ? EPOLLOUT : 0U),
        .data.fd = fd,
    };

    epoll_ctl(poller->fd,
              events == 0 ? EPOLL_CTL_DEL
              : *slot     ? EPOLL_CTL_MOD
                          : EPOLL_CTL_ADD,
              fd, &event);
    *slot = poller;
}

static void
set_timer(int64_t delay_ms, void *user)
{
    struct poller *poller = user;

    poller->timer_at = delay_ms < 0 ? INT64_MAX : monotonic_ms() + delay_ms;
}

const settle_loop poller_loop = {sizeof poller_loop, watch, set_timer};

settle_status
poller_init(struct poller *poller)
{
    *poller = (struct poller){epoll_create1(EPOLL_CLOEXEC), INT64_MAX};
    return poller->fd >= 0 ? SETTLE_OK : SETTLE_ERR_SYSTEM;
}

void
poller_fini(struct poller *poller)
{
    if (poller->fd >= 0)
        close(poller->fd);
}

settle_status
poller_run_once(struct poller *poller, settle_client *client)
{
    struct epoll_event events[EVENTS_AT_ONCE];
    int64_t delay = poller->timer_at - monotonic_ms();
    int count = epoll_wait(poller->fd, events, EVENTS_AT_ONCE, (int)MIN(MAX(delay, 0), INT32_MAX));

    if (count < 0 && errno != EINTR)
        return SETTLE_ERR_SYSTEM;
    for (int i = 0; i < count; i++)
        settle_client_on_ready(client, events[i].data.fd,
                               (events[i].events & ~(uint32_t)EPOLLOUT ? SETTLE_READABLE : 0) |
                                   (events[i].events & EPOLLOUT ? SETTLE_WRITABLE : 0));
    if (monotonic_ms() >= poller->timer_at) {
        poller->timer_at = INT64_MAX;
        settle_client_on_timer(client);
    }
    return SETTLE_OK;
}
