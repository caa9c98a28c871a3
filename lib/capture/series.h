/*
 * Finds where a bare response ends, in a file that may hold several in a row.
 *
 * Invariants:
 * 1. A response ends only after a terminal frame, so a splice stays one broken response.
 * 2. Where it ends depends on the bytes alone, and not on how they were offered.
 */
#ifndef CAPTURE_SERIES_H
#define CAPTURE_SERIES_H

#include "dialect/dialect.h"

#include <settle/stream.h>

enum series_state {
    SERIES_OPENING,  /* No frame has shown the dialect yet. */
    SERIES_RUNNING,  /* The stream reads at its own speed, and halts at a terminal frame. */
    SERIES_BROKEN,   /* The stream has failed, and the terminal frame is still to come. */
    SERIES_TRAILING, /* It has come, so the next frame may open another response. */
    SERIES_FOREIGN   /* The bytes are no response, up to a frame that opens one. */
};

/* Zeroed, it is ready. */
struct series {
    enum series_state state;
    bool has_begun;
    bool is_binary;   /* It is in AWS's binary frames. */
    bool is_document; /* It began with JSON outside any frame. */
    bool is_closed;   /* After its terminal frame, the dialect reads no more. */
    /* These are of the first frame that showed the dialect. */
    const struct dialect *dialect;
    int64_t first_key, id_key;
    struct json_tape tape;
    struct buf joined; /* A frame's lines of data. Its failure stands for any want of memory. */
};

/* As settle_capture_take(), where `input` loses what was taken. */
bool series_take(struct series *series, settle_stream *stream, settle_str *input, bool is_last);
void series_fini(struct series *series);

#endif
