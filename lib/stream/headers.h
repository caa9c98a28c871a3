/* What settle reads of a response's status line and headers. */
#ifndef STREAM_HEADERS_H
#define STREAM_HEADERS_H

#include "base/buf.h"
#include "recovery/fault.h"

/* Zeroed, nothing has arrived. */
struct headers {
    int status;
    int64_t wait_ms, precise_wait_ms;
    int64_t retry_date_ms, date_ms; /* Unix time; the second may be preset from the host's clock */
    enum retry_advice retry_advice;
    bool says_binary; /* The content type is that of AWS's binary framing. */
    struct buf request_id;
    struct buf error_name; /* What AWS calls the error in the body. */
    struct buf lines; /* If the owner wants them: each as "Name: value", with a NUL after it. */
};

/* Returns whether the header is one that matters, and so is safe and worth saving in a capture. */
bool headers_add(struct headers *headers, settle_str name, settle_str value);

/* Adds a header to `lines`, unless they have grown past all real use. */
void headers_keep(struct headers *headers, settle_str name, settle_str value);

/* The wait that the headers ask for, or SETTLE_UNREPORTED. */
int64_t headers_wait_ms(const struct headers *headers);

void headers_fini(struct headers *headers);

#endif
