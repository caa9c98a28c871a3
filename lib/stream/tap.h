/* Copies a response as a capture, with keys masked. */
#ifndef STREAM_TAP_H
#define STREAM_TAP_H

#include "stream/mask.h"

/* Zeroed, it is off. */
struct tap {
    void (*fn)(int attempt, settle_str piece, void *user);
    void *user;
    int attempt;
    bool in_head;
    size_t shortest_secret;
    struct buf held, masked;
};

void tap_status(struct tap *tap, int status);
void tap_header(struct tap *tap, settle_str name, settle_str value);

/* Passes on all that is safe so far. False if memory ran out. */
bool tap_body(struct tap *tap, settle_str piece, const struct secrets *secrets, bool more_follows);

void tap_fini(struct tap *tap);

#endif
