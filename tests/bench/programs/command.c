/*
 * Runs a command with its output thrown away, and gives its CPU time and peak memory. A child's
 * peak starts at its parent's, so the parent has to be as small as this.
 *
 * usage: bench-command COMMAND...
 */
#include "measure.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static double
seconds_of(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

int
main(int argc, char **argv)
{
    posix_spawn_file_actions_t actions;
    struct rusage usage;
    pid_t child;
    int status;

    if (argc < 2)
        fail("usage: COMMAND...");
    if (posix_spawn_file_actions_init(&actions) != 0 ||
        posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0) != 0 ||
        posix_spawnp(&child, argv[1], &actions, NULL, argv + 1, environ) != 0 ||
        wait4(child, &status, 0, &usage) != child || status != 0)
        fail("the command failed");
    posix_spawn_file_actions_destroy(&actions);
    printf("{\"seconds\": %g, \"peak_bytes\": %ld}\n",
           seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime), usage.ru_maxrss * 1024);
    return EXIT_SUCCESS;
}
