/* The pauses between tries at a busy store. */
#include "history/busy.h"
#include "support/scratch.h"

Test(busy, pauses_grow_to_their_bound_and_end_at_the_timeout)
{
    const struct busy_wait wait = {.since_ms = 500, .timeout_ms = 30000, .longest_pause_ms = 100};
    int64_t now_ms = wait.since_ms, longest_ms = 0, pause_ms;

    for (uint64_t count = 0; busy_next_pause(wait, now_ms, mix_bits(count), &pause_ms); count++) {
        cr_assert_geq(pause_ms, 1);
        cr_assert_leq(pause_ms, 2 + (now_ms - wait.since_ms) / 8);
        longest_ms = MAX(longest_ms, pause_ms);
        now_ms += pause_ms;
    }
    cr_assert_eq(longest_ms, wait.longest_pause_ms);
    cr_assert_eq(now_ms, wait.since_ms + wait.timeout_ms);
}

Test(busy, no_timeout_means_no_pause)
{
    int64_t pause_ms;

    cr_assert_not(busy_next_pause((struct busy_wait){7, 0, 100}, 7, 0, &pause_ms));
}
