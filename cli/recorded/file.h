/* The recording in a file that the user names, where "-" is standard input. */
#ifndef RECORDED_FILE_H
#define RECORDED_FILE_H

#include "recorded/recording.h"

struct recorded_file {
    const char *path;
    FILE *file;
    struct recording *recording;
};

/* The caller closes it even after a failure, which is reported. `chunk` is recording_open()'s. */
bool recorded_file_open(struct recorded_file *file, const char *path, size_t chunk);
void recorded_file_close(struct recorded_file *file);

/* Whether every read so far has worked. If not, that is reported. */
bool recorded_file_check(const struct recorded_file *file);

/* Writes the file's name, and the entry if it has several. */
void recorded_file_name(FILE *out, const struct recorded_file *file, const struct played *played);

#endif
