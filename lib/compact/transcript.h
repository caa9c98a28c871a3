/* Planned messages told as one text, with the places at which it may be split into parts. */
#ifndef COMPACT_TRANSCRIPT_H
#define COMPACT_TRANSCRIPT_H

#include "plan/plan.h"

/* Zeroed, it is empty. Others may read its fields. */
struct transcript {
    struct buf text;
    struct buf
        breaks; /* Of size_t, rising. None parts a call from its result. The last is the end. */
};

/* Tells the first `count` messages of a plan. Long text gets a break every `stride` bytes. */
settle_status transcript_make(struct transcript *transcript, const struct plan *plan, size_t count,
                              size_t stride);
void transcript_fini(struct transcript *transcript);

/* The last break in (from, to]; or if there is none, the first after `from`. */
size_t transcript_break_by(const struct transcript *transcript, size_t from, size_t to);

#endif
