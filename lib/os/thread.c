#include "os/thread.h"

#include <signal.h>
#include <time.h>
#include <unistd.h>

/* musl would give 128 KiB, and a host's own code runs on these threads. */
enum { STACK_BYTES = 2 << 20 };

static bool
create_without_signals(const pthread_attr_t *attributes, void *(*fn)(void *), void *argument)
{
    pthread_t thread;
#ifdef _WIN32
    return pthread_create(&thread, attributes, fn, argument) == 0;
#else
    sigset_t all, before;
    int error;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    error = pthread_create(&thread, attributes, fn, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error == 0;
#endif
}

bool
thread_start(void *(*fn)(void *argument), void *argument)
{
    pthread_attr_t attributes;
    bool has_started;

    if (pthread_attr_init(&attributes) != 0)
        return false;
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    has_started = create_without_signals(&attributes, fn, argument);
    pthread_attr_destroy(&attributes);
    return has_started;
}

void
thread_sleep_ms(int64_t duration_ms)
{
    struct timespec duration = {duration_ms / 1000, (long)(duration_ms % 1000) * 1000000};

    nanosleep(&duration, NULL);
}

int64_t
thread_process_id(void)
{
    return getpid();
}

void
monitor_fini(struct monitor *monitor)
{
    pthread_cond_destroy(&monitor->changed);
    pthread_mutex_destroy(&monitor->mutex);
}

void
monitor_enter(struct monitor *monitor)
{
    pthread_mutex_lock(&monitor->mutex);
}

void
monitor_leave(struct monitor *monitor)
{
    pthread_mutex_unlock(&monitor->mutex);
}

void
monitor_announce(struct monitor *monitor)
{
    pthread_cond_broadcast(&monitor->changed);
}

void
monitor_wait(struct monitor *monitor)
{
    /* NOLINTNEXTLINE(bugprone-spuriously-wake-up-functions): the loop is the caller's. */
    pthread_cond_wait(&monitor->changed, &monitor->mutex);
}
