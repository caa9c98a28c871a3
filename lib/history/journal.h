/* Writing the journal of attempts. Each call belongs inside a transaction that has the lock. */
#ifndef HISTORY_JOURNAL_H
#define HISTORY_JOURNAL_H

#include "history/attempt_codec.h"
#include "history/conversation.h"

enum journal_occasion {
    JOURNAL_ALONE,        /* No records are committed, so nothing is kept. */
    JOURNAL_FIRST_COMMIT, /* It is the write's first transaction. */
    JOURNAL_LATER_COMMIT  /* An earlier one may have entered some of its attempts. */
};

/*
 * Enters the attempts of a write that has not landed in this conversation, setting their times, and
 * with a commit marks the useful ones as kept. None is entered twice. Only entries that are not
 * kept can be found again, as an index of the others would cost every turn a page.
 */
void journal_write(settle_history *history, struct conversation *conversation,
                   const struct history_write *write, enum journal_occasion occasion);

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
