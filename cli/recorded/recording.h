/*
 * The model's responses in a file as people have it, in order. docs/command.md has the forms.
 *
 * Invariants:
 * 1. Every file gives at least one verdict. One that cannot be read gives a fault with its cause.
 * 2. Nothing of a request gets out, not even where a response echoes it.
 * 3. Responses in a row, in gzip or not, are read in flat memory. Other forms are held whole.
 */
#ifndef RECORDED_RECORDING_H
#define RECORDED_RECORDING_H

#include <settle/stream.h>

#include <stdio.h>

struct recording;

/* What has come of one response. */
struct played {
    size_t entry;           /* Its place in the file, from 1, where skipped entries count too. */
    bool is_alone;          /* The file has no other entry. */
    bool is_unreadable;     /* There is no response to be had, and the stream's fault says why. */
    uint64_t ignored_lines; /* They were neither frames nor comments. */
};

/* Returns whether it wants more. If not, the rest of the file may be left unread. */
typedef bool recording_copy_fn(settle_str piece, void *user);

/* `file` is borrowed. A stream is offered `chunk` bytes at a time; with 0, all that are at hand. */
struct recording *recording_open(FILE *file, size_t chunk);
void recording_close(struct recording *recording);

bool recording_has_more(const struct recording *recording);

/*
 * Has a fresh stream read and judge the next response. Unless `copy` is NULL, it gets that response
 * too, in a form that settle_capture_unpack() reads.
 */
struct played recording_play(struct recording *recording, settle_stream *stream,
                             recording_copy_fn *copy, void *user);

/* How many entries so far were no model call. */
size_t recording_skipped(const struct recording *recording);

/* The errno of a read that has failed, which voids the last verdict; or 0. */
int recording_error(const struct recording *recording);

#endif
