/* A poll() loop for one turn: unlike settle_client_run(), it lets a countdown tick. */
#ifndef LIVE_LOOP_H
#define LIVE_LOOP_H

#include "live/view.h"

/* Runs the turn to its end on a new client, and frees that. A failure to do so is reported. */
bool loop_run(settle_client *client, settle_turn *turn, struct view *view);

#endif
