/* Keeps keys out of what is shown or saved: a server may echo one. */
#ifndef STREAM_MASK_H
#define STREAM_MASK_H

#include "base/buf.h"

/* Anything shorter is a placeholder, and masking it would only garble other words. */
enum { SHORTEST_SECRET = 4 };

struct secrets {
    const settle_str *items;
    size_t count;
};

/*
 * Appends text with each secret of at least `shortest` bytes masked. If more follows, it gives back
 * an end that may be the start of one, unwritten.
 */
settle_str mask_secrets(struct buf *out, settle_str text, const struct secrets *secrets,
                        size_t shortest, bool more_follows);

/* The same where the size must stay: each byte of a secret becomes a star. Says whether any did. */
bool mask_in_place(char *text, size_t size, const struct secrets *secrets, size_t shortest);

#endif
