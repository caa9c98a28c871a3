#include "client/network.h"

#include "os/clock.h"

#include <assert.h>
#include <stdlib.h>

struct network {
    CURLM *multi;
    const struct host_loop *loop;
    network_end_fn *on_end;
    struct pool *pool; /* NULL until a transfer needs one. */
    int64_t deadline;
    bool is_running;
};

/* Windows has wider sockets than an int, but promises that only their low 32 bits are used. */
static int
on_socket(CURL *easy, curl_socket_t socket, int what, void *user, void *slot)
{
    const struct network *network = user;
    int readiness = what == CURL_POLL_REMOVE ? 0
                                             : (what & CURL_POLL_IN ? SETTLE_READABLE : 0) |
                                                   (what & CURL_POLL_OUT ? SETTLE_WRITABLE : 0);

    (void)easy;
    network->loop->callbacks.watch((int)socket, readiness, &slot, network->loop->user);
    if (what != CURL_POLL_REMOVE)
        curl_multi_assign(network->multi, socket, readiness != 0 ? slot : NULL);
    return 0;
}

static int
set_deadline(CURLM *multi, long delay_ms, void *user)
{
    struct network *network = user;

    (void)multi;
    network->deadline = delay_ms < 0 ? INT64_MAX : monotonic_ms() + delay_ms;
    return 0;
}

struct network *
network_new(const struct host_loop *loop, network_end_fn *on_end)
{
    struct network *network = malloc(sizeof *network);
    CURLM *multi = network ? curl_multi_init() : NULL;

    if (!multi) {
        free(network);
        return NULL;
    }
    *network =
        (struct network){.multi = multi, .loop = loop, .on_end = on_end, .deadline = INT64_MAX};
    curl_multi_setopt(multi, CURLMOPT_SOCKETFUNCTION, on_socket);
    curl_multi_setopt(multi, CURLMOPT_SOCKETDATA, network);
    curl_multi_setopt(multi, CURLMOPT_TIMERFUNCTION, set_deadline);
    curl_multi_setopt(multi, CURLMOPT_TIMERDATA, network);
    return network;
}

void
network_free(struct network *network)
{
    if (!network)
        return;
    pool_release(network->pool);
    curl_multi_cleanup(network->multi);
    free(network);
}

struct pool *
network_join_pool(struct network *network, CURL *easy)
{
    if (!network->pool)
        network->pool = pool_new();
    return network->pool ? pool_join(network->pool, easy) : NULL;
}

void
network_retire_pool(struct network *network, const struct pool *pool)
{
    if (pool == network->pool) {
        pool_release(network->pool);
        network->pool = NULL;
    }
}

bool
network_add(struct network *network, CURL *easy)
{
    assert(!network->is_running);
    return curl_multi_add_handle(network->multi, easy) == CURLM_OK;
}

void
network_remove(struct network *network, CURL *easy)
{
    assert(!network->is_running);
    curl_multi_remove_handle(network->multi, easy);
}

bool
network_is_running(const struct network *network)
{
    return network->is_running;
}

static void
run(struct network *network, curl_socket_t socket, int events)
{
    const CURLMsg *message;
    int count;

    network->is_running = true;
    curl_multi_socket_action(network->multi, socket, events, &count);
    network->is_running = false;
    while ((message = curl_multi_info_read(network->multi, &count)) != NULL) {
        void *transfer = NULL;

        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &transfer);
        network->on_end(transfer, message->data.result);
    }
}

void
network_on_ready(struct network *network, int fd, int readiness)
{
    run(network, (curl_socket_t)fd,
        (readiness & SETTLE_READABLE ? CURL_CSELECT_IN : 0) |
            (readiness & SETTLE_WRITABLE ? CURL_CSELECT_OUT : 0));
}

void
network_on_timer(struct network *network)
{
    long delay_ms = -1;

    if (monotonic_ms() < network->deadline)
        return;
    run(network, CURL_SOCKET_TIMEOUT, 0);
    /* libcurl does not say again when its timer is due, if by its finer clock it was not yet. */
    curl_multi_timeout(network->multi, &delay_ms);
    set_deadline(network->multi, delay_ms, network);
}

int64_t
network_deadline(const struct network *network)
{
    return network->deadline;
}
