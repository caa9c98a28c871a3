/* What to do about a fault. The table, the search and a compaction propose, and a hook may
 * overrule. */
#ifndef TURN_COUNSEL_H
#define TURN_COUNSEL_H

#include "turn/parts.h"

/* Gives a fault the kind that it has in the light of the turn so far. */
void counsel_reinterpret(const struct parts *parts, int64_t sent_limit, struct fault *fault);

/* Sets settle's own decision and its proposer. It changes nothing that is sent. */
settle_status counsel_propose(const struct parts *parts, struct setback *setback);

/* Takes the decide hook's choice where it fits. A bad key is an obstacle. */
settle_status counsel_take_choice(const struct parts *parts, struct setback *setback,
                                  const settle_choice *choice);

#endif
