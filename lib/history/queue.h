/*
 * A handle's jobs, and the thread that does them.
 *
 * Invariants:
 * 1. The thread exists only while there are jobs, so an idle handle can be forked or dropped.
 * 2. From queue_add() until it has ended, a job and all that its work touches are the queue's.
 * 3. A call comes after every earlier job, and before every later one.
 */
#ifndef HISTORY_QUEUE_H
#define HISTORY_QUEUE_H

#include "history/batch.h"

#include <stdatomic.h>

enum job_kind {
    JOB_WATCHED, /* One try. `on_end` only wakes the owner, who collects the job. */
    JOB_PATIENT, /* It is tried while the timeout allows. `on_end` then owns it. */
    JOB_CALL     /* The work runs in no transaction, and as long as it likes. `on_end` owns it. */
};

/* The owner fills in the first part, and zeroes the rest. */
struct job {
    enum job_kind kind;
    struct work work;
    void (*on_end)(void *user); /* It runs on the queue's thread. */
    void *user;

    _Atomic enum history_job_state state;
    int64_t waiting_since_ms;
    struct job *next;
};

struct queue;

/* NULL if memory runs out. The queue's thread has `aside` to itself. */
struct queue *queue_new(settle_history *aside);

/* Waits for all jobs first. It gives false, and frees nothing, if they are another process's. */
bool queue_free(struct queue *queue);

/* False if there is no thread to be had. The job has already waited `waited_ms` for the store. */
bool queue_add(struct queue *queue, struct job *job, int64_t waited_ms);

/* Takes back a watched job, unless it has begun. */
bool queue_withdraw(struct queue *queue, struct job *job);

/* Waits until a watched job has ended, and takes it back. */
void queue_collect(struct queue *queue, struct job *job);

#endif
