/*
 * Runs whole turns that a trace answers, and gives the time and the syncs of each. Every one is on
 * a new fork of "main", so that all have the same conversation behind them.
 *
 * usage: bench-turns STORE COUNT DIALECT TRACE
 */
#include "offline.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static unsigned syncs;

/* These two take the place of libc's, for SQLite too. */
int
fsync(int fd)
{
    syncs++;
    return (int)syscall(SYS_fsync, fd);
}

int
fdatasync(int fildes)
{
    syncs++;
    return (int)syscall(SYS_fdatasync, fildes);
}

static void
measure(const settle_config *config, settle_history *history, const char *name, struct file trace)
{
    settle_turn *turn;
    double start;

    must_store(history, settle_history_fork(history, "main", SETTLE_ALL_TURNS, name));
    syncs = 0;
    start = cpu_seconds();
    turn = new_turn(config, history, name);
    answer_turn(turn, trace);
    settle_turn_free(turn);
    printf("{\"seconds\": %g, \"syncs\": %u}\n", cpu_seconds() - start, syncs);
}

int
main(int argc, char **argv)
{
    settle_history *history;
    settle_config *config;
    struct file trace;

    if (argc != 5)
        fail("usage: STORE COUNT DIALECT TRACE");
    history = open_history(argv[1]);
    config = new_config(parse_dialect(argv[3]), NULL);
    trace = load_file(argv[4]);
    for (size_t left = parse_count(argv[2]); left > 0; left--) {
        char name[64];

        snprintf(name, sizeof name, "fork-%d-%zu", getpid(), left);
        measure(config, history, name, trace);
    }
    free(trace.data);
    settle_config_free(config);
    settle_history_close(history);
    return EXIT_SUCCESS;
}
