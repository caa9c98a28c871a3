/* Processes that write to a store, and the check of what they reported against what is there. */
#ifndef HISTORY_WORKERS_H
#define HISTORY_WORKERS_H

#include "history/script.h"

#include <sys/types.h>

/* Runs `work` in a new process, which must not use Criterion; its result is the exit code. */
pid_t start_worker(int (*work)(int index, void *context), int index, void *context);
void assert_succeeds(pid_t worker);
void kill_worker(pid_t worker);

/* Runs WORKERS of them at once, each of which has to succeed. */
enum { WORKERS = 8 };
void run_workers(int (*work)(int index, void *context));

/* How often a test of crashes kills its worker: SETTLE_TEST_KILLS, or a few dozen times. */
long kill_count(void);

/* Zeroed memory that workers started later share with the test. */
void *shared_memory(size_t size);

/* A whole response, which says `text` and calls a tool with the id "call". */
const char *answer_json(const char *text);
settle_stream *stream_of(const char *response);

/*
 * Eight workers take `turns` turns in all on four conversations, each with a handle of its own.
 * `meddle`, unless NULL, is called `meddlings` times, evenly through the run. Then each reported
 * commit must be there once, each other turn must have had a conflict, and all must be sendable.
 */
void race(const char *location, int turns, void (*meddle)(void), int meddlings);

#endif
