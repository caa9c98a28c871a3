/* Whatever a host does to a history's files short of writing to them, a reported commit stays. */
#include "history/workers.h"

#include <fcntl.h>
#include <signal.h>
#include <sqlite3.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *const suffixes[] = {"", "-wal", "-shm"};

static const char *
path_of(const char *suffix)
{
    return text_of("%s%s", place_location(), suffix);
}

/* A worker cannot use Criterion's assertions. */
static void
require(bool condition)
{
    if (!condition)
        _exit(1);
}

/*
 * SQLite's connections in one process share their state, and a forked worker would inherit it. So
 * the other process is forked before any is opened, and takes a turn each time that it is asked.
 */
static struct {
    int orders[2];
    int replies[2];
} other;

static int
take_turns_when_asked(int index, void *unused)
{
    char order;

    (void)index, (void)unused;
    while (read(other.orders[0], &order, 1) == 1) {
        settle_history *history;
        settle_status status =
            settle_history_open(&history, place_location(), SETTLE_HISTORY_CREATE);

        settle_history_set_timeout(history, 0);
        if (status == SETTLE_OK)
            status = try_say(history, "other", "u:x");
        if (order != 'k')
            settle_history_close(history);
        require(write(other.replies[1], &status, sizeof status) == sizeof status);
    }
    return 0;
}

static void
start_other(void)
{
    place_location();
    cr_assert(pipe(other.orders) == 0 && pipe(other.replies) == 0);
    start_worker(take_turns_when_asked, 0, NULL);
}

/* With the order 'k' the other process keeps its handle open, and with any other it closes it. */
static settle_status
ask_other(char order)
{
    settle_status status;

    require(write(other.orders[1], &order, 1) == 1 &&
            read(other.replies[0], &status, sizeof status) == sizeof status);
    return status;
}

TestSuite(hosts, .init = start_other, .timeout = 120);

static void
read_the_files(settle_history *history)
{
    (void)history;
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        require(close(open(path_of(suffixes[i]), O_RDONLY)) == 0);
}

static void
open_a_second_handle(settle_history *history)
{
    require(settle_history_open(&history, place_location(), SETTLE_HISTORY_EXISTING) == SETTLE_OK);
    settle_history_close(history);
}

static void
close_in_a_child(settle_history *history)
{
    pid_t child = fork();

    if (child == 0) {
        settle_history_close(history);
        _exit(0);
    }
    require(waitpid(child, NULL, 0) == child);
}

static void
go_on_in_a_child(settle_history *history, bool parent_closes)
{
    pid_t parent = getpid();

    if (fork() != 0) {
        if (parent_closes)
            settle_history_close(history);
        _exit(0);
    }
    while (getppid() == parent)
        usleep(1000);
}

static void
become_a_daemon(settle_history *history)
{
    go_on_in_a_child(history, false);
}

static void
become_a_daemon_whose_parent_closes(settle_history *history)
{
    go_on_in_a_child(history, true);
}

struct host {
    void (*deed)(settle_history *history);
    bool closes;
    int done[2]; /* a pipe, whose end shows that the host and its children are gone */
};

static int
run_host(int index, void *context)
{
    const struct host *host = context;
    settle_history *history;

    (void)index;
    require(settle_history_open(&history, place_location(), SETTLE_HISTORY_CREATE) == SETTLE_OK);
    require(try_say(history, "host", "u:0") == SETTLE_OK);
    host->deed(history);
    for (int i = 1; i <= 3; i++)
        require(ask_other('c') == SETTLE_OK &&
                try_say(history, "host", text_of("u:%d", i)) == SETTLE_OK);
    if (host->closes)
        settle_history_close(history);
    return raise(SIGKILL);
}

static int
check_and_remove_store(int index, void *unused)
{
    settle_history *history;

    (void)index, (void)unused;
    require(settle_history_open(&history, place_location(), SETTLE_HISTORY_EXISTING) == SETTLE_OK);
    require(strcmp(loaded(history, "host", HISTORY_ALL), "u:0 u:1 u:2 u:3") == 0);
    require(strcmp(loaded(history, "other", HISTORY_ALL), "u:x u:x u:x") == 0);
    settle_history_close(history);
    return unlink(place_location());
}

static void
assert_commits_outlive(void (*deed)(settle_history *history))
{
    for (int closes = 0; closes < 2; closes++) {
        struct host host = {.deed = deed, .closes = closes};
        char nothing;

        cr_assert_eq(pipe(host.done), 0);
        cr_assert_gt(waitpid(start_worker(run_host, 0, &host), NULL, 0), 0);
        close(host.done[1]);
        cr_assert_eq(read(host.done[0], &nothing, 1), 0);
        close(host.done[0]);
        assert_succeeds(start_worker(check_and_remove_store, 0, NULL));
    }
}

Test(hosts, may_read_the_files)
{
    assert_commits_outlive(read_the_files);
}

Test(hosts, may_open_a_second_handle)
{
    assert_commits_outlive(open_a_second_handle);
}

Test(hosts, may_close_in_a_child)
{
    assert_commits_outlive(close_in_a_child);
}

Test(hosts, may_become_daemons)
{
    assert_commits_outlive(become_a_daemon);
    assert_commits_outlive(become_a_daemon_whose_parent_closes);
}

static sqlite3 *
connect_as_host(void)
{
    sqlite3 *db;

    cr_assert_eq(sqlite3_open(place_location(), &db), SQLITE_OK);
    cr_assert_eq(sqlite3_exec(db, "SELECT * FROM settle_conversations", NULL, NULL, NULL),
                 SQLITE_OK);
    return db;
}

Test(hosts, keep_their_own_connection_sound_when_a_handle_closes)
{
    settle_history *history = open_store();
    sqlite3 *own = connect_as_host();

    settle_history_close(history);
    ASSERT_OK(ask_other('c'));
    cr_assert_eq(access(path_of("-wal"), F_OK), 0, "the log was deleted under the host");
    history = open_store();
    ASSERT_HOLDS(history, "other", "u:x");
    settle_history_close(history);
    sqlite3_close(own);
}

Test(hosts, whose_own_connection_has_lost_its_log_get_no_handle)
{
    settle_history *history;
    sqlite3 *own;

    ASSERT_OK(ask_other('c'));
    own = connect_as_host();
    read_the_files(NULL);
    ASSERT_OK(ask_other('c'));
    for (int has_new_log = 0; has_new_log < 2; has_new_log++) {
        ASSERT_REFUSED(history,
                       settle_history_open(&history, place_location(), SETTLE_HISTORY_EXISTING),
                       SETTLE_ERR_STORE, "lost its locks");
        settle_history_close(history);
        ASSERT_OK(ask_other('k'));
    }
    sqlite3_close(own);
    history = open_store();
    ASSERT_HOLDS(history, "other", "u:x u:x u:x u:x");
    settle_history_close(history);
}

Test(hosts, may_read_the_files_during_a_write)
{
    settle_history *history = open_store();

    hold_lock(history, "a");
    read_the_files(history);
    ASSERT_STATUS(ask_other('c'), SETTLE_ERR_BUSY);
    release_lock(history);
    ASSERT_OK(ask_other('c'));
    settle_history_close(history);
}

Test(hosts, cannot_write_to_a_file_that_is_deleted_or_replaced)
{
    for (size_t i = 0; i < 2 * COUNT_OF(suffixes); i++) {
        settle_history *history = open_store();
        const char *path = path_of(suffixes[i / 2]);

        say(history, "a", "u:before");
        cr_assert_eq(i % 2 ? rename(scratch_file("copy", read_file(path)), path) : unlink(path), 0);
        ASSERT_REFUSED(history, try_say(history, "a", "u:after"), SETTLE_ERR_STORE, "replaced");
        settle_history_close(history);
        for (size_t j = 0; j < COUNT_OF(suffixes); j++)
            unlink(path_of(suffixes[j]));
    }
}

Test(hosts, that_delete_the_log_get_its_commits_back_by_closing)
{
    settle_history *history = open_store();

    say(history, "a", "u:kept");
    cr_assert_eq(unlink(path_of("-wal")), 0);
    settle_history_close(history);
    history = open_store();
    ASSERT_HOLDS(history, "a", "u:kept");
    settle_history_close(history);
}
