/*
 * Cuts AWS's binary event stream into frames. One that lies within one input is not copied.
 *
 *   | whole size: 4 | size of headers: 4 | CRC: 4 | headers | payload | CRC: 4 |
 *
 * Numbers are big-endian, and each CRC covers all that is before it.
 *
 * Invariants:
 * 1. A size is believed only once the first CRC has vouched for it, and memory is taken only for
 *    bytes that have arrived.
 * 2. No boundary can be found after a flaw. The flawed frame then starts at `offset`, and its
 *    bytes are those of `pending` and then of the input.
 */
#ifndef EVENTSTREAM_SPLIT_H
#define EVENTSTREAM_SPLIT_H

#include "base/buf.h"

/* These are AWS's own limits. */
enum { EVENTSTREAM_MOST_HEADER_BYTES = 128 << 10, EVENTSTREAM_MOST_PAYLOAD_BYTES = 24 << 20 };

/* Zeroed, it is ready. */
struct eventstream_splitter {
    uint64_t offset;    /* That of the frame in progress. */
    struct buf pending; /* What earlier inputs had of it. */
};

struct eventstream_frame {
    settle_str bytes, headers, payload;
};

enum eventstream_result {
    EVENTSTREAM_FRAME,
    EVENTSTREAM_NEEDS_MORE,
    /* The rest are flaws. */
    EVENTSTREAM_BAD_FIRST_CRC,
    EVENTSTREAM_BAD_LAST_CRC,
    EVENTSTREAM_BAD_SIZES,
    EVENTSTREAM_PAST_OWN_LIMIT,
    EVENTSTREAM_PAST_MAX_BYTES,
    EVENTSTREAM_NO_MEMORY
};

/* Takes bytes off `input` up to the end of a frame, which lasts until the next call. */
enum eventstream_result eventstream_split(struct eventstream_splitter *splitter, settle_str *input,
                                          size_t max_bytes, struct eventstream_frame *frame);

/* Gives a frame whose headers or payload were overwritten the last CRC that it now needs. */
void eventstream_reseal(char *frame, size_t size);

#endif
