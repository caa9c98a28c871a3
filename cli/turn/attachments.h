/* Files that the user attaches to a prompt or to a result. Each call reports its own failure. */
#ifndef TURN_ATTACHMENTS_H
#define TURN_ATTACHMENTS_H

#include "shell/text.h"

/* Zeroed, it is empty. */
struct attachments {
    settle_media *media;
    char **bytes; /* What each of those points to. */
    size_t count;
};

/* Adds a file that must be an image, a PDF or text. */
bool attachments_add(struct attachments *attachments, const char *path);

/*
 * Adds a tool's output. But if that is blank, or text with a few stray bytes, it becomes `text`
 * instead, which is in `contents`. The caller closes that even after a failure.
 */
bool attachments_add_output(struct attachments *attachments, const char *path,
                            struct text *contents, settle_str *text);

void attachments_release(struct attachments *attachments);

/* Adds a file that must be an image, a PDF or text to a turn's prompt. */
bool attach_to_prompt(settle_turn *turn, const char *path);

#endif
