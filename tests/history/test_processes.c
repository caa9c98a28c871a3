/* Several processes on one store, and processes that are killed, on either back end. */
#include "history/together.h"
#include "history/workers.h"

#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

Test(processes, create_one_store_and_race_through_turns)
{
    race(place_location(), 240, NULL, 0);
}

static int
hand_in_results(int index, void *unused)
{
    settle_history *history;
    settle_status status = settle_history_open(&history, place_location(), SETTLE_HISTORY_EXISTING);

    (void)unused;
    for (int i = 0; status == SETTLE_OK && i < 10; i++)
        status = add_result(history, "a", text_of("%d", index), text_of("%d", i));
    settle_history_close(history);
    return (int)status;
}

Test(processes, hand_in_results_together)
{
    settle_history *history = open_store();

    say(history, "a", "u:go a:ok+0+1+2+3+4+5+6+7");
    settle_history_close(history);
    run_workers(hand_in_results);
    history = open_store();
    for (int i = 0; i < WORKERS; i++)
        assert_has(loaded(history, "a", HISTORY_TAIL), text_of("r:%d=9", i));
    cr_assert_eq(count_rows("records"), 2 + WORKERS * 10);
    settle_history_close(history);
}

static int
fork_and_delete(int index, void *unused)
{
    const char *name = text_of("%d", index), *neighbour = text_of("%d", (index + 1) % WORKERS);
    settle_history *history;
    settle_status status = settle_history_open(&history, place_location(), SETTLE_HISTORY_CREATE);

    (void)unused;
    for (int i = 0; status == SETTLE_OK && i < 15; i++) {
        status = settle_history_fork(history, neighbour, SETTLE_ALL_TURNS, name);
        if (status == SETTLE_OK || status == SETTLE_ERR_NOT_FOUND)
            status = try_say(history, name, "u:go a:ok+x");
        if (status == SETTLE_OK)
            status = settle_history_delete(history, name);
    }
    settle_history_close(history);
    return (int)status;
}

Test(processes, fork_from_what_others_delete_and_leave_nothing)
{
    run_workers(fork_and_delete);
    cr_assert_eq(count_rows("records") + count_rows("calls") + count_rows("conversations"), 0);
}

static int
share_an_image(int index, void *unused)
{
    const char *name = text_of("%d", index);
    settle_history *history;
    settle_status status = settle_history_open(&history, place_location(), SETTLE_HISTORY_CREATE);

    (void)unused;
    for (int i = 0; status == SETTLE_OK && i < 25; i++) {
        status = try_say(history, name, index % 2 ? "i:shared i:other" : "i:other i:shared");
        if (status == SETTLE_OK)
            status = settle_history_messages(history, name, ignore_message, NULL);
        if (status == SETTLE_OK)
            status = settle_history_rewind(history, name, 0);
    }
    if (status == SETTLE_OK)
        status = try_say(history, name, "i:last");
    settle_history_close(history);
    return (int)status;
}

Test(processes, share_media_that_others_let_go)
{
    run_workers(share_an_image);
    cr_assert_eq(count_rows("media"), 1);
    cr_assert_eq(count_rows("media_uses"), WORKERS);
}

static int
rename_back_and_forth(int index, void *unused)
{
    settle_history *history;
    settle_status status = settle_history_open(&history, place_location(), SETTLE_HISTORY_CREATE);

    (void)unused;
    for (int i = 0; status == SETTLE_OK && i < 25; i++) {
        status = settle_history_rename(history, index % 2 ? "a" : "b", index % 2 ? "b" : "a");
        status = status == SETTLE_ERR_NOT_FOUND ? SETTLE_OK : status;
    }
    settle_history_close(history);
    return (int)status;
}

Test(processes, rename_in_opposite_directions)
{
    settle_history *history = open_store();

    say(history, "a", "u:one a:1");
    settle_history_close(history);
    run_workers(rename_back_and_forth);
    history = open_store();
    cr_assert_eq(count_rows("conversations"), 1);
    ASSERT_HOLDS(history, head_of(history, "a") ? "a" : "b", "u:one a:1");
    settle_history_close(history);
}

static const char *
turn_script(int number)
{
    return text_of("u:%d h:%s g:on a:%d+x%d", number, repeated("long", 3000), number, number);
}

static int
commit_for_ever(int round, void *reported)
{
    settle_history *history;
    settle_status status = settle_history_open(&history, place_location(), SETTLE_HISTORY_CREATE);

    for (int number = 0; status == SETTLE_OK; number++) {
        status = try_say(history, text_of("%d.0", round), turn_script(number));
        *(atomic_int *)reported += status == SETTLE_OK;
    }
    return (int)status;
}

enum { BATCH_SIZE = 5 };

static int
commit_batches_for_ever(int round, void *reported)
{
    settle_history *history;
    settle_status status = settle_history_open(&history, place_location(), SETTLE_HISTORY_CREATE);

    for (int number = 0; status == SETTLE_OK; number++) {
        struct member members[BATCH_SIZE];

        for (int i = 0; status == SETTLE_OK && i < BATCH_SIZE; i++) {
            members[i] = MEMBER(text_of("%d.%d", round, i), turn_script(number));
            status = settle_history_head(history, members[i].write.conversation,
                                         &members[i].write.base.head);
        }
        if (status == SETTLE_OK)
            commit_together(history, members, BATCH_SIZE);
        for (int i = 0; status == SETTLE_OK && i < BATCH_SIZE; i++)
            status = members[i].status;
        *(atomic_int *)reported += status == SETTLE_OK;
    }
    return (int)status;
}

/* The commit under way at the kill may have landed, but only whole. */
static void
assert_whole_turns(settle_history *history, const char *name, int reported)
{
    const char *stored = loaded(history, name, HISTORY_ALL);
    int count = 0;

    for (; *stored; count++) {
        const char *turn = turn_script(count);

        cr_assert(str_starts(str_of(stored), turn), "turn %d is not whole", count);
        stored += strlen(turn);
        stored += *stored == ' ';
    }
    cr_assert(count == reported || count == reported + 1, "%d of %d", count, reported);
}

static void
kill_again_and_again(int (*commit)(int round, void *reported), int conversations)
{
    long kills = kill_count();
    atomic_int *reported = shared_memory(sizeof *reported);
    uint64_t seed = 1;

    place_location();
    for (int round = 0; round < kills; round++) {
        settle_history *history;
        pid_t worker;
        int status;

        *reported = 0;
        worker = start_worker(commit, round, reported);
        /* One kill in four is aimed at the opening, and the rest at the loop. */
        while (round % 4 != 0 && *reported == 0) {
            cr_assert_eq(waitpid(worker, &status, WNOHANG), 0);
            usleep(200);
        }
        usleep((useconds_t)random_below(&seed, 8000));
        kill_worker(worker);
        history = open_store();
        for (int i = 0; i < conversations; i++)
            assert_whole_turns(history, text_of("%d.%d", round, i), *reported);
        settle_history_close(history);
    }
}

Test(processes, that_are_killed_lose_no_reported_commit)
{
    kill_again_and_again(commit_for_ever, 1);
}

Test(processes, that_are_killed_amid_batches_lose_no_reported_commit)
{
    kill_again_and_again(commit_batches_for_ever, BATCH_SIZE);
}
