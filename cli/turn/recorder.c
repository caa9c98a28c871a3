#include "turn/recorder.h"

#include "shell/flags.h"
#include "shell/print.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>

#define SUFFIX ".http"

static bool
fail(struct recorder *recorder)
{
    if (!recorder->has_failed)
        complain("cannot record in %s: %s", recorder->folder, strerror(errno));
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
    DIR *folder;

    *recorder = (struct recorder){.folder = path};
    if (!system_ensure_private_folder(path) || !(folder = opendir(path)))
        return fail(recorder);
    recorder->last_number = find_last_number(folder);
    closedir(folder);
    return true;
}

static void
close_file(struct recorder *recorder)
{
    if (recorder->file && fclose(recorder->file) != 0)
        fail(recorder);
    recorder->file = NULL;
}

static void
create_file(struct recorder *recorder)
{
    for (bool is_taken = true; is_taken;) {
        struct text path;

        fprintf(text_open(&path), "%s/%06" PRId64 SUFFIX, recorder->folder,
                ++recorder->last_number);
        recorder->file = system_create_private_file(text_str(&path).data);
        is_taken = !recorder->file && errno == EEXIST;
        if (!recorder->file && !is_taken)
            fail(recorder);
        text_close(&path);
    }
}

void
recorder_write(struct recorder *recorder, int attempt, settle_str piece)
{
    if (attempt != recorder->attempt) {
        close_file(recorder);
        recorder->attempt = attempt;
        create_file(recorder);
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
    return !recorder->has_failed;
}
