/* How long to wait for a busy store. It reads no clock, so a turn can use it too. */
#ifndef HISTORY_BUSY_H
#define HISTORY_BUSY_H

#include "base/str.h"

struct busy_wait {
    int64_t since_ms; /* When the store was first found busy. */
    int64_t timeout_ms;
    int64_t longest_pause_ms;
};

/*
 * Sets the pause before the next try, which is at least 1 ms, or gives false if the timeout is
 * spent. Pauses grow with the wait. They are random, or writers would fall into step and one keep
 * losing.
 */
static inline bool
busy_next_pause(struct busy_wait wait, int64_t now_ms, uint64_t random, int64_t *pause_ms)
{
    int64_t waited_ms = MAX(now_ms - wait.since_ms, 0);
    int64_t bound_ms = MIN(2 + waited_ms / 8, wait.longest_pause_ms);

    if (waited_ms >= wait.timeout_ms)
        return false;
    *pause_ms = MIN(1 + (int64_t)(random % (uint64_t)bound_ms), wait.timeout_ms - waited_ms);
    return true;
}

#endif
