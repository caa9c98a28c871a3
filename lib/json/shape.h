/*
 * Learned shapes: the fast path. Nearly every frame is the one before it with another string
 * inside.
 *
 * A shape is a frame's bytes, SSE lines included, with holes. A later frame matches if it has the
 * same bytes around holes that are each a JSON token of the same type, so it is valid JSON of the
 * same structure. A hole is made only for
 *   - the payload: a string, not empty, that the frame's reader only appended to a block;
 *   - a number that it only stored in a counter;
 *   - a string or number that it never looked at, and padding.
 * A reader that did nothing else, and whose state has not changed since, must do the same with a
 * frame that matches. So the matcher does it instead. It is the caller who drops the shapes when
 * that state changes.
 */
#ifndef JSON_SHAPE_H
#define JSON_SHAPE_H

#include "json/json.h"

#include <settle/event.h>

enum { SHAPES_KEPT = 8, SHAPE_MAX_COUNTERS = 8, SHAPE_KEYS_TRACKED = 64 };

/* All that a reader did with a frame. */
struct shape_effect {
    struct json *payload; /* NULL if it appended nothing */
    struct buf *text;
    settle_event delta; /* the event to give, less its text */
    size_t counter_count;
    struct {
        struct json *value;
        int64_t count; /* what that value is */
        int64_t *counter;
    } counters[SHAPE_MAX_COUNTERS];
};

/* How both paths store a count. A counter is negative until it has one, which no 0 replaces. */
static inline void
shape_store_count(int64_t *counter, int64_t count)
{
    if (count > 0 || *counter < 0)
        *counter = count;
}

enum shape_hole { HOLE_PAYLOAD, HOLE_STRING, HOLE_NUMBER, HOLE_COUNTER, HOLE_SPACES, HOLE_NONE };

/* A run of fixed bytes, then a hole. The last step has none. */
struct shape_step {
    uint16_t size;
    uint8_t hole;
    uint8_t counter;
    uint8_t digits; /* A number had so many when it was last seen; never 0. */
};

struct shape_counter {
    int64_t *counter;
    int64_t value; /* the frame's own; the matcher overwrites it if it has a hole */
};

struct shape {
    struct shape *next; /* the shape that came after this one last time, and so is tried first */
    struct buf *text;
    settle_event delta;
    const char *fixed; /* the runs end to end, and JSON_SLACK more bytes */
    struct shape_step *steps;
    size_t counter_count;
    struct shape_counter counters[];
};

/* Where appended text is reported, and what it may not exceed. */
struct shape_sink {
    settle_event_fn *on_event;
    void *user;
    size_t content_room;
};

/* Zeroed but for `sink` and `max_frame_bytes`, it is ready. */
struct shapes {
    struct shape_sink *sink;
    size_t max_frame_bytes;
    uint64_t frames;    /* each match adds one */
    struct shape *last; /* the last to match or be learned; NULL if there is none */
    struct shape *kept[SHAPES_KEPT];
    size_t learned;
    /* By a hash of its key: each value's last fingerprint, and whether that has ever changed. */
    uint16_t fingerprints[SHAPE_KEYS_TRACKED];
    uint64_t varies;
};

/* Learns from `frame`, whose data is `root`, if it is safe and worth it. It cannot fail. */
void shapes_learn(struct shapes *shapes, settle_str frame, struct json *root,
                  const struct shape_effect *effect);

void shapes_drop(struct shapes *shapes);

/* Acts on the frames at the start of `input` that match, and gives their size. Needs a shape. */
size_t shapes_match_portable(struct shapes *shapes, settle_str input);
size_t shapes_match_avx2(struct shapes *shapes, settle_str input);
size_t shapes_match_neon(struct shapes *shapes, settle_str input);

#endif
