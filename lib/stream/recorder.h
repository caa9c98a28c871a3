/* Copies a response as a capture, with keys masked. */
#ifndef STREAM_RECORDER_H
#define STREAM_RECORDER_H

#include "eventstream/split.h"
#include "stream/mask.h"

/* Where a capture goes. Without a function, none is made. */
struct recorder_sink {
    void (*fn)(int attempt, settle_str piece, void *user);
    void *user;
    int attempt;
};

/* Zeroed, it is off. */
struct recorder {
    struct recorder_sink sink;
    bool in_headers;
    bool is_binary; /* The body is binary frames, which have to stay sound when they are masked. */
    struct eventstream_splitter splitter;
    size_t shortest_secret;
    struct buf held, masked;
};

void recorder_status(struct recorder *recorder, int status);
void recorder_header(struct recorder *recorder, settle_str name, settle_str value);

/* Passes on all that is safe so far. False if memory ran out. */
bool recorder_body(struct recorder *recorder, settle_str piece, const struct secrets *secrets,
                   bool more_follows);

void recorder_fini(struct recorder *recorder);

#endif
