/* Turns over libcurl: one blocking call, or many on one thread, on settle's loop or the host's. */
#ifndef SETTLE_CLIENT_H
#define SETTLE_CLIENT_H

#include <settle/turn.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * Runs any number of turns over the network, on one thread at a time. It verifies TLS, reuses
 * connections, speaks HTTP/2, honours the usual proxy variables and follows no redirect. Its loop
 * never waits for a history: loads and commits run on the history's own thread, and commits that
 * are ready together share one sync.
 *
 * A callback of one turn may start turns and free other ones. One that blocks holds up all turns,
 * but that time does not count against their servers. A forked child may use a client that had no
 * turns at the fork, and makes its own connections.
 */
typedef struct settle_client settle_client;

/**
 * Make a client, which runs on its own loop unless settle_client_use_loop() is called. It reads
 * SSL_CERT_FILE and SSL_CERT_DIR, which stand for the system's file and folder of certificates. If
 * a standard stream is closed, it opens /dev/null in its place.
 * @param[out] out The caller releases it with settle_client_free(). It is NULL on failure.
 * @retval SETTLE_ERR_UNSUPPORTED The build has no libcurl.
 * @retval SETTLE_ERR_SYSTEM      The process has too many files open.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_client_new(settle_client **out);

/**
 * Release a client, but not from a callback, nor while another thread cancels one of its turns.
 * Turns that it still runs end as cancelled, with their callbacks, and stay the caller's to free.
 * It takes no further turns meanwhile. It waits for their writes to the history, on the host's loop
 * too, so a turn whose commit had begun may still end as committed. NULL is harmless.
 */
SETTLE_API void settle_client_free(settle_client *client);

/**
 * Have later requests trust the certificates in a PEM file, instead of the system's. The path is
 * copied. The file is read only to connect, so a bad one shows as SETTLE_FAULT_CERTIFICATE.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_client_set_ca_file(settle_client *client,
                                                                   const char *path);

/**
 * Run a turn, and block until it and every other turn started on this client have ended. Their
 * callbacks run in here. Do not call it from one.
 * @return The turn's settle_turn_status(), which is SETTLE_OK once its answer is committed.
 * @retval SETTLE_ERR_USAGE  Also if the turn had begun, or the client is on the host's loop.
 * @retval SETTLE_ERR_SYSTEM Waiting for the sockets failed.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_client_run(settle_client *client,
                                                           settle_turn *turn);

/**
 * Called once, on the client's thread, when a turn has ended in any way; settle_turn_status() says
 * how. It may free any turn, and start others. It may use the history, but a write there blocks all
 * turns for its sync, which settle_history_queue_result() does not.
 */
typedef void settle_done_fn(settle_turn *turn, void *user);

/**
 * Add a turn, which begins when the client's loop next runs. No callback of the turn runs in here.
 * @param turn Borrowed until it ends. Freeing it earlier stops it, and `done` is not called.
 * @param done Called with `user` when the turn has ended. It may be NULL.
 * @retval SETTLE_ERR_USAGE     The turn has already begun, or has been given to a client.
 * @retval SETTLE_ERR_CANCELLED The client is being freed.
 * @retval SETTLE_ERR_SYSTEM    In a forked child, the process has too many files open.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_client_start(settle_client *client,
                                                             settle_turn *turn,
                                                             settle_done_fn *done, void *user);

/**
 * Run the client's own loop until every started turn has ended. Their callbacks run in here. Do not
 * call it from one.
 * @retval SETTLE_OK         All have ended, committed or not.
 * @retval SETTLE_ERR_USAGE  The client is on the host's loop.
 * @retval SETTLE_ERR_SYSTEM Waiting for the sockets failed.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_client_wait(settle_client *client);

/**
 * Run the client's own loop until it has done some work, or for at most `timeout_ms` milliseconds,
 * for a host that has a little to do in between, such as to draw. A negative timeout is none. With
 * no turn running, it returns at once. Callbacks run in here. Do not call it from one.
 * @retval SETTLE_ERR_USAGE  The client is on the host's loop.
 * @retval SETTLE_ERR_SYSTEM Waiting for the sockets failed.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_client_wait_once(settle_client *client,
                                                                 int64_t timeout_ms);

/** The bits of a file descriptor's readiness, for settle_loop and settle_client_on_ready(). */
enum {
    /** The file descriptor can be read without blocking, as with POLLIN. */
    SETTLE_READABLE = 1,
    /** The file descriptor can be written without blocking, as with POLLOUT. */
    SETTLE_WRITABLE = 2
};

/**
 * The host's own event loop, for settle_client_use_loop(). Both callbacks are needed. Each `fd` is
 * a socket. On Windows it is the SOCKET itself, whose value fits an int, and no descriptor of the C
 * runtime.
 */
typedef struct settle_loop {
    /** Set this to sizeof (settle_loop), so that the struct can grow. */
    size_t size;
    /**
     * Watch `fd`, level-triggered, for the SETTLE_READABLE and SETTLE_WRITABLE bits of `readiness`
     * instead of any before, and report them to settle_client_on_ready(). With 0, forget `fd`.
     * `*slot` starts as NULL, and is the host's to keep its watcher in until then. It must not call
     * the client.
     */
    void (*watch)(int fd, int readiness, void **slot, void *user);
    /**
     * Set the client's one timer to call settle_client_on_timer() once, after `delay_ms`
     * milliseconds; with -1, stop it. It must not call the client, even for a delay of 0.
     */
    void (*set_timer)(int64_t delay_ms, void *user);
} settle_loop;

/**
 * Have a client run on the host's loop from now on. With no turn running, the client has nothing
 * watched and no timer set.
 * @param loop Copied. Its callbacks get `user`.
 * @retval SETTLE_ERR_USAGE `loop` has an unknown size or lacks a callback, or a turn has already
 *                          been started.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_client_use_loop(settle_client *client,
                                                                const settle_loop *loop,
                                                                void *user);

/**
 * Tell a client on the host's loop that a watched `fd` is ready, or has an error. The callbacks of
 * its turns run in here.
 * @param readiness SETTLE_READABLE, SETTLE_WRITABLE or both. Report an error as readable.
 */
SETTLE_API void settle_client_on_ready(settle_client *client, int fd, int readiness);

/** Tell a client on the host's loop that its timer has fired. Its turns' callbacks run in here. */
SETTLE_API void settle_client_on_timer(settle_client *client);

#ifdef __cplusplus
}
#endif

#endif
