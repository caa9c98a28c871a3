/*
 * The wire formats. A new one is a folder here, an enumerator, a row in dialect.c and in
 * endpoint/endpoint.c, and a file in import/.
 */
#ifndef DIALECT_DIALECT_H
#define DIALECT_DIALECT_H

#include "message/draft.h"
#include "plan/writer.h"

struct dialect_reader {
    /* Whether a frame that is no error can only be this dialect's. */
    bool (*recognises)(struct json *frame);
    /* Reads a frame's data, or a whole message. `name` is the frame's, and may be empty. */
    void (*read_frame)(struct draft *draft, struct json *frame, settle_str name);
    /* Reads "data: [DONE]". May be NULL. */
    void (*read_done)(struct draft *draft);
    /* Takes only the counts from a frame, as from one that reports an error. May be NULL. */
    void (*read_counts)(struct draft *draft, struct json *frame);
    settle_usage (*usage)(const int64_t counters[COUNTER_COUNT]);
    /* Some of its servers report an answer that reached the token limit as a normal end. */
    bool hides_max_tokens;
};

struct dialect {
    settle_dialect id;
    const char *name;
    const struct dialect_reader *reader;
    const struct dialect_writer *writer;
};

/* NULL for SETTLE_DIALECT_AUTO, and past the last. */
const struct dialect *dialect_of(settle_dialect id);

#define FOR_EACH_DIALECT(dialect)                                                          \
    for (const struct dialect *(dialect) = dialect_of(SETTLE_DIALECT_AUTO + 1); (dialect); \
         (dialect) = dialect_of((dialect)->id + 1))

/* A sum in which an unreported count is nothing, unless both are. */
static inline int64_t
count_sum(int64_t a, int64_t b)
{
    return a < 0 || b < 0 ? MAX(a, b) : a + b;
}

#endif
