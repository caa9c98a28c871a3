/*
 * What the rest of the library needs of a history. No call here waits: where the public ones would,
 * these return SETTLE_ERR_BUSY, and can be repeated.
 */
#ifndef HISTORY_HISTORY_H
#define HISTORY_HISTORY_H

#include "message/chain.h"

#include <settle/history.h>

enum history_extent {
    HISTORY_ALL,    /* Every record. */
    HISTORY_NEEDED, /* Those that the last summary does not stand for. */
    HISTORY_TAIL    /* Those from the last prompt or answer. */
};

/* The state of a conversation that a write builds on. */
struct history_base {
    settle_head head;
    /*
     * It tells the conversation from a later one of the same name, so that one which is deleted or
     * renamed does not come back. It is 0 if there was none, or if only the head is known.
     */
    int64_t conversation_id;
};

/* Fills an empty chain, each record with its depth and turn. An unknown conversation is empty. */
settle_status history_load(settle_history *history, const char *conversation,
                           enum history_extent extent, struct chain *chain,
                           struct history_base *base);

/* An attempt on its way to the journal. */
struct history_attempt {
    settle_attempt view; /* The history sets `time_ms` and `is_kept`. */
    bool is_useful;      /* What it produced is among the records, so it is kept if they are. */
    bool is_journalled;  /* The history sets this. */
};

/* All that one turn writes. Its owner keeps it from one call to the next. */
struct history_write {
    const char *conversation;
    bool is_fork;             /* The conversation must be new, and starts from the base's head. */
    struct history_base base; /* The history sets its id when the write makes the conversation. */
    int64_t token; /* 0 at first. The history sets it, and by it knows a write that has landed. */
    settle_str prompt;
    settle_str conversation_metadata; /* From metadata_read(). If `data` is NULL, it stays. */
    settle_message **records;
    size_t record_count;
    struct history_attempt **attempts;
    size_t attempt_count;

    /*
     * Unless it is NULL, this sets the records from what the conversation ends with. It runs under
     * the conversation's lock, after the head check, and only if the write has not landed yet. It
     * may call history_fail() to explain an error, and nothing else of the history.
     */
    settle_status (*complete)(struct history_write *write, struct chain *tail, void *context);
    void *context;
    struct chain *tail; /* The owner's. It is emptied and loaded as HISTORY_TAIL for each call. */
};

/*
 * Journals the attempts that are not yet, in a transaction of their own. If the base's conversation
 * has been deleted or renamed, it succeeds and writes nothing.
 */
settle_status history_journal(settle_history *history, struct history_write *write);

/*
 * Stores the records, the attempts and the metadata in one transaction, if the conversation is
 * still at the base. It sets each record's id and time, and renames a call whose id is already
 * taken.
 */
settle_status history_commit(settle_history *history, struct history_write *write);

/* Makes `attempt` again and again, with pauses, while the store is busy and the timeout allows. */
settle_status history_patiently(settle_history *history,
                                settle_status (*attempt)(settle_history *history, void *context),
                                void *context);

/* Fails as a write would if the name is not allowed or the store is read-only. */
settle_status history_check_writable(settle_history *history, const char *conversation);

/* Unix time, by the clock that gives records their time. */
int64_t history_now_ms(void);

int64_t history_timeout_ms(const settle_history *history);

/* Sets the text of settle_history_error(), and returns `status`. */
settle_status history_fail(settle_history *history, settle_status status, const char *format, ...)
    PRINTF_LIKE(3, 4);

#endif
