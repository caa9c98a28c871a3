#ifndef HISTORY_COMMIT_H
#define HISTORY_COMMIT_H

#include "history/conversation.h"

/*
 * Checks a write against its conversation, which is locked and has not had it yet. It may still
 * set the write's records, or fail the transaction.
 */
typedef void commit_check_fn(settle_history *history, struct history_write *write,
                             const struct conversation *conversation);

/* As history_commit(), with `check` in the place of the head check. */
settle_status commit_with(settle_history *history, struct history_write *write,
                          commit_check_fn *check);

#endif
