/* What new repairs and compactions leave out, found by planning with them and without. */
#ifndef TURN_LOSSES_H
#define TURN_LOSSES_H

#include "plan/plan.h"

#include <settle/fault.h>

enum { LOSS_KIND_COUNT = SETTLE_LOSS_DROPPED + 1, LOSS_WORDS_SIZE = 96 };

/* It points into itself, so it must not be moved. */
struct losses {
    settle_loss list[LOSS_KIND_COUNT];
    size_t count;
    char words[LOSS_KIND_COUNT][LOSS_WORDS_SIZE];
};

/* What new summaries stand for, but was kept from the model that wrote them. */
struct unseen {
    size_t dropped_bytes, clipped_bytes, results;
};

struct reckoning {
    const struct chain *chain;
    const struct target *target;
    int64_t first_new_depth;
    struct unseen unseen;
};

settle_status losses_find(struct losses *losses, const struct reckoning *reckoning);

/*
 * Adds to the reckoning's `unseen` what the new records and `trial` keep from a summary of all
 * before `kept_from`. Once that summary is recorded, no plan would show it.
 */
settle_status losses_add_unseen(struct reckoning *reckoning, struct plan_terms trial,
                                int64_t kept_from);

#endif
