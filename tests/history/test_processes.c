/* Several processes on one store, and processes that are killed, on either back end. */
#include "history/workers.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WORKERS = 8, DEFAULT_KILLS = 40 };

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
    pid_t workers[WORKERS];

    say(history, "a", "u:go a:ok+0+1+2+3+4+5+6+7");
    settle_history_close(history);
    for (int i = 0; i < WORKERS; i++)
        workers[i] = start_worker(hand_in_results, i, NULL);
    for (int i = 0; i < WORKERS; i++)
        assert_succeeds(workers[i]);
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
    pid_t workers[WORKERS];

    place_location();
    for (int i = 0; i < WORKERS; i++)
        workers[i] = start_worker(fork_and_delete, i, NULL);
    for (int i = 0; i < WORKERS; i++)
        assert_succeeds(workers[i]);
    cr_assert_eq(count_rows("records") + count_rows("calls") + count_rows("conversations"), 0);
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
        status = try_say(history, text_of("%d", round), turn_script(number));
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

Test(processes, that_are_killed_lose_no_reported_commit)
{
    const char *setting = getenv("SETTLE_TEST_KILLS");
    long kills = setting ? strtol(setting, NULL, 10) : DEFAULT_KILLS;
    atomic_int *reported = shared_memory(sizeof *reported);
    uint64_t seed = 1;

    place_location();
    for (int round = 0; round < kills; round++) {
        settle_history *history;
        pid_t worker;
        int status;

        *reported = 0;
        worker = start_worker(commit_for_ever, round, reported);
        /* One kill in four is aimed at the opening, and the rest at the loop. */
        while (round % 4 != 0 && *reported == 0) {
            cr_assert_eq(waitpid(worker, &status, WNOHANG), 0);
            usleep(200);
        }
        usleep((useconds_t)random_below(&seed, 8000));
        cr_assert(kill(worker, SIGKILL) == 0 && waitpid(worker, &status, 0) == worker);
        cr_assert(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
        history = open_store();
        assert_whole_turns(history, text_of("%d", round), *reported);
        settle_history_close(history);
    }
}
