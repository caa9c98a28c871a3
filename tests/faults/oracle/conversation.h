/* What a history holds of a conversation, through the public API. */
#ifndef ORACLE_CONVERSATION_H
#define ORACLE_CONVERSATION_H

#include "base/buf.h"

#include <settle/history.h>

/* Replaces `out` with a description of the messages, whose call ids must all differ. */
void describe_conversation(struct buf *out, settle_history *history, const char *conversation);

/* The ids that a history mints differ from run to run; this makes them alike. */
void mask_minted_ids(struct buf *description);

size_t count_attempts(settle_history *history, const char *conversation);

/* Requires that the conversation, unless it is empty, exports as a request that can be sent. */
void require_exportable(settle_history *history, const char *conversation, settle_dialect dialect,
                        const char *model);

#endif
