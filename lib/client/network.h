/* libcurl's multi interface on a settle_loop, with the pool of connections that is in use. */
#ifndef CLIENT_NETWORK_H
#define CLIENT_NETWORK_H

#include "client/pool.h"

#include <settle/client.h>

/* The loop that a client runs on. */
struct host_loop {
    settle_loop callbacks;
    void *user;
};

/* Hears that the transfer with this CURLOPT_PRIVATE has ended. It must not call libcurl. */
typedef void network_end_fn(void *transfer, CURLcode result);

struct network;

/* `loop` is borrowed. It is NULL without memory. */
struct network *network_new(const struct host_loop *loop, network_end_fn *on_end);

/* It must have no transfers. */
void network_free(struct network *network);

/*
 * Has the handle share connections. Release the pool after the handle; it is NULL without memory.
 */
struct pool *network_join_pool(struct network *network, CURL *easy);

/* No later transfer uses a connection of this pool. */
void network_retire_pool(struct network *network, const struct pool *pool);

/* Neither may be called while libcurl runs. Adding fails without memory. */
bool network_add(struct network *network, CURL *easy);
void network_remove(struct network *network, CURL *easy);

/* Whether the caller is inside one of libcurl's callbacks. */
bool network_is_running(const struct network *network);

/*
 * These two run libcurl, and so the callbacks of transfers. The second is harmless if it is early.
 */
void network_on_ready(struct network *network, int fd, int readiness);
void network_on_timer(struct network *network);

/* When network_on_timer() is due, on monotonic_ms(); INT64_MAX for never. */
int64_t network_deadline(const struct network *network);

#endif
