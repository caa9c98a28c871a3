/* An incremental reader of server-sent events (WHATWG HTML, section 9.2.6), usable by itself. */
#ifndef SETTLE_SSE_H
#define SETTLE_SSE_H

#include <settle/base.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * Cuts bytes into frames, which is settle's word for server-sent events, whatever they carry. It
 * does no I/O. Use it from one thread at a time.
 */
typedef struct settle_sse settle_sse;

/** How a frame stands with the standard for server-sent events. */
typedef enum settle_sse_kind {
    /** A whole frame, which the standard dispatches. */
    SETTLE_SSE_EVENT,
    /** A frame that the input ended in, before its blank line. The standard discards it. */
    SETTLE_SSE_UNTERMINATED,
    /** A line that is no field and no comment. Some servers report errors in such lines. */
    SETTLE_SSE_STRAY
} settle_sse_kind;

/**
 * One server-sent event, or one stray line. It lasts until the callback returns, and may gain
 * members at its end. Its strings are valid UTF-8.
 */
typedef struct settle_sse_frame {
    /** Whether the frame is whole, cut off by the end of input, or a stray line. */
    settle_sse_kind kind;
    /** The frame's `event:` field, or "message" if it has none. It is not NUL-terminated. */
    settle_str type;
    /** The `data:` fields joined by line feeds, or all of a stray line; not NUL-terminated. */
    settle_str data;
    /** The latest `id:` field, of this frame or an earlier one, or empty; not NUL-terminated. */
    settle_str id;
    /** The latest `retry:` field, of this frame or an earlier one, in milliseconds; or -1. */
    int64_t retry_ms;
    /** How many bytes of the input come before the frame. */
    uint64_t offset;
} settle_sse_frame;

/**
 * Receives each frame, inside settle_sse_feed() or settle_sse_finish(). It must not call the
 * reader, nor free it.
 */
typedef void settle_sse_fn(const settle_sse_frame *frame, void *user);

/**
 * Make a reader that calls `fn` with `user` for each frame.
 * @param[out] out        The caller releases it with settle_sse_free(). It is NULL on failure.
 * @param max_frame_bytes The size of the largest frame to hold; 0 means 64 MiB.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_sse_new(settle_sse **out, size_t max_frame_bytes,
                                                        settle_sse_fn *fn, void *user);

/**
 * Read more bytes, split anywhere, and deliver the frames that they complete. After an error, every
 * later call returns that error.
 * @retval SETTLE_ERR_LIMIT A frame is larger than the reader's `max_frame_bytes`.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_sse_feed(settle_sse *sse, const void *bytes,
                                                         size_t size);

/**
 * Mark the end of input, which delivers any frame in progress as SETTLE_SSE_UNTERMINATED.
 * @retval SETTLE_ERR_LIMIT An earlier frame was larger than the reader's `max_frame_bytes`.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_sse_finish(settle_sse *sse);

/** Release a reader, without delivering any frame in progress. NULL is harmless. */
SETTLE_API void settle_sse_free(settle_sse *sse);

#ifdef __cplusplus
}
#endif

#endif
