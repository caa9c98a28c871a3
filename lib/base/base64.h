/* Base64 with padding (RFC 4648, section 4). */
#ifndef BASE_BASE64_H
#define BASE_BASE64_H

#include "base/buf.h"

static inline size_t
base64_size(size_t byte_count)
{
    return (byte_count + 2) / 3 * 4;
}

void base64_encode(struct buf *out, settle_str bytes);

/* Appends the bytes whose encoding is exactly `text`. If there are none, it appends nothing. */
bool base64_decode(struct buf *out, settle_str text);

#endif
