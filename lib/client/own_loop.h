/* settle's own event loop, on libuv. To the client it is a host like any other. */
#ifndef CLIENT_OWN_LOOP_H
#define CLIENT_OWN_LOOP_H

#include <settle/client.h>

struct own_loop;

/* Their user is an own_loop. */
extern const settle_loop own_loop_callbacks;

/* libuv aborts if it finds no descriptors here, so ask descriptors_are_spare() first. */
settle_status own_loop_new(struct own_loop **out, settle_client *client);

/* The client must not use it again. */
void own_loop_free(struct own_loop *loop);

/* Waits once, for at most `most_ms`, and tells the client what happened. */
settle_status own_loop_run_once(struct own_loop *loop, int64_t most_ms);

#endif
