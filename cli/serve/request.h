/* Reads a request with llhttp, and keeps only what bears on how it is answered. */
#ifndef SERVE_REQUEST_H
#define SERVE_REQUEST_H

#include "shell/text.h"

#include <llhttp.h>

enum { MOST_KEPT_HEADER_BYTES = 1024 };

/* The start of a header's name or value. */
struct header_part {
    char bytes[MOST_KEPT_HEADER_BYTES];
    size_t size;
};

/* It must not move. */
struct request {
    llhttp_t parser;
    struct header_part name; /* of the header that is being read */
    bool expects_continue;
    bool wants_no_body;
    bool keeps_alive;
    bool has_origin; /* it comes from a page in a browser */
    bool is_preflight;
    struct header_part asked_headers; /* those that a preflight asks leave to send */
};

enum request_progress {
    REQUEST_PARTIAL,
    REQUEST_AWAITS_CONTINUE, /* it is partial too, and waits for a 100 Continue */
    REQUEST_WHOLE,
    REQUEST_MALFORMED
};

void request_init(struct request *request);

/* Takes bytes off the input, up to the point at which it has more to say than REQUEST_PARTIAL. */
enum request_progress request_read(struct request *request, settle_str *input);

#endif
