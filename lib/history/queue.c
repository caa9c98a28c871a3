#include "history/queue.h"

#include "os/clock.h"
#include "os/thread.h"

#include <assert.h>
#include <stdlib.h>

struct jobs {
    struct job *first;
    struct job **end; /* Where the next one is linked in. */
};

struct queue {
    settle_history *aside;
    struct monitor monitor;
    struct jobs waiting;
    _Atomic int64_t worker_process; /* That in which the thread runs, or 0 if there is none. */
};

/* The jobs that the thread has taken together. */
struct round {
    struct queue *queue;
    struct job *jobs[BATCH_MAX];
    size_t count, unreported_count;
    struct jobs retried;
    int64_t pause_ms; /* Before those are. */
    bool is_last;     /* The thread has been given up, and the queue may be gone. */
};

static void
jobs_add(struct jobs *jobs, struct job *job)
{
    job->next = NULL;
    *jobs->end = job;
    jobs->end = &job->next;
}

static struct job *
jobs_remove(struct jobs *jobs, struct job **link)
{
    struct job *job = *link;

    *link = job->next;
    if (!job->next)
        jobs->end = link;
    return job;
}

struct queue *
queue_new(settle_history *aside)
{
    struct queue *queue = malloc(sizeof *queue);

    if (!queue)
        return NULL;
    *queue = (struct queue){.aside = aside, .monitor = MONITOR_READY};
    queue->waiting.end = &queue->waiting.first;
    return queue;
}

/* Whether this process was forked while its parent had jobs. */
static bool
is_orphaned(const struct queue *queue)
{
    int64_t process = queue->worker_process;

    return process != 0 && process != thread_process_id();
}

bool
queue_free(struct queue *queue)
{
    if (!queue)
        return true;
    if (is_orphaned(queue))
        return false;
    monitor_enter(&queue->monitor);
    while (queue->worker_process != 0)
        monitor_wait(&queue->monitor);
    monitor_leave(&queue->monitor);
    monitor_fini(&queue->monitor);
    free(queue);
    return true;
}

/* With the monitor entered, it gives the thread up if there is nothing left to do. */
static bool
retires(struct queue *queue)
{
    if (queue->waiting.first)
        return false;
    queue->worker_process = 0;
    monitor_announce(&queue->monitor);
    return true;
}

static bool
take_round(struct queue *queue, struct round *round)
{
    struct jobs *waiting = &queue->waiting;
    bool has_retired;

    round->count = 0;
    monitor_enter(&queue->monitor);
    has_retired = retires(queue);
    while (waiting->first && round->count < BATCH_MAX &&
           (round->count == 0 ||
            (round->jobs[0]->kind != JOB_CALL && waiting->first->kind != JOB_CALL))) {
        struct job *job = round->jobs[round->count++] = jobs_remove(waiting, &waiting->first);

        job->state = HISTORY_JOB_RUNNING;
    }
    monitor_leave(&queue->monitor);
    return !has_retired;
}

/*
 * The wake comes inside the monitor, so that an owner who has collected its job is past it. With
 * the last job the thread retires there too, so that the owner may fork at once.
 */
static void
end_watched(struct round *round, struct job *job)
{
    struct queue *queue = round->queue;

    monitor_enter(&queue->monitor);
    job->state = HISTORY_JOB_ENDED;
    job->on_end(job->user);
    monitor_announce(&queue->monitor);
    round->is_last = round->unreported_count == 0 && !round->retried.first && retires(queue);
    monitor_leave(&queue->monitor);
}

static void
on_tried(size_t index, void *context)
{
    struct round *round = context;
    struct job *job = round->jobs[index];

    round->unreported_count--;
    if (job->kind == JOB_WATCHED)
        end_watched(round, job);
    else if (job->work.outcome.status == SETTLE_ERR_BUSY &&
             store_next_pause(round->queue->aside, job->waiting_since_ms, &round->pause_ms))
        jobs_add(&round->retried, job);
    else
        job->on_end(job->user);
}

/* They go before all that wait, since those came later. */
static void
put_back(struct queue *queue, const struct jobs *jobs)
{
    monitor_enter(&queue->monitor);
    *jobs->end = queue->waiting.first;
    if (!queue->waiting.first)
        queue->waiting.end = jobs->end;
    queue->waiting.first = jobs->first;
    monitor_leave(&queue->monitor);
}

static void
run_batch(struct queue *queue, struct round *round)
{
    struct work *works[BATCH_MAX];
    int64_t since_ms = INT64_MAX;

    for (size_t i = 0; i < round->count; i++) {
        works[i] = &round->jobs[i]->work;
        since_ms = MIN(since_ms, round->jobs[i]->waiting_since_ms);
    }
    round->unreported_count = round->count;
    round->retried = (struct jobs){NULL, &round->retried.first};
    store_begin_waiting(queue->aside, since_ms);
    batch_try(queue->aside, works, round->count, on_tried, round);
    if (round->retried.first) {
        put_back(queue, &round->retried);
        thread_sleep_ms(round->pause_ms);
    }
}

static void *
work(void *context)
{
    struct queue *queue = context;
    struct round round = {.queue = queue};

    while (!round.is_last && take_round(queue, &round)) {
        struct job *first = round.jobs[0];

        if (first->kind == JOB_CALL) {
            first->work.fn(queue->aside, first->work.context);
            first->on_end(first->user);
        } else {
            run_batch(queue, &round);
        }
    }
    return NULL;
}

bool
queue_add(struct queue *queue, struct job *job, int64_t waited_ms)
{
    bool has_thread;

    assert(job->state == HISTORY_JOB_IDLE);
    if (!queue || is_orphaned(queue))
        return false;
    job->waiting_since_ms = monotonic_ms() - waited_ms;
    monitor_enter(&queue->monitor);
    has_thread = queue->worker_process != 0 || thread_start(work, queue);
    if (has_thread) {
        queue->worker_process = thread_process_id();
        job->state = HISTORY_JOB_QUEUED;
        jobs_add(&queue->waiting, job);
    }
    monitor_leave(&queue->monitor);
    return has_thread;
}

bool
queue_withdraw(struct queue *queue, struct job *job)
{
    bool is_queued;

    assert(job->kind == JOB_WATCHED);
    monitor_enter(&queue->monitor);
    is_queued = job->state == HISTORY_JOB_QUEUED;
    if (is_queued) {
        struct job **link = &queue->waiting.first;

        while (*link != job)
            link = &(*link)->next;
        jobs_remove(&queue->waiting, link);
        job->state = HISTORY_JOB_IDLE;
    }
    monitor_leave(&queue->monitor);
    return is_queued;
}

void
queue_collect(struct queue *queue, struct job *job)
{
    assert(job->kind == JOB_WATCHED && job->state != HISTORY_JOB_IDLE);
    monitor_enter(&queue->monitor);
    while (job->state != HISTORY_JOB_ENDED)
        monitor_wait(&queue->monitor);
    job->state = HISTORY_JOB_IDLE;
    monitor_leave(&queue->monitor);
}
