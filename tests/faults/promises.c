/* Seeded random sequences of faults, cancels and hook answers: the six promises hold after each. */
#include "oracle/require.h"
#include "oracle/story.h"

#include <criterion/criterion.h>
#include <inttypes.h>

enum { STORIES = 1000, MOST_TURNS = 8 };

Test(promises, hold_in_random_stories)
{
    struct tally tally = {0};

    for (uint64_t seed = 0; seed < STORIES; seed++) {
        name_case("story %" PRIu64, seed);
        tell_story(&(struct dice){.state = mix_bits(seed)}, MOST_TURNS, &tally);
    }

    /* The stories must have been worth telling. */
    cr_assert_eq(tally.recovered,
                 ((1U << SETTLE_DECISION_FAIL) - 1) | 1U << SETTLE_DECISION_CORRECT);
    cr_assert_eq(tally.statuses, 1U << SETTLE_OK | 1U << SETTLE_ERR_USAGE | 1U << SETTLE_ERR_FAULT |
                                     1U << SETTLE_ERR_CONFLICT | 1U << SETTLE_ERR_CANCELLED);
    cr_assert_gt(tally.summaries, 0);
}
