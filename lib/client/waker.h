/*
 * Wakes a loop from another thread or a signal handler. It is a socket, which any loop can watch.
 */
#ifndef CLIENT_WAKER_H
#define CLIENT_WAKER_H

#include <settle/base.h>

struct waker;

settle_status waker_new(struct waker **out);
void waker_free(struct waker *waker);

/* It is readable from waker_wake() until waker_reset(). */
int waker_socket(const struct waker *waker);

/* It is safe in any thread and in a signal handler. */
void waker_wake(struct waker *waker);

/* Call it before looking for what has happened, so that no later news is missed. */
void waker_reset(struct waker *waker);

#endif
