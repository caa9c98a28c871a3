/* The text and thinking on a screen, from which any block can be erased. Zeroed, it is empty. */
#ifndef LIVE_PROSE_H
#define LIVE_PROSE_H

#include "live/screen.h"

/* It must not move. */
struct prose {
    struct text written;
    struct passage *passages; /* in the order of the screen */
    size_t count;
};

/* Takes a SETTLE_EVENT_DELTA. */
void prose_add(struct prose *prose, struct screen *screen, const settle_event *event);

/* Returns whether nothing of the block is left. Any notes that followed it go too. */
bool prose_erase(struct prose *prose, struct screen *screen, uint64_t block);

void prose_release(struct prose *prose);

#endif
