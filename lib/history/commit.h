#ifndef HISTORY_COMMIT_H
#define HISTORY_COMMIT_H

#include "history/conversation.h"

/*
 * Checks a write against its conversation, which is locked and has not had it yet. It may still
 * set the write's records, or fail the transaction.
 */
typedef void commit_fn(settle_history *history, struct history_write *write,
                       const struct conversation *conversation, void *context);

/* As history_commit(), with `prepare` in the place of the head check. */
settle_status commit_with(settle_history *history, struct history_write *write, commit_fn *prepare,
                          void *context);

/* Fails the transaction with SETTLE_ERR_CONFLICT unless the write's head is the head. */
bool commit_check_head(settle_history *history, const struct history_write *write,
                       const struct conversation *conversation);

#endif
