/* The stored form of messages and attempts, which docs/history.md specifies. */
#ifndef HISTORY_CODEC_H
#define HISTORY_CODEC_H

#include "message/message.h"

#include <settle/fault.h>

/* An attempt with what it points to, so it must not be moved. */
struct stored_attempt {
    settle_attempt view;
    settle_fault fault;
    settle_decision decision;
};

/* These replace the contents of `body`. */
void codec_encode_message(struct buf *body, const settle_message *message);
void codec_encode_attempt(struct buf *body, const settle_attempt *attempt);

/* These give SETTLE_ERR_STORE for a damaged body. The message lives in `pool`, unindexed. */
settle_status codec_decode_message(settle_str body, struct arena *pool, settle_message **out);
settle_status codec_decode_attempt(settle_str body, struct arena *arena,
                                   struct stored_attempt *out);

#endif
