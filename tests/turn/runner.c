/* A client of the host's own hears of cancels and frees. */
#include "turn/rig.h"

TestSuite(runner, .init = rig_init, .fini = rig_fini);

static void
count(void *counter)
{
    ++*(int *)counter;
}

static int wakes, lettings_go;
static const settle_runner runner = {sizeof runner, count, count, &wakes, false};

Test(runner, is_woken_by_a_cancel_and_told_of_a_free)
{
    rig_begin("hi");
    ASSERT_OK(settle_turn_set_runner(rig.turn, &runner, &lettings_go));
    ASSERT_STATUS(settle_turn_add_text(rig.turn, "more", 4), SETTLE_ERR_USAGE);
    ASSERT_STATUS(settle_turn_set_runner(rig.turn, &runner, NULL), SETTLE_ERR_USAGE);
    settle_turn_cancel(rig.turn);
    cr_assert(wakes == 1 && lettings_go == 0);
    rig_begin(NULL);
    cr_assert(wakes == 1 && lettings_go == 1);
}

Test(runner, hears_nothing_once_the_turn_is_taken_back)
{
    rig_begin("hi");
    ASSERT_OK(settle_turn_set_runner(rig.turn, &runner, &lettings_go));
    ASSERT_OK(settle_turn_set_runner(rig.turn, NULL, NULL));
    settle_turn_cancel(rig.turn);
    rig_begin(NULL);
    cr_assert(wakes == 0 && lettings_go == 0);
}

Test(runner, must_be_complete_and_come_before_the_first_step)
{
    rig_begin("hi");
    ASSERT_STATUS(settle_turn_set_runner(
                      rig.turn, &(settle_runner){.size = sizeof runner, .wake = count}, NULL),
                  SETTLE_ERR_USAGE);
    cr_assert_eq(settle_turn_step(rig.turn, 0), SETTLE_STEP_SEND);
    ASSERT_STATUS(settle_turn_set_runner(rig.turn, &runner, NULL), SETTLE_ERR_USAGE);
}
