/* settle's own event loop, on epoll. To the client it is a host like any other. */
#ifndef CLIENT_POLLER_H
#define CLIENT_POLLER_H

#include <settle/client.h>

struct poller {
    int fd;
    int64_t timer_at; /* on monotonic_ms(); INT64_MAX if it is not set */
};

/* Its user is a poller. */
extern const settle_loop poller_loop;

settle_status poller_init(struct poller *poller);
void poller_fini(struct poller *poller);

/* Waits once, and tells the client what happened. */
settle_status poller_run_once(struct poller *poller, settle_client *client);

#endif
