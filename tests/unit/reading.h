/* Reading a response in each of the ways that must give the same result. */
#ifndef UNIT_READING_H
#define UNIT_READING_H

#include "recovery/fault.h"
#include "support/scratch.h"

/* Zeroed, it is the usual way, in one read. */
struct way {
    size_t first_size; /* of the first read; 0 for the same as the others */
    size_t read_size;  /* 0 for all that is left */
    bool learns_no_shapes;
    bool is_portable;
};

struct reading {
    settle_stream *stream;
    struct buf events; /* as "+1 text; 1 Hi; -1; x1 Hi; " for a start, delta, end and retraction */
    size_t shown;      /* blocks that were started, and not retracted */
    size_t deltas;
    size_t shape_deltas; /* those that came through a learned shape */
};

/* It is ready for a status or limits, and to be fed. */
struct reading *reading_new(settle_dialect dialect, struct way way);

/* Feeds all of a body, each read from a buffer of its own size, and finishes the stream. */
settle_status reading_feed(struct reading *reading, settle_str body, struct way way);
void reading_free(struct reading *reading);

/* Both of the first two, for a body that is written as json_of() takes it. */
struct reading *read_body(settle_dialect dialect, const char *body);

/* Reads a response that must be a fault. `headers` has a name and a value in turn, or is NULL. */
struct reading *read_error(int status, const char *const *headers, const char *body);

/*
 * A fault's kind and counts, as in "limit_too_high, had 600, window 1000, left 400". A limit that
 * shares no window is "highest", and room for a prompt that is no window is "room".
 */
const char *meaning_of(const struct fault *fault);

/*
 * "STOP text(Hi) thinking(Hm) call(ID NAME ARGUMENTS) other(TYPE)", in which an id that settle made
 * up is "fresh"; or "FAULT > DECISION".
 */
const char *outcome_of(const settle_stream *stream);
const char *provider_json(const settle_message *message);

/* All that a caller could see. The caller frees it. */
char *reading_in_full(struct reading *reading);

/* Its strings are written as json_of() takes them. */
struct stream_case {
    const char *what;
    const char *body;
    const char *outcome;
    const char *part; /* if set: of the provider's JSON, or of the fault's message */
};

/* Checks each case, in every way of reading it. */
void check_cases(settle_dialect dialect, const struct stream_case *cases, size_t count);
#define CHECK_CASES(dialect, cases) check_cases(dialect, cases, COUNT_OF(cases))

void assert_usage(settle_dialect dialect, const char *body, settle_usage wanted);
void assert_events(settle_dialect dialect, const char *body, const char *wanted);

#endif
