/* What the calls that prepare a turn need of it. */
#ifndef TURN_OPENING_H
#define TURN_OPENING_H

#include "turn/input.h"
#include "turn/roster.h"

struct opening {
    struct input *input;
    struct roster *roster;
    settle_history *history; /* It keeps the words of a failure. */
    bool only_compacts;
    struct buf error;
};

/* Fills `out`. It fails, and says why, once the turn has begun. */
settle_status turn_open(settle_turn *turn, struct opening *out);

/* Ends such a call. After a failure, `error` becomes the history's error. */
settle_status opening_close(struct opening *opening, settle_status status);

#endif
