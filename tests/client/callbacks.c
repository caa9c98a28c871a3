/* What a host may do in the callbacks of a client's turns. */
#include "client/server.h"

#include <unistd.h>

TestSuite(callbacks, .init = live_init, .fini = live_fini, .timeout = 120);

enum { TIMEOUT_MS = 1500, BLOCK_SECONDS = 2 };

static settle_turn *turns[3];

static void
run_all(settle_event_fn *on_event)
{
    for (size_t i = 0; i < COUNT_OF(turns); i++) {
        turns[i] = live_turn(text_of("c%zu", i), "hi");
        settle_turn_on_event(turns[i], on_event, &turns[i]);
        ASSERT_OK(settle_client_start(live.client, turns[i], NULL, NULL));
    }
    ASSERT_OK(settle_client_wait(live.client));
}

static void
free_others(const settle_event *event, void *place)
{
    for (size_t i = 0; event->kind == SETTLE_EVENT_DELTA && i < COUNT_OF(turns); i++)
        if (&turns[i] != place) {
            settle_turn_free(turns[i]);
            turns[i] = NULL;
        }
}

Test(callbacks, an_event_may_free_other_turns)
{
    live_use(PLAYING(WITH(says("ok")))->url);
    for (int round = 0; round < 20; round++) {
        size_t left = 0;

        run_all(free_others);
        for (size_t i = 0; i < COUNT_OF(turns); i++) {
            left += turns[i] && settle_turn_status(turns[i]) == SETTLE_OK;
            settle_turn_free(turns[i]);
        }
        cr_assert_eq(left, 1);
    }
}

static settle_event_kind blocking_kind;
static size_t events_until_block;

static void
block_once(const settle_event *event, void *place)
{
    (void)place;
    if (event->kind == blocking_kind && events_until_block > 0 && --events_until_block == 0)
        sleep(BLOCK_SECONDS);
}

static void
assert_no_fault_from_blocking(settle_event_kind kind, size_t number)
{
    blocking_kind = kind;
    events_until_block = number;
    live_use(PLAYING(WITH(says("ok")))->url);
    live_set(SETTLE_OPTION_STALL_TIMEOUT_MS, TIMEOUT_MS);
    live_set(SETTLE_OPTION_CONNECT_TIMEOUT_MS, TIMEOUT_MS);
    run_all(block_once);
    for (size_t i = 0; i < COUNT_OF(turns); i++) {
        assert_commit(turns[i], 1);
        settle_turn_free(turns[i]);
    }
}

Test(callbacks, one_that_blocks_before_requests_are_sent_causes_no_fault)
{
    assert_no_fault_from_blocking(SETTLE_EVENT_REQUEST, COUNT_OF(turns));
}

Test(callbacks, one_that_blocks_while_responses_arrive_causes_no_fault)
{
    assert_no_fault_from_blocking(SETTLE_EVENT_DELTA, 1);
}

static void
start_another(settle_turn *turn, void *refusals)
{
    settle_turn *next = live_turn("main", "hi");

    ASSERT_STATUS(settle_turn_status(turn), SETTLE_ERR_CANCELLED);
    settle_turn_free(turn);
    ASSERT_STATUS(settle_client_start(live.client, next, start_another, refusals),
                  SETTLE_ERR_CANCELLED);
    settle_turn_free(next);
    ++*(int *)refusals;
}

Test(callbacks, a_client_that_is_being_freed_takes_no_turn)
{
    int refusals = 0;

    live_use(PLAYING(WITH(""))->url);
    for (int i = 0; i < 3; i++)
        ASSERT_OK(
            settle_client_start(live.client, live_turn("main", "hi"), start_another, &refusals));
    settle_client_free(live.client);
    live.client = NULL;
    cr_assert_eq(refusals, 3);
}
