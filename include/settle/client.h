/** Turns over libcurl: one blocking call, or many on one thread, on settle's loop or the host's. */
#ifndef SETTLE_CLIENT_H
#define SETTLE_CLIENT_H

#include <settle/turn.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * It verifies TLS, reuses connections, speaks HTTP/2, honours the usual proxy variables and follows
 * no redirect. Only the history blocks its thread: a commit, or a journal entry, for one sync.
 */
typedef struct settle_client settle_client;

/**
 * @retval SETTLE_ERR_UNSUPPORTED The build has no libcurl.
 * @retval SETTLE_ERR_SYSTEM      There are no file descriptors left.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_client_new(settle_client **out);

/**
 * Release a client, but not from a callback, nor while another thread cancels one of its turns.
 * Turns that it still runs end as cancelled, with their callbacks.
 */
SETTLE_API void settle_client_free(settle_client *client);

/** Trust the certificates in this PEM file, instead of the system's. The path is copied. */
SETTLE_API SETTLE_MUST_USE settle_status settle_client_set_ca_file(settle_client *client,
                                                                   const char *path);

/**
 * Run a turn to its end, and any others that were started meanwhile. Not from a callback.
 * Returns settle_turn_status(), or an error of settle_client_start() or settle_client_wait().
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_client_run(settle_client *client,
                                                           settle_turn *turn);

/** Called once when a turn has ended. It may use the history, free the turn, and start others. */
typedef void settle_done_fn(settle_turn *turn, void *user);

/**
 * Have a turn run when the loop next does. It calls none of the turn's callbacks.
 * @param turn Borrowed until `done`, which may be NULL, or until it is freed.
 * @retval SETTLE_ERR_USAGE The turn has already begun.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_client_start(settle_client *client,
                                                             settle_turn *turn,
                                                             settle_done_fn *done, void *user);

/**
 * Run settle's own loop until every started turn has ended. Not from a callback.
 * @retval SETTLE_ERR_USAGE  The client is on the host's loop.
 * @retval SETTLE_ERR_SYSTEM Waiting failed.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_client_wait(settle_client *client);

enum { SETTLE_READABLE = 1, SETTLE_WRITABLE = 2 };

/** The host's event loop. Its callbacks must not call the client. */
typedef struct settle_loop {
    size_t size; /**< sizeof (settle_loop) */
    /**
     * Watch `fd` for these events, level-triggered, instead of those before; with 0, forget it.
     * `*slot` starts as NULL, and is the host's to keep its watcher in until then.
     */
    void (*watch)(int fd, int events, void **slot, void *user);
    /** Set the one timer, to fire once after `delay_ms`; with -1, stop it. */
    void (*set_timer)(int64_t delay_ms, void *user);
} settle_loop;

/**
 * Run on the host's loop, which is copied. With no turn running, the client has nothing watched
 * and no timer set.
 * @retval SETTLE_ERR_USAGE `loop` is incomplete, or a turn has been started.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_client_use_loop(settle_client *client,
                                                                const settle_loop *loop,
                                                                void *user);

/** Tell the client that a watched `fd` has these events, or an error. Callbacks run in here. */
SETTLE_API void settle_client_on_ready(settle_client *client, int fd, int events);

/** Tell the client that its timer has fired. Callbacks run in here. */
SETTLE_API void settle_client_on_timer(settle_client *client);

#ifdef __cplusplus
}
#endif

#endif
