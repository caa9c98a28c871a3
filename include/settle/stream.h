/* One response: bytes in, events out, then a valid message or a fault. It does no I/O. */
#ifndef SETTLE_STREAM_H
#define SETTLE_STREAM_H

#include <settle/event.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * Reads and judges one response of a model: its bytes go in, events come out, and it ends with a
 * valid message or a fault. It does no I/O. Use it from one thread at a time.
 */
typedef struct settle_stream settle_stream;

/** The limits on one response, for settle_stream_set_limit() and settle_config_set_limit(). */
typedef enum settle_limit {
    /**
     * The most bytes in one frame (a server-sent event) or in a whole JSON body, before
     * SETTLE_FAULT_TOO_LARGE: 64 MiB by default, and at most INT32_MAX.
     */
    SETTLE_LIMIT_EVENT_BYTES,
    /**
     * The most bytes that are kept of a response, before SETTLE_FAULT_TOO_LARGE: 256 MiB by
     * default, and at most INT32_MAX.
     */
    SETTLE_LIMIT_CONTENT_BYTES,
    /** The most bytes in a response's body, before SETTLE_FAULT_TOO_LARGE: 1 GiB by default. */
    SETTLE_LIMIT_RESPONSE_BYTES,
    /** The deepest nesting of JSON, before SETTLE_FAULT_TOO_LARGE: 256 by default, up to 2,048. */
    SETTLE_LIMIT_DEPTH,
    /** The most blocks in a response, before SETTLE_FAULT_TOO_LARGE: 10,000 by default. */
    SETTLE_LIMIT_BLOCKS,
    /**
     * The most bytes that are read of an error's body: 1 MiB by default, and at most INT32_MAX. A
     * longer error is judged by its start.
     */
    SETTLE_LIMIT_ERROR_BYTES
} settle_limit;

/**
 * Make a stream for one response, with the default limits.
 * @param[out] out The caller releases it with settle_stream_free(). It is NULL on failure.
 * @param dialect  The response's dialect, or SETTLE_DIALECT_AUTO to have it detected.
 * @retval SETTLE_ERR_USAGE There is no such dialect.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_stream_new(settle_stream **out,
                                                           settle_dialect dialect);

/**
 * Have `fn` called with `user` for each event about a block, inside the calls that feed or end the
 * stream. It replaces any earlier callback, and NULL stops the events. For a turn's stream, use
 * settle_turn_on_event() instead.
 */
SETTLE_API void settle_stream_on_event(settle_stream *stream, settle_event_fn *fn, void *user);

/**
 * Change a limit on the size of the response, before any of its body is fed.
 * @retval SETTLE_ERR_USAGE The value is under 1 or past the limit's maximum, or feeding has begun.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_stream_set_limit(settle_stream *stream,
                                                                 settle_limit limit, int64_t value);

/**
 * Tell the stream the token limit that its request had; by default 0, for none. Some servers show
 * that an answer was cut only by reporting exactly that many tokens.
 */
SETTLE_API void settle_stream_set_max_tokens(settle_stream *stream, int64_t max_tokens);

/**
 * Give the response's HTTP status. From 300 up the body is read as an error, and with no status as
 * that of a 200. Once feeding has begun, the call is ignored.
 */
SETTLE_API void settle_stream_set_status(settle_stream *stream, int status);

/**
 * Give one of the response's headers, after the status and before the body. The stream reads a
 * wait, the date and a request id from them, and ignores the others. Neither string needs a NUL.
 */
SETTLE_API void settle_stream_add_header(settle_stream *stream, const char *name, size_t name_size,
                                         const char *value, size_t value_size);

/**
 * Read more of the body, split anywhere and without any HTTP encoding: a stream of frames, one JSON
 * message, or an error. The event callback runs in here.
 * @retval SETTLE_ERR_FAULT The response has failed, so stop reading; settle_stream_fault() says
 *                          why. Later calls return the same.
 * @retval SETTLE_ERR_USAGE The stream had already ended with a valid message.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_stream_feed(settle_stream *stream,
                                                            const void *bytes, size_t size);

/**
 * Mark the end of the body, and judge the response. The event callback runs in here. Calling it
 * again gives the same result.
 * @retval SETTLE_OK        The response is valid, and settle_stream_message() has it.
 * @retval SETTLE_ERR_FAULT It is not, and settle_stream_fault() says why. Every block has been
 *                          retracted, unless the stream is a turn's, which decides that itself.
 */
SETTLE_API settle_status settle_stream_finish(settle_stream *stream);

/**
 * End a stream whose transport has failed, instead of finishing it. An error that the server had
 * already sent keeps its own kind. A stream that has ended is left as it is.
 * @param kind    How the transport failed, such as SETTLE_FAULT_RESET or SETTLE_FAULT_CONNECT.
 * @param message The fault's words, which are copied.
 * @retval SETTLE_OK        The response's last frame had already arrived, so it is valid.
 * @retval SETTLE_ERR_FAULT It has failed, and settle_stream_fault() says why.
 */
SETTLE_API settle_status settle_stream_abort(settle_stream *stream, settle_fault_kind kind,
                                             const char *message);

/** The answer of a stream that has ended as valid, or else NULL. It lasts as long as the stream. */
SETTLE_API const settle_message *settle_stream_message(const settle_stream *stream);

/** Why the response failed, or NULL if it has not so far. It lasts as long as the stream. */
SETTLE_API const settle_fault *settle_stream_fault(const settle_stream *stream);

/**
 * What a turn with the default budgets and no fallback would do if this were its first attempt;
 * NULL until the stream has ended. It lasts as long as the stream.
 */
SETTLE_API const settle_decision *settle_stream_decision(const settle_stream *stream);

/**
 * The tokens that the response reported, valid or not. Each count is SETTLE_UNREPORTED until the
 * stream has ended. It is never NULL, and lasts as long as the stream.
 */
SETTLE_API const settle_usage *settle_stream_usage(const settle_stream *stream);

/** The stream's dialect, as given or as detected; SETTLE_DIALECT_AUTO while it is not known. */
SETTLE_API settle_dialect settle_stream_dialect(const settle_stream *stream);

/**
 * Release a stream from settle_stream_new(), with its message and its fault. It gives no events.
 * NULL is harmless.
 */
SETTLE_API void settle_stream_free(settle_stream *stream);

#ifdef __cplusplus
}
#endif

#endif
