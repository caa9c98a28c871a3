/* Writing the journal of attempts. Each call belongs inside a transaction that has the lock. */
#ifndef HISTORY_JOURNAL_H
#define HISTORY_JOURNAL_H

#include "history/attempt_codec.h"
#include "history/conversation.h"

/*
 * Enters a write's attempts that are not yet journalled, setting their times, and if `is_committed`
 * marks the useful ones as kept. Doing it twice adds nothing, and a kept entry stays as it is.
 */
void journal_write(settle_history *history, struct conversation *conversation,
                   const struct history_write *write, bool is_committed);

/* What an entry has beside its attempt's body. */
struct journal_entry {
    int64_t conversation_id;
    int64_t token;
    int64_t number;
    int64_t time_us;
    bool is_kept;
};

/* Stores one entry, using `writer` as its room. */
void journal_insert(settle_history *history, struct field_writer *writer,
                    const struct journal_entry *entry, const settle_attempt *attempt);

/* Stores the body of an entry that cannot be read, so that it stays damaged and is not lost. */
void journal_insert_damaged(settle_history *history, const struct journal_entry *entry,
                            settle_str body);

void journal_insert_prompt(settle_history *history, int64_t conversation_id, int64_t token,
                           settle_str prompt);

void journal_delete(settle_history *history, const struct conversation *conversation);

#endif
