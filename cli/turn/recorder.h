/* Saves each response in a folder, as 000001.http and on. Failures are reported. */
#ifndef TURN_RECORDER_H
#define TURN_RECORDER_H

#include "shell/text.h"

/* Zeroed, it is closed. */
struct recorder {
    const char *folder;
    int64_t last_number;
    int attempt; /* the one that `file` is for */
    FILE *file;
    bool has_failed;
};

/* Makes the folder if there is none. */
bool recorder_open(struct recorder *recorder, const char *path);
void recorder_write(struct recorder *recorder, int attempt, settle_str piece);

/* Returns whether all was saved. */
bool recorder_close(struct recorder *recorder);

#endif
