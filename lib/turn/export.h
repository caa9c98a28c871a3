/* The body of the request that a turn would send first. */
#ifndef TURN_EXPORT_H
#define TURN_EXPORT_H

#include "message/chain.h"
#include "turn/roster.h"

/* A failure other than for memory has its cause in `error`. */
settle_status export_request(struct buf *body, const struct roster *roster,
                             const struct chain *chain, struct buf *error);

#endif
