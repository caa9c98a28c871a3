/** One response: bytes in, events out, then a valid message or a fault. It does no I/O. */
#ifndef SETTLE_STREAM_H
#define SETTLE_STREAM_H

#include <settle/event.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct settle_stream settle_stream;

/** Past any of these a response is refused with SETTLE_FAULT_TOO_LARGE. */
typedef enum settle_limit {
    SETTLE_LIMIT_EVENT_BYTES,    /**< one event or whole JSON body: 64 MiB, at most 2 GiB */
    SETTLE_LIMIT_CONTENT_BYTES,  /**< all that is kept of a response: 256 MiB, at most 2 GiB */
    SETTLE_LIMIT_RESPONSE_BYTES, /**< all that is read of it: 1 GiB */
    SETTLE_LIMIT_DEPTH,          /**< JSON nesting: 256, at most 2,048 */
    SETTLE_LIMIT_BLOCKS,         /**< 10,000 */
    SETTLE_LIMIT_ERROR_BYTES     /**< of an error's body only this much is read: 1 MiB */
} settle_limit;

/**
 * Make a stream. With SETTLE_DIALECT_AUTO it detects the dialect.
 * @retval SETTLE_ERR_USAGE There is no such dialect.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_stream_new(settle_stream **out,
                                                           settle_dialect dialect);

/** Have `fn` called, inside the calls that feed or end the stream, for each event. NULL stops it.
 */
SETTLE_API void settle_stream_on_event(settle_stream *stream, settle_event_fn *fn, void *user);

/**
 * Change a limit.
 * @retval SETTLE_ERR_USAGE The value is out of range, or feeding has begun.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_stream_set_limit(settle_stream *stream,
                                                                 settle_limit limit, int64_t value);

/** Name the token limit that the request had: some servers show a cut only by reaching it. */
SETTLE_API void settle_stream_set_max_tokens(settle_stream *stream, int64_t max_tokens);

/** Give the HTTP status, before the body. Without one the body is read as that of a 200. */
SETTLE_API void settle_stream_set_status(settle_stream *stream, int status);

/** Give a response header, after the status and before the body. Most are ignored. */
SETTLE_API void settle_stream_add_header(settle_stream *stream, const char *name, size_t name_size,
                                         const char *value, size_t value_size);

/**
 * Read more of the body, split anywhere: an event stream, one JSON message, or an error.
 * @retval SETTLE_ERR_FAULT The response has failed, so stop reading. That sticks.
 * @retval SETTLE_ERR_USAGE The stream had already finished well.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_stream_feed(settle_stream *stream,
                                                            const void *bytes, size_t size);

/**
 * Mark the end of the body, and judge the response. Calling it again gives the same result.
 * @retval SETTLE_OK        The response is valid.
 * @retval SETTLE_ERR_FAULT It is not, and every block has been retracted.
 */
SETTLE_API settle_status settle_stream_finish(settle_stream *stream);

/**
 * As settle_stream_finish(), when the transport failed instead, as with SETTLE_FAULT_RESET. A
 * response whose last event had already arrived is still valid, and an error keeps its own kind.
 */
SETTLE_API settle_status settle_stream_abort(settle_stream *stream, settle_fault_kind kind,
                                             const char *message);

/** The valid message, or NULL. It and the next three last as long as the stream. */
SETTLE_API const settle_message *settle_stream_message(const settle_stream *stream);

/** The fault, or NULL if there is none so far. */
SETTLE_API const settle_fault *settle_stream_fault(const settle_stream *stream);

/** What a turn with default budgets would do after this first attempt; NULL until it ends. */
SETTLE_API const settle_decision *settle_stream_decision(const settle_stream *stream);

/** The tokens that an ended response reported, valid or not. */
SETTLE_API const settle_usage *settle_stream_usage(const settle_stream *stream);

/** The dialect given or detected; SETTLE_DIALECT_AUTO while it is not known. */
SETTLE_API settle_dialect settle_stream_dialect(const settle_stream *stream);

/** Release a stream and its message. It gives no events. */
SETTLE_API void settle_stream_free(settle_stream *stream);

#ifdef __cplusplus
}
#endif

#endif
