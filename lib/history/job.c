/* The jobs that the rest of the library and the host give a history. */
#include "history/commit.h"
#include "history/queue.h"
#include "history/recent.h"
#include "os/clock.h"

#include <assert.h>
#include <stdlib.h>

struct history_job {
    settle_history *history;
    struct history_write *write;
    enum history_task task;
    struct chain *chain;
    struct recent *recent;      /* The chain has borrowed its records. */
    struct history_base loaded; /* What the last try at a load has found. */
    struct commit commit;
    struct job queued;
};

struct history_job *
history_job_new(settle_history *history, struct history_write *write, struct chain *chain)
{
    struct history_job *job = malloc(sizeof *job);

    if (job)
        *job = (struct history_job){.history = history, .write = write, .chain = chain};
    return job;
}

void
history_job_free(struct history_job *job)
{
    if (!job)
        return;
    assert(history_job_state(job) == HISTORY_JOB_IDLE);
    store_outcome_fini(&job->queued.work.outcome);
    recent_release(job->recent);
    free(job);
}

struct rendering_shelf *
history_job_shelf(const struct history_job *job)
{
    return recent_shelf(job->recent);
}

static void
load(settle_history *history, void *context)
{
    struct history_job *job = context;
    struct conversation conversation;

    chain_fini(job->chain);
    recent_release(job->recent);
    job->recent = NULL;
    if (!conversation_find(history, job->write->conversation, &conversation))
        return;
    job->loaded = (struct history_base){conversation.path.last.id, conversation.id};
    job->recent = recent_load(history, &conversation, job->chain);
}

static struct work *
prepare(struct history_job *job, enum history_task task)
{
    struct work *work = &job->queued.work;

    assert(history_job_state(job) == HISTORY_JOB_IDLE);
    job->task = task;
    job->commit = commit_of(job->write, commit_check_head);
    work->conversation_key = str_key(str_of(job->write->conversation));
    work->access = task == HISTORY_LOAD ? STORE_READ : STORE_WRITE;
    work->context = task == HISTORY_LOAD ? (void *)job : &job->commit;
    work->fn = task == HISTORY_LOAD      ? load
               : task == HISTORY_JOURNAL ? commit_journal_work
                                         : commit_work;
    return work;
}

static settle_status
conclude(struct history_job *job, settle_status status)
{
    if (job->task != HISTORY_LOAD)
        return commit_conclude(&job->commit, status, job->task == HISTORY_COMMIT);
    job->write->base = status == SETTLE_OK ? job->loaded : (struct history_base){0};
    if (status != SETTLE_OK)
        chain_fini(job->chain);
    return status;
}

settle_status
history_job_try(struct history_job *job, enum history_task task, int64_t waited_ms)
{
    const struct work *work = prepare(job, task);

    store_begin_waiting(job->history, monotonic_ms() - waited_ms);
    return conclude(job, transaction_try(job->history, work->access, work->fn, work->context));
}

settle_status
history_job_do(struct history_job *job, enum history_task task)
{
    const struct work *work = prepare(job, task);

    return conclude(job, transaction_run(job->history, work->access, work->fn, work->context));
}

bool
history_job_queue(struct history_job *job, enum history_task task, int64_t waited_ms,
                  struct history_waker waker)
{
    prepare(job, task);
    job->queued.kind = JOB_WATCHED;
    job->queued.on_end = waker.wake;
    job->queued.user = waker.user;
    return queue_add(store_queue(job->history), &job->queued, waited_ms);
}

enum history_job_state
history_job_state(const struct history_job *job)
{
    return job->queued.state;
}

bool
history_job_withdraw(struct history_job *job)
{
    return history_job_state(job) == HISTORY_JOB_IDLE ||
           queue_withdraw(store_queue(job->history), &job->queued);
}

settle_status
history_job_collect(struct history_job *job)
{
    queue_collect(store_queue(job->history), &job->queued);
    return conclude(job, store_adopt(job->history, &job->queued.work.outcome));
}

settle_status
settle_history_queue(settle_history *history, settle_job_fn *fn, void *user)
{
    struct job *job;

    if (!store_queue(history))
        return SETTLE_ERR_USAGE;
    job = malloc(sizeof *job);
    if (!job)
        return SETTLE_ERR_NOMEM;
    *job = (struct job){
        .kind = JOB_CALL, .work = {.fn = fn, .context = user}, .on_end = free, .user = job};
    if (queue_add(store_queue(history), job, 0))
        return SETTLE_OK;
    free(job);
    return SETTLE_ERR_SYSTEM;
}
