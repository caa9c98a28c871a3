/* One turn on the client's own loop: unlike settle_client_run(), it lets a countdown tick. */
#ifndef LIVE_LOOP_H
#define LIVE_LOOP_H

#include "live/view.h"

/* Runs the turn to its end. A failure to do so is reported, and leaves the turn with the client. */
bool loop_run(settle_client *client, settle_turn *turn, struct view *view);

#endif
