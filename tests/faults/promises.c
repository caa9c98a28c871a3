/* Seeded random sequences of faults, cancels and hook answers: the six promises hold after each. */
#include "oracle/require.h"
#include "oracle/standoff.h"
#include "oracle/stickler.h"
#include "oracle/story.h"

#include <criterion/criterion.h>
#include <inttypes.h>

enum { STORIES = 1000, MOST_TURNS = 8, STANDOFFS = 1000, MOST_STANDOFF_TURNS = 12 };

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

Test(promises, there_is_a_way_on_whatever_a_server_rejects)
{
    struct standoff_tally tally = {0};

    for (uint64_t seed = 0; seed < STANDOFFS; seed++) {
        name_case("standoff %" PRIu64, seed);
        tell_standoff(&(struct dice){.state = mix_bits(seed)}, MOST_STANDOFF_TURNS, &tally);
    }

    /* Each kind of trouble must have come up. */
    cr_assert_eq(tally.grudges, (1U << GRUDGE_KINDS) - 1);
    cr_assert_eq(tally.things, (1U << THING_KINDS) - 1);
    cr_assert_eq(tally.summarisers, (1U << SUMMARISER_KINDS) - 1);
    cr_assert_eq(tally.losses, (2U << SETTLE_LOSS_DROPPED) - 1);
    cr_assert(tally.rejected_turns > STANDOFFS && tally.foresights > 0 && tally.clearings > 0);
    cr_log_info("%zu turns met a rejection", tally.rejected_turns);
}
