/* Holding a whole answer to its tools, its tool choice and its schema. */
#ifndef CHECK_CHECK_H
#define CHECK_CHECK_H

#include "check/objection.h"
#include "plan/target.h"

/*
 * Fills a zeroed objection if the answer, which is indexed, has a breach. It fails only for memory.
 */
settle_status check_answer(const settle_message *answer, const struct setup *setup,
                           const struct target *target, struct objection *objection);

#endif
