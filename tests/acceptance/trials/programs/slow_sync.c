/*
 * For LD_PRELOAD. While the file SLOW_SYNC_LOG exists, each sync takes SLOW_SYNC_MS longer, and
 * adds the line "sync" to it as it begins, and "synced" as it ends.
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static int
sync_slowly(long call, int fd)
{
    const char *path = getenv("SLOW_SYNC_LOG"), *delay = getenv("SLOW_SYNC_MS");
    int log = path && delay ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;

    if (log >= 0) {
        long ms = strtol(delay, NULL, 10);

        dprintf(log, "sync\n");
        nanosleep(&(struct timespec){ms / 1000, ms % 1000 * 1000000}, NULL);
        dprintf(log, "synced\n");
        close(log);
    }
    return (int)syscall(call, fd);
}

int
fsync(int fd)
{
    return sync_slowly(SYS_fsync, fd);
}

int
fdatasync(int fildes)
{
    return sync_slowly(SYS_fdatasync, fildes);
}
