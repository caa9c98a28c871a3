/* Threads, and what they wait on. */
#ifndef OS_THREAD_H
#define OS_THREAD_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

/* Runs `fn` on a new thread, which gets no signals and is never joined. */
bool thread_start(void *(*fn)(void *argument), void *argument);

void thread_sleep_ms(int64_t duration_ms);

/* It tells a forked child, which has none of its parent's threads, from the parent. Never 0. */
int64_t thread_process_id(void);

/* A lock, and a way to wait for a change in what it guards. */
struct monitor {
    pthread_mutex_t mutex;
    pthread_cond_t changed;
};

#define MONITOR_READY ((struct monitor){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER})

void monitor_fini(struct monitor *monitor);
void monitor_enter(struct monitor *monitor);
void monitor_leave(struct monitor *monitor);

/* These two are for a thread that has entered. A wait may end without cause. */
void monitor_announce(struct monitor *monitor);
void monitor_wait(struct monitor *monitor);

#endif
