/** One turn: request, stream, decide, commit. It owns no socket and no clock. */
#ifndef SETTLE_TURN_H
#define SETTLE_TURN_H

#include <settle/config.h>
#include <settle/history.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * Give it input, then run it with settle_client, or drive it with settle_turn_step(). With no
 * input it resumes from the tool results in the history. A turn runs once.
 */
typedef struct settle_turn settle_turn;

/**
 * Make a turn. It does no I/O.
 * @param config, history Borrowed; they must outlive the turn. It counts as a user of `history`,
 *                        so turns that share one handle share one thread.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_turn_new(settle_turn **out,
                                                         const settle_config *config,
                                                         settle_history *history,
                                                         const char *conversation);

/** Release a turn, and discard what is not committed. A client that runs it lets it go. No events.
 */
SETTLE_API void settle_turn_free(settle_turn *turn);

/**
 * Have `fn`, unless NULL, called for each event. It may call settle_turn_cancel() and the turn's
 * const functions. The config's hooks get the same `user`.
 */
SETTLE_API void settle_turn_on_event(settle_turn *turn, settle_event_fn *fn, void *user);

/**
 * Have `fn` called with each response as a capture for SETTLE_CAPTURE_SAVED, piece by piece, with
 * keys masked and only the headers that settle reads.
 */
SETTLE_API void settle_turn_on_capture(settle_turn *turn,
                                       void (*fn)(int attempt, settle_str piece, void *user),
                                       void *user);

/** Seed the jitter, for an exact replay. */
SETTLE_API void settle_turn_set_seed(settle_turn *turn, uint64_t seed);

/**
 * Add text to the prompt. It is copied, and bad UTF-8 becomes U+FFFD.
 * @retval SETTLE_ERR_USAGE It is blank, or the turn has begun.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_turn_add_text(settle_turn *turn, const char *text,
                                                              size_t size);

/**
 * Add the bytes of a PNG, JPEG, GIF or WebP image to the prompt. They are copied.
 * @retval SETTLE_ERR_INPUT They are none of those.
 * @retval SETTLE_ERR_USAGE The turn has begun.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_turn_add_image(settle_turn *turn, const void *bytes,
                                                               size_t size);

/**
 * Make this turn compact the conversation instead of answering. Its message is the summary.
 * @retval SETTLE_ERR_USAGE It has a prompt, or has begun.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_turn_compact(settle_turn *turn);

/**
 * Write the body of the first request that a turn would send, instead of running it. It needs no
 * key and no input, writes nothing, and shows open calls as a prompt would close them.
 * @param[out] body NUL-terminated; the caller releases it with settle_free().
 * @retval SETTLE_ERR_USAGE The turn has begun, has no model, or has nothing to send.
 * Other errors are the history's. After an error, settle_turn_fault() says more.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_turn_export(settle_turn *turn, char **body,
                                                            size_t *size);

/** Have the turn end as cancelled. Safe in a callback, another thread or a signal handler. */
SETTLE_API void settle_turn_cancel(settle_turn *turn);

/** What the host is to do before it calls settle_turn_step() again. */
typedef enum settle_step {
    /** Drop any earlier connection, and start to send settle_turn_request(). */
    SETTLE_STEP_SEND,
    /** Pass what arrives to settle_turn_stream(), and its end; wait no longer than the deadline. */
    SETTLE_STEP_RECEIVE,
    /** Drop any connection, and wait until the deadline. */
    SETTLE_STEP_WAIT,
    /** Drop any connection; the turn has its status. */
    SETTLE_STEP_DONE
} settle_step;

/**
 * Move the turn on. It never sleeps, but a write to the history blocks for one sync. Calling it
 * early is harmless.
 * @param now_ms From a clock that never goes back. If it counts from the Unix epoch, a Retry-After
 *               date is understood even without a Date header.
 */
SETTLE_API settle_step settle_turn_step(settle_turn *turn, int64_t now_ms);

/** The time by which to call settle_turn_step() again, whatever happens; INT64_MAX for none. */
SETTLE_API int64_t settle_turn_deadline(const settle_turn *turn);

/** An HTTP POST. Its headers hold the key. */
typedef struct settle_request {
    const char *url;
    bool is_tls;                /**< this and the next three are the parts of `url` */
    const char *host;           /**< an IPv6 address without its brackets */
    const char *port;           /**< never empty */
    const char *target;         /**< the path and the query */
    const char *const *headers; /**< "Name: value" lines, ended by NULL; no Host or length */
    settle_str body;
} settle_request;

/** The request under way, or NULL. It lasts until a step other than SETTLE_STEP_RECEIVE. */
SETTLE_API const settle_request *settle_turn_request(const settle_turn *turn);

/**
 * The stream for its response, or NULL; the turn's, and lasting as long as the request. Give it the
 * status, headers and body, itself or through a settle_capture, then finish or abort it.
 */
SETTLE_API settle_stream *settle_turn_stream(settle_turn *turn);

/**
 * How a turn ended.
 * @retval SETTLE_OK            It is committed.
 * @retval SETTLE_ERR_FAULT     Recovery failed.
 * @retval SETTLE_ERR_CANCELLED
 * @retval SETTLE_ERR_USAGE     It has not ended; or it sent nothing, for want of a model, a key, a
 *                              prompt or a tool's result.
 * @retval SETTLE_ERR_CONFLICT, SETTLE_ERR_BUSY, SETTLE_ERR_STORE
 *                              The history refused. If there is a message, see
 * settle_turn_commit().
 */
SETTLE_API settle_status settle_turn_status(const settle_turn *turn);

/**
 * The answer, its pieces joined, or NULL. One that the history refused shows no calls. It lasts as
 * long as the turn.
 */
SETTLE_API const settle_message *settle_turn_message(const settle_turn *turn);

/** Why the turn ended without a commit, or NULL. It lasts as long as the turn. */
SETTLE_API const settle_fault *settle_turn_fault(const settle_turn *turn);

/** That fault's message, as the other handles give their errors; "" if there is none. */
SETTLE_API const char *settle_turn_error(const settle_turn *turn);

/** What was tried, from 0; NULL past the last. Each lasts as long as the turn. */
SETTLE_API const settle_attempt *settle_turn_attempt(const settle_turn *turn, size_t index);

/**
 * Commit an answer that the history refused, waiting as its own calls do. One that had landed after
 * all is not stored twice. It gives no events; call settle_turn_message() again for the calls.
 * @param fork NULL for the same conversation, or the name of a new one that forks from it as it was
 *             when the turn began.
 * @retval SETTLE_ERR_USAGE There is no such answer. Other errors are settle_history_commit()'s.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_turn_commit(settle_turn *turn, const char *fork);

#ifdef __cplusplus
}
#endif

#endif
