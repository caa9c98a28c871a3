/* A window that moves over a file, in which gzip has been undone. */
#ifndef RECORDED_SOURCE_H
#define RECORDED_SOURCE_H

#include "recorded/unpack.h"

/* Its users only read the last four members. It must not move. */
struct source {
    FILE *file;
    size_t read_size;
    struct bytes window;
    size_t start; /* of what has not been passed yet */
    bool is_gzip;
    struct inflater inflater;
    struct bytes packed;
    settle_str packed_rest;

    uint64_t file_size;     /* as far as it has been read */
    bool is_at_end;         /* The window has all that is left, or all that can be had. */
    int error;              /* the errno of a read that failed */
    struct problem problem; /* why the rest cannot be had */
};

/* Reads the first window. `file` is borrowed. */
void source_open(struct source *source, FILE *file, size_t read_size);
void source_close(struct source *source);

/* It lasts until the window is widened or replaced. */
settle_str source_view(const struct source *source);
void source_pass(struct source *source, size_t size);

/* Reads on, and at least doubles a window that has not been passed, so that rescans stay linear. */
void source_widen(struct source *source);

/* Widens the window to all that is left, within the limits. */
bool source_hold_all(struct source *source);

/* Puts other bytes, which it takes, in the place of all that was left. */
void source_replace(struct source *source, struct bytes *bytes);

#endif
