/* What to do about a fault. The table, the search and a compaction propose, and a hook may
 * overrule. */
#ifndef TURN_COUNSEL_H
#define TURN_COUNSEL_H

#include "turn/parts.h"

/* Gives a fault the kind that it has in the light of the turn so far. */
void counsel_reinterpret(const struct parts *parts, struct fault *fault);

/* Sets the decision and its proposer, or else an obstacle. It changes nothing that is sent. */
settle_status counsel_decide(const struct parts *parts, struct setback *setback);

#endif
