#include "turn/recorder.h"

#include "shell/flags.h"
#include "shell/print.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#define SUFFIX ".http"

static bool
fail(struct recorder *recorder)
{
    if (!recorder->has_failed)
        complain("cannot record in %s: %s", recorder->path, strerror(errno));
    recorder->has_failed = true;
    return false;
}

/* New files follow all earlier ones, even across a gap, so that their names sort by time. */
static int64_t
find_last_number(DIR *folder)
{
    int64_t last = 0, number;

    for (const struct dirent *entry; (entry = readdir(folder));) {
        const char *suffix = parse_count(entry->d_name, &number);

        if (suffix && strcmp(suffix, SUFFIX) == 0 && number > last)
            last = number;
    }
    return last;
}

bool
recorder_open(struct recorder *recorder, const char *path)
{
    *recorder = (struct recorder){.path = path};
    if (mkdir(path, S_IRWXU) != 0 && errno != EEXIST)
        return fail(recorder);
    recorder->folder = opendir(path);
    if (!recorder->folder || access(path, W_OK | X_OK) != 0)
        return fail(recorder);
    recorder->last_number = find_last_number(recorder->folder);
    return true;
}

static void
close_file(struct recorder *recorder)
{
    if (recorder->file && fclose(recorder->file) != 0)
        fail(recorder);
    recorder->file = NULL;
}

static FILE *
create_file(struct recorder *recorder)
{
    char name[32];
    int fd;

    do {
        snprintf(name, sizeof name, "%06" PRId64 SUFFIX, ++recorder->last_number);
        fd = openat(dirfd(recorder->folder), name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                    S_IRUSR | S_IWUSR);
    } while (fd < 0 && errno == EEXIST);
    return fd < 0 ? NULL : must_have(fdopen(fd, "w"));
}

void
recorder_write(struct recorder *recorder, int attempt, settle_str piece)
{
    if (attempt != recorder->attempt) {
        close_file(recorder);
        recorder->attempt = attempt;
        recorder->file = create_file(recorder);
    }
    /* Flushed at once: the response that hangs, and gets the process killed, is the one wanted. */
    if (!recorder->file || fwrite(piece.data, 1, piece.size, recorder->file) != piece.size ||
        fflush(recorder->file) != 0)
        fail(recorder);
}

bool
recorder_close(struct recorder *recorder)
{
    close_file(recorder);
    if (recorder->folder)
        closedir(recorder->folder);
    recorder->folder = NULL;
    return !recorder->has_failed;
}
