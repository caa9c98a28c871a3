/* A turn whose store work is done on the history's thread. */
#include "support/jobs.h"
#include "turn/rig.h"

#include <stdatomic.h>

TestSuite(queued, .init = rig_init, .fini = rig_fini);

static atomic_int wakes;

static void
count_wake(void *unused)
{
    (void)unused;
    wakes++;
}

static void
begin(const char *prompt)
{
    static settle_runner runner;

    runner = queueing_runner;
    runner.wake = count_wake;
    rig_begin(prompt);
    ASSERT_OK(settle_turn_set_runner(rig.turn, &runner, NULL));
}

static settle_step
step(void)
{
    return settle_turn_step(rig.turn, rig.now);
}

/* Leaves the turn with its commit queued, and the history's thread held. */
static void
run_until_commit(void)
{
    begin("hi");
    while (step() != SETTLE_STEP_SEND)
        jobs_await(rig.history);
    rig_respond(says("hello"));
    jobs_hold(rig.history);
    cr_assert_eq(step(), SETTLE_STEP_WAIT);
}

Test(queued, turn_waits_for_its_commit_and_is_woken)
{
    run_until_commit();
    wakes = 0;
    cr_assert_eq(settle_turn_deadline(rig.turn), INT64_MAX);
    cr_assert_eq(step(), SETTLE_STEP_WAIT);
    cr_assert_null(settle_turn_message(rig.turn));
    jobs_release(rig.history);
    cr_assert_eq(wakes, 1);
    cr_assert_leq(settle_turn_deadline(rig.turn), rig.now);
    cr_assert_eq(step(), SETTLE_STEP_DONE);
    cr_assert_str_eq(rig_answer(), "hello");
    cr_assert(settle_turn_attempt(rig.turn, 0)->is_kept);
}

Test(queued, cancel_takes_back_a_commit_that_has_not_begun)
{
    run_until_commit();
    settle_turn_cancel(rig.turn);
    cr_assert_eq(step(), SETTLE_STEP_WAIT);
    cr_assert_eq(settle_turn_deadline(rig.turn), INT64_MAX); /* The journal is still to hear. */
    jobs_release(rig.history);
    cr_assert_eq(step(), SETTLE_STEP_DONE);
    ASSERT_STATUS(settle_turn_status(rig.turn), SETTLE_ERR_CANCELLED);
    cr_assert_str_eq(rig_transcript(CONVERSATION), "");
}

Test(queued, cancel_does_not_hide_a_commit_that_has_landed)
{
    run_until_commit();
    jobs_release(rig.history);
    settle_turn_cancel(rig.turn);
    cr_assert_eq(step(), SETTLE_STEP_DONE);
    ASSERT_OK(settle_turn_status(rig.turn));
    cr_assert_str_eq(rig_transcript(CONVERSATION), "user:hi assistant:hello ");
}

Test(queued, free_takes_back_a_commit_that_has_not_begun)
{
    run_until_commit();
    rig_begin(NULL);
    jobs_release(rig.history);
    cr_assert_str_eq(rig_transcript(CONVERSATION), "");
}

Test(queued, timeout_ends_a_turn_whose_load_is_held_up)
{
    ASSERT_OK(settle_config_set_option(rig.config, SETTLE_OPTION_TURN_TIMEOUT_MS, 500));
    begin("hi");
    jobs_hold(rig.history);
    cr_assert_eq(step(), SETTLE_STEP_WAIT);
    rig.now = settle_turn_deadline(rig.turn);
    cr_assert_eq(rig.now, 500);
    cr_assert_eq(step(), SETTLE_STEP_DONE);
    cr_assert_eq(settle_turn_fault(rig.turn)->kind, SETTLE_FAULT_DEADLINE);
    jobs_release(rig.history);
}
