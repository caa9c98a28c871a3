/*
 * What the rest of the library needs of a history. No call here waits: where the public ones would,
 * these return SETTLE_ERR_BUSY, and can be repeated.
 */
#ifndef HISTORY_HISTORY_H
#define HISTORY_HISTORY_H

#include "message/chain.h"

#include <settle/history.h>

enum history_extent {
    HISTORY_ALL,    /* every record */
    HISTORY_NEEDED, /* those from the `from_depth` of the last compaction that has a summary */
    HISTORY_TAIL    /* those from the last prompt or answer */
};

/* Fills an empty chain, each record with its depth and turn. An unknown conversation is empty. */
settle_status history_load(settle_history *history, const char *conversation,
                           enum history_extent extent, struct chain *chain, settle_head *head);

/* An attempt on its way to the journal. */
struct history_attempt {
    settle_attempt view; /* the history sets `time_ms` and `is_kept` */
    bool is_useful;      /* what it produced is among the records, so is kept if they are */
    bool is_journalled;  /* set by the history */
};

/* All that one turn writes. Its owner keeps it from one call to the next. */
struct history_write {
    const char *conversation;
    bool is_fork;     /* the conversation must be new, and starts from `head` */
    settle_head head; /* the one that was read */
    int64_t token;    /* 0 at first; the history sets it, and by it knows a write that has landed */
    settle_str prompt;
    settle_message **records;
    size_t record_count;
    struct history_attempt **attempts;
    size_t attempt_count;
};

/* Journals the attempts that are not yet, in a transaction of their own. */
settle_status history_journal(settle_history *history, struct history_write *write);

/*
 * Stores the records and the attempts in one transaction, if the head is still the head. A call
 * whose id the conversation already has is renamed, in its record.
 */
settle_status history_commit(settle_history *history, struct history_write *write);

/* Makes `attempt` again and again, with pauses, while the store is busy and the timeout allows. */
settle_status history_patiently(settle_history *history,
                                settle_status (*attempt)(settle_history *history, void *context),
                                void *context);

/* Fails as a write would if the name is not allowed or the store is read-only. */
settle_status history_check_writable(settle_history *history, const char *conversation);

int64_t history_timeout_ms(const settle_history *history);

/* Sets the text of settle_history_error(), and returns `status`. */
settle_status history_fail(settle_history *history, settle_status status, const char *format, ...)
    PRINTF_LIKE(3, 4);

#endif
