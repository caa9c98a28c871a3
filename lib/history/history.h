/*
 * What the rest of the library needs of a history. A single try never waits for a busy store: it
 * gives SETTLE_ERR_BUSY, and can be repeated.
 */
#ifndef HISTORY_HISTORY_H
#define HISTORY_HISTORY_H

#include "message/chain.h"

#include <settle/history.h>

/* The state of a conversation that a write builds on. */
struct history_base {
    settle_head head;
    /*
     * It tells the conversation from a later one of the same name, so that one which is deleted or
     * renamed does not come back. It is 0 if there was none, or if only the head is known.
     */
    int64_t conversation_id;
};

/* An attempt on its way to the journal. */
struct history_attempt {
    settle_attempt view; /* The history sets `time_ms` and `is_kept`, on the owner's thread. */
    bool is_useful;      /* What it produced is among the records, so it is kept if they are. */
    bool is_journalled;  /* The history sets this. */
    int64_t written_ms;  /* The history's own: the time that a try has given the entry. */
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
    struct chain *tail; /* The owner's. Each call gets the last prompt or answer and the rest. */
};

/* Whether any of a write's attempts is still to be journalled. */
bool history_has_news_for_journal(const struct history_write *write);

enum history_task {
    /*
     * Fills the empty chain with the records that the last summary does not stand for, and sets the
     * write's base. An unknown conversation is empty.
     */
    HISTORY_LOAD,
    /*
     * Journals the attempts that are not yet. If the base's conversation has been deleted or
     * renamed, it succeeds and writes nothing.
     */
    HISTORY_JOURNAL,
    /*
     * Stores the records, the attempts and the metadata together, if the conversation is still at
     * the base. It sets each record's id and time, and renames a call whose id is already taken.
     */
    HISTORY_COMMIT
};

/*
 * Does tasks for one write, one at a time, here or on the history's thread. Unless the job is idle,
 * its owner must not touch the write, its records or the chain, nor change an attempt.
 */
struct history_job;

enum history_job_state {
    HISTORY_JOB_IDLE,
    HISTORY_JOB_QUEUED,
    HISTORY_JOB_RUNNING,
    HISTORY_JOB_ENDED /* It is to be collected. */
};

/* It is called on the history's thread when a job has ended, and must neither block nor call in. */
struct history_waker {
    void (*wake)(void *user);
    void *user;
};

/* NULL if memory runs out. All is borrowed. The job must outlast what it loads into `chain`. */
struct history_job *history_job_new(settle_history *history, struct history_write *write,
                                    struct chain *chain);

/* It must be idle. */
void history_job_free(struct history_job *job);

/* Where requests of the conversation that it has loaded are kept for later turns, or NULL. */
struct rendering_shelf *history_job_shelf(const struct history_job *job);

/* Tries a task once, on this thread. Earlier tries have used `waited_ms` of the timeout. */
settle_status history_job_try(struct history_job *job, enum history_task task, int64_t waited_ms);

/* Tries it again and again while the store is busy and the timeout allows. */
settle_status history_job_do(struct history_job *job, enum history_task task);

/* Has the history's thread try it once. It gives false, and stays idle, if there can be none. */
bool history_job_queue(struct history_job *job, enum history_task task, int64_t waited_ms,
                       struct history_waker waker);

enum history_job_state history_job_state(const struct history_job *job);

/* Takes back a task that has not begun, and says whether the job is then idle. */
bool history_job_withdraw(struct history_job *job);

/* Gives what history_job_try() would have for the queued task, and waits for that if need be. */
settle_status history_job_collect(struct history_job *job);

/* Fails as a write would if the name is not allowed or the store is read-only. */
settle_status history_check_writable(settle_history *history, const char *conversation);

/* Unix time, by the clock that gives records their time. */
int64_t history_now_ms(void);

int64_t history_timeout_ms(const settle_history *history);

/* Sets the text of settle_history_error(), and returns `status`. */
settle_status history_fail(settle_history *history, settle_status status, const char *format, ...)
    PRINTF_LIKE(3, 4);

#endif
