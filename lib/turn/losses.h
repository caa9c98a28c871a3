/* What new repairs and compactions leave out, found by planning with them and without. */
#ifndef TURN_LOSSES_H
#define TURN_LOSSES_H

#include "plan/plan.h"

#include <settle/fault.h>

enum { LOSS_KIND_COUNT = SETTLE_LOSS_DROPPED + 1, LOSS_WORDS_SIZE = 128 };

/* It points into itself, so it must not be moved. */
struct losses {
    settle_loss list[LOSS_KIND_COUNT];
    size_t count;
    char words[LOSS_KIND_COUNT][LOSS_WORDS_SIZE];
};

struct reckoning {
    const struct chain *chain;
    const struct target *target;
    int64_t first_new_depth;
    size_t dropped_bytes; /* What the new summaries stand for but have not seen. */
};

settle_status losses_find(struct losses *losses, const struct reckoning *reckoning);

#endif
