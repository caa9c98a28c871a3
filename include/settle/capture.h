/** HTTP responses, from a socket or as people save them, read with llhttp. It does no I/O. */
#ifndef SETTLE_CAPTURE_H
#define SETTLE_CAPTURE_H

#include <settle/stream.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct settle_capture settle_capture;

typedef enum settle_capture_form {
    /** HTTP/1.1 from a socket. The stream is finished as soon as the response is complete. */
    SETTLE_CAPTURE_WIRE,
    /**
     * A file: raw HTTP, what `curl -i` saves, or a bare body. The bytes are trusted over
     * Content-Length and Transfer-Encoding, and of several heads the last one counts.
     */
    SETTLE_CAPTURE_SAVED
} settle_capture_form;

/**
 * Make a reader that passes one response's status, headers and body to a stream.
 * @param stream Borrowed; it must last until the last feed or finish.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_capture_new(settle_capture **out,
                                                            settle_capture_form form,
                                                            settle_stream *stream);

/**
 * Read more bytes, split anywhere.
 * @retval SETTLE_ERR_FAULT The stream has its fault, which may be that this is not HTTP.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_capture_feed(settle_capture *capture,
                                                             const void *bytes, size_t size);

/** Mark the end of input, and end the stream. Returns what settle_stream_finish() does. */
SETTLE_API settle_status settle_capture_finish(settle_capture *capture);

SETTLE_API void settle_capture_free(settle_capture *capture);

/** Takes the parts of a response, in this order. A bare body has no status and no headers. */
typedef struct settle_capture_sink {
    size_t size; /**< sizeof (settle_capture_sink) */
    void (*status)(int status, void *user);
    void (*header)(settle_str name, settle_str value, void *user);
    void (*body)(settle_str piece, void *user);
} settle_capture_sink;

/**
 * Take a whole saved response apart without judging it, as to serve it again. The body comes
 * without its chunk framing, and the headers without those that describe its length or encoding.
 * @retval SETTLE_ERR_INPUT It starts as HTTP, but is not.
 * @retval SETTLE_ERR_USAGE `sink` has an unknown size.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_capture_unpack(const void *bytes, size_t size,
                                                               const settle_capture_sink *sink,
                                                               void *user);

#ifdef __cplusplus
}
#endif

#endif
