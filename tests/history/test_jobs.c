/* Jobs on the history's own thread, on either back end. */
#include "history/together.h"
#include "history/workers.h"

#include <stdatomic.h>
#include <stdio.h>

Test(jobs, that_conflict_leave_the_others_alone)
{
    settle_history *history = open_store();
    struct member members[] = {MEMBER("a", "u:one a:1"), MEMBER("taken", "u:late a:2"),
                               MEMBER("a", "u:twin a:3"), MEMBER("b", "u:four a:4+x")};

    say(history, "taken", "u:early a:0");
    commit_together(history, members, COUNT_OF(members));
    cr_assert(members[0].status == SETTLE_OK && members[3].status == SETTLE_OK);
    cr_assert(members[1].status == SETTLE_ERR_CONFLICT && members[2].status == SETTLE_ERR_CONFLICT);
    assert_has(members[1].error, "\"taken\"");
    assert_has(members[2].error, "\"a\"");
    ASSERT_TEXT(members[3].error, "");
    ASSERT_HOLDS(history, "a", "u:one a:1");
    ASSERT_HOLDS(history, "taken", "u:early a:0");
    ASSERT_HOLDS(history, "b", "u:four a:4+x");
    settle_history_close(history);
}

/* Its records are written by the time that its entry in the journal is refused. */
Test(jobs, that_fail_half_way_leave_nothing_wherever_they_stand)
{
    settle_history *history = open_store();

    place_sql("CREATE UNIQUE INDEX one_each ON settle_attempts (model)");
    for (size_t bad = 0; bad < 4; bad++) {
        struct history_attempt attempt = attempt_of(1, NULL), *attempts = &attempt;
        struct history_write earlier = {
            .conversation = "earlier", .attempts = &attempts, .attempt_count = 1};
        struct member members[4];

        if (bad == 0)
            ASSERT_OK(try_journal(history, &earlier));
        attempt = attempt_of(1, NULL);
        for (size_t i = 0; i < COUNT_OF(members); i++)
            members[i] = MEMBER(text_of("%zu.%zu", bad, i), "i:picture a:1+x");
        members[bad].write.attempts = &attempts;
        members[bad].write.attempt_count = 1;
        commit_together(history, members, COUNT_OF(members));
        for (size_t i = 0; i < COUNT_OF(members); i++) {
            ASSERT_STATUS(members[i].status, i == bad ? SETTLE_ERR_STORE : SETTLE_OK);
            ASSERT_HOLDS(history, members[i].write.conversation, i == bad ? "" : "i:picture a:1+x");
        }
        cr_assert(!attempt.is_journalled && attempt.view.time_ms == 0);
    }
    cr_assert_eq(count_rows("records"), 24);
    settle_history_close(history);
}

Test(jobs, may_be_more_than_a_batch_holds)
{
    static struct member members[700];
    settle_history *history = open_store();

    for (size_t i = 0; i < COUNT_OF(members); i++)
        members[i] = MEMBER(text_of("%zu", i / 2), "u:one a:1");
    commit_together(history, members, COUNT_OF(members));
    for (size_t i = 0; i < COUNT_OF(members); i++)
        ASSERT_STATUS(members[i].status, i % 2 ? SETTLE_ERR_CONFLICT : SETTLE_OK);
    cr_assert_eq(count_rows("records"), COUNT_OF(members));
    settle_history_close(history);
}

struct stored {
    settle_status status;
    char error[200];
    atomic_int calls;
};

static void
note_stored(settle_status status, const char *error, void *user)
{
    struct stored *stored = user;

    stored->status = status;
    (void)snprintf(stored->error, sizeof stored->error, "%s", error);
    stored->calls++;
}

static void
queue_result(settle_history *history, const char *id, const char *text, struct stored *stored)
{
    const settle_result result = {.size = sizeof result, .call_id = id, .text = str_of(text)};

    ASSERT_OK(
        settle_history_queue_result(history, "a", &result, stored ? note_stored : NULL, stored));
}

Test(jobs, store_results_in_order_and_report_each)
{
    settle_history *history = open_store();
    struct stored stored[3] = {0};

    say(history, "a", "u:go a:ok+x+y");
    jobs_hold(history);
    queue_result(history, "x", "first", &stored[0]);
    queue_result(history, "z", "stray", &stored[1]);
    queue_result(history, "x", "second", &stored[2]);
    queue_result(history, "y", "unheard", NULL);
    ASSERT_HOLDS(history, "a", "u:go a:ok+x+y");
    jobs_release(history);
    cr_assert(stored[0].calls == 1 && stored[1].calls == 1 && stored[2].calls == 1);
    cr_assert(stored[0].status == SETTLE_OK && stored[2].status == SETTLE_OK);
    ASSERT_STATUS(stored[1].status, SETTLE_ERR_USAGE);
    assert_has(stored[1].error, "\"z\" is unknown");
    ASSERT_HOLDS(history, "a", "u:go a:ok+x+y r:x=first r:x=second r:y=unheard");
    settle_history_close(history);
}

Test(jobs, refuse_a_bad_result_at_once)
{
    settle_history *history = open_store();
    const settle_result result = {.size = sizeof result, .call_id = "x", .metadata = STR("{")};
    struct stored stored = {0};

    ASSERT_REFUSED(history,
                   settle_history_queue_result(history, "a", &result, note_stored, &stored),
                   SETTLE_ERR_INPUT, "JSON");
    settle_history_close(history);
    cr_assert_eq(stored.calls, 0);
}

Test(jobs, wait_out_a_lock_and_let_no_load_pass)
{
    settle_history *history = open_store(), *other = open_store();
    struct history_write write = {.conversation = "a"};
    struct chain chain = {0};
    struct history_job *load = history_job_new(history, &write, &chain);
    struct stored stored = {0};

    say(history, "a", "u:go a:ok+x");
    hold_lock(other, "a");
    queue_result(history, "x", "late", &stored);
    cr_assert(history_job_queue(load, HISTORY_LOAD, 0,
                                (struct history_waker){queueing_runner.wake, NULL}));
    ASSERT_STATUS(history_job_collect(load), SETTLE_ERR_BUSY);
    cr_assert_eq(stored.calls, 0);
    release_lock(other);
    jobs_await(history);
    cr_assert(stored.calls == 1 && stored.status == SETTLE_OK);
    ASSERT_HOLDS(history, "a", "u:go a:ok+x r:x=late");
    history_job_free(load);
    settle_history_close(other);
    settle_history_close(history);
}

Test(jobs, give_up_on_a_lock_at_the_timeout)
{
    settle_history *history = open_store(), *other = open_store();
    struct stored stored = {0};

    say(history, "a", "u:go a:ok+x");
    hold_lock(other, "a");
    settle_history_set_timeout(history, 20);
    queue_result(history, "x", "late", &stored);
    settle_history_close(history);
    cr_assert(stored.calls == 1 && stored.status == SETTLE_ERR_BUSY);
    assert_has(stored.error, "lock");
    release_lock(other);
    settle_history_close(other);
}

static void
fork_and_fail(settle_history *aside, void *statuses)
{
    settle_status *status = statuses;

    status[0] = settle_history_fork(aside, "a", SETTLE_ALL_TURNS, "b");
    status[1] = settle_history_delete(aside, "none");
    status[2] = settle_history_queue(aside, fork_and_fail, NULL);
}

Test(jobs, of_the_host_come_in_order_and_keep_their_errors_apart)
{
    settle_history *history = open_store();
    settle_status statuses[3];

    say(history, "a", "u:go a:ok+x+y");
    jobs_hold(history);
    queue_result(history, "x", "before", NULL);
    ASSERT_OK(settle_history_queue(history, fork_and_fail, statuses));
    queue_result(history, "y", "after", NULL);
    jobs_release(history);
    ASSERT_OK(statuses[0]);
    ASSERT_STATUS(statuses[1], SETTLE_ERR_NOT_FOUND);
    ASSERT_STATUS(statuses[2], SETTLE_ERR_USAGE);
    ASSERT_TEXT(settle_history_error(history), "");
    ASSERT_HOLDS(history, "b", "u:go a:ok+x+y r:x=before");
    settle_history_close(history);
}

/* With a timeout of 0 a call has one try, which the handle's own jobs must not spoil. */
Test(jobs, never_make_the_hosts_own_calls_busy)
{
    settle_history *history = open_store();

    say(history, "a", "u:go a:ok+x+y");
    settle_history_set_timeout(history, 0);
    for (int i = 0; i < 50; i++) {
        queue_result(history, "x", "queued", NULL);
        ASSERT_OK(add_result(history, "a", "y", "blocking"));
    }
    settle_history_close(history);
    cr_assert_eq(count_rows("records"), 102);
}

static int
close_inherited(int index, void *history)
{
    (void)index;
    settle_history_close(history);
    return 0;
}

Test(jobs, do_not_hold_up_a_forked_child)
{
    settle_history *history = open_store();

    say(history, "a", "u:go a:ok+x");
    jobs_hold(history);
    queue_result(history, "x", "once", NULL);
    assert_succeeds(start_worker(close_inherited, 0, history));
    jobs_release(history);
    ASSERT_HOLDS(history, "a", "u:go a:ok+x r:x=once");
    settle_history_close(history);
}
