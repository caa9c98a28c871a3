/* Clipping text to its start and its end. */
#ifndef PLAN_CLIP_H
#define PLAN_CLIP_H

#include "base/arena.h"

/* Stored repairs are planned by these two, so a change would alter requests that were cached. */
enum {
    OVERSIZED_BYTES = 1 << 20,       /* Several servers take no longer string. */
    OVERSIZED_CLIP_BYTES = 128 << 10 /* At about 32,000 tokens, this much fits most windows. */
};

/* Text of at most about `size` bytes: the start and the end, with a note between them. */
settle_str clip_text(struct arena *arena, settle_str text, size_t size);

#endif
