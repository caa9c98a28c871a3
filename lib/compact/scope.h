/* What a compaction takes in hand: which turns it summarises, and how far it clips results. */
#ifndef COMPACT_SCOPE_H
#define COMPACT_SCOPE_H

#include "plan/plan.h"
#include "recovery/fault.h"

/* How large a request can be, in about its bytes. */
struct capacity {
    size_t bytes;
    bool is_measured; /* the error gave numbers; else this is a guess */
};

#define CAPACITY_UNKNOWN ((struct capacity){.bytes = SIZE_MAX / 16})

/* After an overflow of a request of `size`, in the turn's round of compaction from 0. */
struct capacity capacity_after(const struct fault *overflow, size_t size, int round);

/* A plan's size, for capacity_after(). */
size_t plan_size(const struct plan *plan, const struct fault *overflow);

struct scope {
    size_t summarised; /* so many of the plan's messages, from its start */
    size_t summarised_bytes;
    size_t clip_bytes;    /* or 0 */
    const char *obstacle; /* static: why nothing can be done; else NULL */
};

/* Makes room for the turn whose own records start at `first_new_depth`. */
struct scope scope_to_fit(const struct plan *plan, struct capacity capacity,
                          int64_t first_new_depth);

/* Takes all that can be taken. */
struct scope scope_of_all(const struct plan *plan);

#endif
