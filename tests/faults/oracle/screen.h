/* What a UI would show, built from events alone. It holds each event to event.h. Zeroed, empty. */
#ifndef ORACLE_SCREEN_H
#define ORACLE_SCREEN_H

#include "base/buf.h"

#include <settle/event.h>

struct screen {
    struct buf blocks;
    struct buf log; /* every event about a block, as text */
};

/* A settle_event_fn. It passes over events that are not about a block. */
void screen_on_event(const settle_event *event, void *screen);

/* How many blocks are shown and not retracted. */
size_t screen_standing(const struct screen *screen);

/* Requires that what stands is just the blocks of `message`; with NULL, nothing. */
void screen_require(const struct screen *screen, const settle_message *message);

void screen_fini(struct screen *screen);

#endif
