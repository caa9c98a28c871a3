/* Responses in a row, bare or each with its head, read in flat memory. */
#ifndef RECORDED_ROW_H
#define RECORDED_ROW_H

#include "recorded/recording.h"
#include "recorded/source.h"

#include <settle/capture.h>

/* Where one response goes. */
struct player {
    settle_stream *stream;
    settle_capture *capture;
    size_t chunk;
    recording_copy_fn *copy; /* or NULL */
    void *user;
    bool is_full; /* `copy` wants no more. */
};

void player_copy(struct player *player, settle_str bytes);

/* Feeds bytes of a saved response, a chunk at a time. */
void player_feed(struct player *player, settle_str bytes);

/* Zeroed but for its source, it is at the start. */
struct row {
    struct source *source;
    size_t clear;      /* So many bytes of the source's view are known to start no head. */
    bool is_bounded;   /* A head, or the end of the file, comes right after those. */
    bool is_abandoned; /* A response went on past a limit, so the rest is not read. */
};

/* Passes the next response to the player, without finishing it. */
void row_play(struct row *row, struct player *player);

bool row_has_more(const struct row *row);

#endif
