/* A caller's parameters, and what follows from them for a target. */
#ifndef CONFIG_PARAMS_H
#define CONFIG_PARAMS_H

#include "plan/target.h"

/* Merges a JSON object into the target's parameters, whose strings are then in `arena`. */
settle_status params_add(struct target *target, settle_str given, struct arena *arena,
                         struct buf *error);

/* Static words if its parameters set the same thing as its effort or its tool choice; else NULL. */
const char *asking_find_conflict(const struct target *target);

#endif
