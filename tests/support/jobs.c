#include "support/jobs.h"

#include <semaphore.h>
#include <stdlib.h>

static sem_t gate;

static void
post(settle_history *aside, void *semaphore)
{
    (void)aside;
    sem_post(semaphore);
}

static void
take(settle_history *aside, void *semaphore)
{
    (void)aside;
    while (sem_wait(semaphore) != 0)
        continue;
}

/* Workers and fuzzers use this too, and they have no Criterion to report to. */
static void
queue(settle_history *history, settle_job_fn *fn, sem_t *semaphore)
{
    sem_init(semaphore, 0, 0);
    if (settle_history_queue(history, fn, semaphore) != SETTLE_OK)
        abort();
}

void
jobs_await(settle_history *history)
{
    sem_t reached;

    queue(history, post, &reached);
    take(NULL, &reached);
    sem_destroy(&reached);
}

void
jobs_hold(settle_history *history)
{
    queue(history, take, &gate);
}

void
jobs_release(settle_history *history)
{
    sem_post(&gate);
    jobs_await(history);
    sem_destroy(&gate);
}

static void
ignore(void *unused)
{
    (void)unused;
}

const settle_runner queueing_runner = {sizeof queueing_runner, ignore, ignore, NULL, true};
