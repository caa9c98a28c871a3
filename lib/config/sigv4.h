/* AWS's Signature Version 4. */
#ifndef CONFIG_SIGV4_H
#define CONFIG_SIGV4_H

#include "base/arena.h"

#include <settle/config.h>

/* Zeroed, there are none. Each string is NUL-terminated, and fit for a header. */
struct aws_credentials {
    settle_str key_id, secret;
    settle_str token; /* It may be empty. */
};

/* Copies a caller's into `arena`. Gives NULL, or words for a flaw that quote none of them. */
const char *aws_credentials_copy(struct aws_credentials *out, const settle_aws_credentials *given,
                                 struct arena *arena);

struct sigv4_terms {
    struct aws_credentials credentials;
    const char *region, *service;
    int64_t unix_ms;
    const char *method;
    settle_str authority, target, body; /* They are as in settle_request. */
};

/*
 * Puts the time, any token and the signature among `headers`, a list as in header.h, and gives the
 * signature. It covers the host, the content type and AWS's own headers. `arena` has any failure.
 */
settle_str sigv4_sign(struct buf *headers, const struct sigv4_terms *terms, struct arena *arena);

#endif
