#ifndef SHELL_CLOCK_H
#define SHELL_CLOCK_H

#include <limits.h>
#include <stdint.h>
#include <time.h>

#define NEVER INT64_MAX

static inline int64_t
clock_ms(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* The timeout with which poll() or epoll_wait() returns by `due_ms`. */
static inline int
timeout_until(int64_t due_ms)
{
    int64_t left = due_ms - clock_ms();

    return left < 0 ? 0 : left > INT_MAX ? INT_MAX : (int)left;
}

#endif
