#ifndef HISTORY_COMMIT_H
#define HISTORY_COMMIT_H

#include "history/conversation.h"
#include "history/transaction.h"

/*
 * Checks a write against its conversation, which is locked and has not had it yet. It may still
 * set the write's records, or fail the transaction.
 */
typedef void commit_check_fn(settle_history *history, struct history_write *write,
                             const struct conversation *conversation);

/* The usual check: the conversation is still at the write's base. */
commit_check_fn commit_check_head;

/* One try at a write. */
struct commit {
    struct history_write *write;
    commit_check_fn *check;
    int64_t conversation_id; /* That of the conversation that has been written to. */
};

static inline struct commit
commit_of(struct history_write *write, commit_check_fn *check)
{
    return (struct commit){write, check, 0};
}

/* These do HISTORY_COMMIT and HISTORY_JOURNAL. Their context is a `struct commit`. */
work_fn commit_work, commit_journal_work;

/* Tells the write's owner, on its own thread, what the transaction has done. Returns `status`. */
settle_status commit_conclude(const struct commit *commit, settle_status status, bool has_records);

/* Commits a write, and waits for a busy store. */
settle_status commit_run(settle_history *history, struct history_write *write,
                         commit_check_fn *check);

#endif
