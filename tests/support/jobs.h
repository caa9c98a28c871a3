/* Keeping step with a history's own thread. */
#ifndef SUPPORT_JOBS_H
#define SUPPORT_JOBS_H

#include <settle/settle.h>

/* Returns once the jobs that are queued now have ended. */
void jobs_await(settle_history *history);

/* What is queued between these two is ready together. The second waits for it. */
void jobs_hold(settle_history *history);
void jobs_release(settle_history *history);

/* For a host that queues store work, and calls jobs_await() in place of being woken. */
extern const settle_runner queueing_runner;

#endif
