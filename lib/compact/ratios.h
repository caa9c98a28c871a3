/* The proportions by which compaction plans. None is stored, so each may be tuned. */
#ifndef COMPACT_RATIOS_H
#define COMPACT_RATIOS_H

#include <stddef.h>

/* Past this share of its window a request leaves too little for an answer, or for a summary. */
#define FULL_SHARE 0.85

/* Sizes are only estimates of tokens, so nothing is planned to take more of the room than this. */
#define SAFE_SHARE 0.9

/* Recent turns stay whole within this share of the room, so that compactions come seldom. */
#define RECENT_SHARE 0.25

/* The user's latest prompt is repeated after a summary if it takes less of the room than this. */
#define KEPT_PROMPT_SHARE 0.1

/* A part of a transcript takes this share of the room. The rest is for the summary itself. */
#define PART_SHARE 0.6

/* Parts end at breaks, so they are about this full. */
#define PART_FULLNESS 0.75

/* Parts take this share of the requests that are left. The rest is for faults. */
#define PART_REQUEST_SHARE (2.0 / 3)

/* Clipped results take this share of the room that is free, so that the next few turns fit too. */
#define CLIPPED_SHARE 0.6

/* If clipping alone brings a request within this share of the room, no summary is paid for. */
#define CLIPPING_SUFFICES_SHARE 0.8

/* A summary that nothing forces is worth its cost only for this share of the room. */
#define WORTHWHILE_SHARE 0.125

/* A summary that is needed, but is no shorter than what it stands for, keeps this share of that. */
#define WORDY_SHARE 0.5

/* Without numbers, results are clipped only if older turns are under this share of a request. */
#define MINOR_SHARE 0.25

/* Without numbers, older turns under this share of a request cannot be why it does not fit. */
#define NEGLIGIBLE_SHARE 0.0625

enum {
    BYTES_PER_TOKEN = 4,   /* English prose has about this many, with any common tokenizer. */
    IMAGE_BYTES = 6000,    /* An image costs about as many tokens as this much text. */
    LEAST_CLIP_BYTES = 200 /* Less than this would be little more than the note of the clipping. */
};

static inline size_t
share_of(size_t size, double share)
{
    return (size_t)((double)size * share);
}

#endif
