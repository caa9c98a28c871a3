/* The steps of plan_make(), which goes through the records from the newest back. */
#ifndef PLAN_INTERNAL_H
#define PLAN_INTERNAL_H

#include "plan/plan.h"
#include "plan/shaping.h"

/* Puts an empty message, with room for so many blocks, before the others. NULL on failure. */
struct planned *plan_prepend(struct plan *plan, settle_role role, const settle_message *record,
                             size_t room);

/* Where the losses of a record are counted. */
struct tally *plan_tally_for(struct plan *plan, const settle_message *record, struct tally *unused);

/* Text clipped to `size`, with what that leaves out counted. */
settle_str plan_clip(struct plan *plan, const settle_message *record, settle_str text, size_t size);

void plan_prompt(struct plan *plan, const settle_message *record, const struct shaping *shaping);

/* Plans the results of the answer at `index`. `scratch` is reused from one answer to the next. */
void plan_results(struct plan *plan, const struct chain *chain, size_t index,
                  const struct shaping *shaping, struct buf *scratch);

void plan_answer(struct plan *plan, const settle_message *answer, const struct shaping *shaping);

/* Tells the calls of the plan's first message, and their results, as plain text. */
void plan_tell_calls(struct plan *plan);

/* Whether an answer names a container of the target's. If that may be asked for, the plan does. */
bool plan_container(struct plan *plan, const struct chain *chain, const settle_message *answer,
                    const struct shaping *shaping);

/*
 * Takes out what the target would reject, adds the demands, and has the roles in an order it takes.
 */
void plan_fit(struct plan *plan);

/* Sets the demands. It may add a message, for which there must be room after the last. */
void plan_demands(struct plan *plan);

/* The last step, since marks point at blocks. */
void plan_caching(struct plan *plan, const struct chain *chain);

#endif
