/* One HTTP/1.1 response through llhttp, to a sink. */
#ifndef CAPTURE_HTTP_H
#define CAPTURE_HTTP_H

#include "base/buf.h"

#include <llhttp.h>
#include <settle/capture.h>

enum { MOST_HEADER_BYTES = 256 << 10 };
#define HEADERS_TOO_LARGE "its headers or its chunk framing pass the limit of 256 KiB"

/* It points into itself, so must not move. The first error sticks. */
struct http_reader {
    llhttp_t parser;
    llhttp_settings_t settings;
    const settle_capture_sink *sink;
    void *user;
    struct buf name, value;
    size_t framing_size;   /* fed since the last byte of the body */
    const char *piece_end; /* of what llhttp is reading */
    uint64_t chunk_left;   /* of the data of the chunk in progress */
    bool has_status, has_body;
    bool is_complete;
    settle_status status; /* SETTLE_ERR_INPUT, SETTLE_ERR_LIMIT or SETTLE_ERR_NOMEM */
    const char *reason;   /* static */
};

void http_init(struct http_reader *reader, const settle_capture_sink *sink, void *user);
void http_fini(struct http_reader *reader);
void http_fail(struct http_reader *reader, settle_status status, const char *reason);

/* Ignores what follows a complete response. */
void http_feed(struct http_reader *reader, settle_str bytes);

/* At the end of input, which completes a response that has no length of its own. */
void http_finish(struct http_reader *reader);

#endif
