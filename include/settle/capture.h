/* HTTP responses, from a socket or as people save them, read with llhttp. It does no I/O. */
#ifndef SETTLE_CAPTURE_H
#define SETTLE_CAPTURE_H

#include <settle/stream.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * Reads the bytes of one HTTP response, and passes its status, headers and body to a settle_stream.
 * Use it on that stream's thread.
 */
typedef struct settle_capture settle_capture;

/** Where the bytes that a settle_capture reads come from. */
typedef enum settle_capture_form {
    /** HTTP/1.1 from a socket. The stream is finished as soon as the response is complete. */
    SETTLE_CAPTURE_WIRE,
    /**
     * A file: raw HTTP, what `curl -i` saves, or a bare body. The bytes are trusted over
     * Content-Length and Transfer-Encoding. Of several status lines, each with its headers, the
     * last one counts.
     */
    SETTLE_CAPTURE_SAVED
} settle_capture_form;

/**
 * Make a reader that passes one response's status, headers and body to a stream.
 * @param[out] out The caller releases it with settle_capture_free(). It is NULL on failure.
 * @param stream   Borrowed until the last settle_capture_feed() or settle_capture_finish().
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_capture_new(settle_capture **out,
                                                            settle_capture_form form,
                                                            settle_stream *stream);

/**
 * Read more bytes of the response, split anywhere. The stream's event callback runs in here.
 * @retval SETTLE_ERR_FAULT The response has failed, perhaps because it is not HTTP, so stop
 *                          reading. settle_stream_fault() says why.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_capture_feed(settle_capture *capture,
                                                             const void *bytes, size_t size);

/**
 * Read more of a file of bare responses in a row, up to where the next one begins, which is only
 * ever after a terminal frame. It is for SETTLE_CAPTURE_SAVED, in place of settle_capture_feed().
 * JSON that is neither an answer nor an error is SETTLE_FAULT_WRONG_FORMAT. After
 * SETTLE_FAULT_TOO_LARGE, all is taken unread.
 * @param is_last    No bytes follow these, so that none are left for want of more.
 * @param[out] taken How many bytes it has read. Offer the rest again, with more after them.
 * @return Whether the rest is another response, which needs a stream and a reader of its own.
 */
SETTLE_API bool settle_capture_take(settle_capture *capture, const void *bytes, size_t size,
                                    bool is_last, size_t *taken);

/**
 * How many lines of the body so far were ignored, as the standard for server-sent events says, for
 * being neither a field nor a comment.
 */
SETTLE_API uint64_t settle_capture_ignored_lines(const settle_capture *capture);

/**
 * Mark the end of the file or the connection, and have the stream judge the response.
 * @retval SETTLE_OK        The response is valid, and settle_stream_message() has it.
 * @retval SETTLE_ERR_FAULT It is not, and settle_stream_fault() says why.
 */
SETTLE_API settle_status settle_capture_finish(settle_capture *capture);

/** Release a reader. Its stream is left as it is, and may already be gone. NULL is harmless. */
SETTLE_API void settle_capture_free(settle_capture *capture);

/**
 * The callbacks of settle_capture_unpack(), none of which may be NULL. Each gets that call's
 * `user`, and strings that last until it returns and are not NUL-terminated.
 */
typedef struct settle_capture_sink {
    /** Set this to sizeof (settle_capture_sink), so that the struct can grow. */
    size_t size;
    /** Called first, and once, with the HTTP status. It is not called for a bare body. */
    void (*status)(int status, void *user);
    /** Called before the body for each header, but those of length, encoding and connection. */
    void (*header)(settle_str name, settle_str value, void *user);
    /** Called with each piece of the body in order, without any chunk framing. */
    void (*body)(settle_str piece, void *user);
} settle_capture_sink;

/**
 * Take a whole saved response apart without judging it, as to serve it again. It reads what
 * SETTLE_CAPTURE_SAVED does, and calls the sink before it returns.
 * @retval SETTLE_ERR_INPUT It starts as HTTP but is not, or its headers pass 256 KiB.
 * @retval SETTLE_ERR_USAGE `sink` has an unknown size.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_capture_unpack(const void *bytes, size_t size,
                                                               const settle_capture_sink *sink,
                                                               void *user);

#ifdef __cplusplus
}
#endif

#endif
