/* The journal of attempts. Each call here belongs inside a transaction that has the lock. */
#ifndef HISTORY_JOURNAL_H
#define HISTORY_JOURNAL_H

#include "history/conversation.h"

/*
 * Enters a write's attempts that are not yet journalled, setting their times, and if `is_committed`
 * marks the useful ones as kept. Doing it twice adds nothing, and a kept entry stays as it is.
 */
void journal_write(settle_history *history, struct conversation *conversation,
                   const struct history_write *write, bool is_committed);

void journal_delete(settle_history *history, const struct conversation *conversation);

#endif
