/* What the records after the one in hand do to it. It is fed records from the newest back. */
#ifndef PLAN_SHAPING_H
#define PLAN_SHAPING_H

#include "plan/plan.h"

/* Others may read its fields, but only shaping.c changes them. */
struct shaping {
    const settle_message *summary; /* The newest compaction that has one, or NULL. */
    size_t clip_bytes;             /* The most that a result's text may have. */
    bool has_compaction;
    bool has_plain_repair, has_unmarked_repair;
    struct buf repairs; /* Those that may still cover something, each with its `until_depth`. */
};

void shaping_init(struct shaping *shaping, const struct plan_terms *terms);

/* False if memory has run out. */
bool shaping_fini(struct shaping *shaping);

/* Takes note of a compaction or a repair, unless it does not bind the plan's target. */
void shaping_note(struct shaping *shaping, const struct plan *plan, const settle_message *record);

bool shaping_search(const struct shaping *shaping, enum repair_kind kind, struct position place);

/* Forgets the repairs that cover nothing at this depth or before it. */
void shaping_pass(struct shaping *shaping, int64_t depth);

/* Whether a repair of this kind covers a place. Most conversations have none. */
static inline bool
shaping_covers(const struct shaping *shaping, enum repair_kind kind, struct position place)
{
    return shaping->repairs.size > 0 && shaping_search(shaping, kind, place);
}

#endif
