/* The part of a plan that is about the user's side: what of a prompt or a result can be sent. */
#ifndef PLAN_RESULTS_H
#define PLAN_RESULTS_H

#include "plan/plan.h"

/* A block of a prompt or of a result as the target gets it, which may be as a note. */
struct block fit_input_block(const struct plan *plan, const struct block *block,
                             const settle_message *record);

/*
 * Plans the results for the calls of the answer at `index`, with their text clipped to
 * `clip_bytes`. `scratch` is reused from one answer to the next.
 */
void plan_results(struct plan *plan, const struct chain *chain, size_t index, size_t clip_bytes,
                  struct buf *scratch);

#endif
