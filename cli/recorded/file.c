#include "recorded/file.h"

#include "shell/input.h"
#include "shell/print.h"

#include <errno.h>

static bool
complain_of(const struct recorded_file *file, int error)
{
    return complain("cannot read %s: %s", input_name(file->path), strerror(error));
}

bool
recorded_file_open(struct recorded_file *file, const char *path, size_t chunk)
{
    *file = (struct recorded_file){path, strcmp(path, "-") == 0 ? stdin : fopen(path, "rb"), NULL};
    if (!file->file)
        return complain_of(file, errno);
    file->recording = recording_open(file->file, chunk);
    return recorded_file_check(file);
}

void
recorded_file_close(struct recorded_file *file)
{
    if (file->recording)
        recording_close(file->recording);
    if (file->file && file->file != stdin)
        fclose(file->file);
}

bool
recorded_file_check(const struct recorded_file *file)
{
    int error = recording_error(file->recording);

    return error == 0 || complain_of(file, error);
}

void
recorded_file_name(FILE *out, const struct recorded_file *file, const struct played *played)
{
    print_format(out, "%s", input_name(file->path));
    if (!played->is_alone)
        fprintf(out, ", entry %zu", played->entry);
}
