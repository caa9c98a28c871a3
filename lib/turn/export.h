/* The first request that a turn would send, written out instead of sent. */
#ifndef TURN_EXPORT_H
#define TURN_EXPORT_H

#include "turn/pending.h"

/* It waits for a busy store. A failure comes with words in `*problem`, or NULL. */
settle_status export_request(struct buf *body, const settle_config *config, settle_history *history,
                             struct pending *pending, const char **problem);

#endif
