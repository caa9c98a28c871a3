/** An incremental reader of server-sent events (WHATWG HTML, section 9.2.6), usable by itself. */
#ifndef SETTLE_SSE_H
#define SETTLE_SSE_H

#include <settle/base.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct settle_sse settle_sse;

typedef enum settle_sse_kind {
    SETTLE_SSE_EVENT,        /**< an event that the standard dispatches */
    SETTLE_SSE_UNTERMINATED, /**< one that the input ended in, which the standard discards */
    SETTLE_SSE_STRAY         /**< a line that is no field, where some servers report errors */
} settle_sse_kind;

/** Its strings are valid UTF-8, and not NUL-terminated. */
typedef struct settle_sse_frame {
    settle_sse_kind kind;
    settle_str type;  /**< "message" unless the event names another */
    settle_str data;  /**< the payload; of a stray line, all of it */
    settle_str id;    /**< the last event id, which persists */
    int64_t retry_ms; /**< the last reconnection time, or -1 */
    uint64_t offset;  /**< of the event's first byte in the input */
} settle_sse_frame;

typedef void settle_sse_fn(const settle_sse_frame *frame, void *user);

/**
 * Make a reader that calls `fn` for each frame.
 * @param max_event_bytes The largest event to hold; 0 means 64 MiB.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_sse_new(settle_sse **out, size_t max_event_bytes,
                                                        settle_sse_fn *fn, void *user);

/**
 * Read more bytes, split anywhere. The first error sticks.
 * @retval SETTLE_ERR_LIMIT An event is larger than allowed.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_sse_feed(settle_sse *sse, const void *bytes,
                                                         size_t size);

/** Mark the end of input, which delivers what is unterminated. Errors as for settle_sse_feed(). */
SETTLE_API SETTLE_MUST_USE settle_status settle_sse_finish(settle_sse *sse);

SETTLE_API void settle_sse_free(settle_sse *sse);

#ifdef __cplusplus
}
#endif

#endif
