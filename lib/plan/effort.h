/* A turn's effort, as the nearest thinking that its model takes. */
#ifndef PLAN_EFFORT_H
#define PLAN_EFFORT_H

#include "plan/plan.h"

/* Zeroed, nothing is said of it. */
struct thinking {
    bool is_said;
    bool asks_to_show;
    enum depth depth;
    int64_t budget; /* Unless it is 0, it stands for the depth. It is below the token limit. */
};

/* For a request with this token limit, or with 0 for none. */
struct thinking effort_fit(const struct plan *plan, int64_t max_tokens);

/* The word that the dialects have for a depth. */
settle_str depth_word(enum depth depth);

#endif
