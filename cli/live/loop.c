#include "live/loop.h"

#include "shell/clock.h"
#include "shell/print.h"

static bool
has_ended(const settle_turn *turn)
{
    return settle_turn_status(turn) == SETTLE_OK || settle_turn_fault(turn);
}

bool
loop_run(settle_client *client, settle_turn *turn, struct view *view)
{
    settle_status status = settle_client_start(client, turn, NULL, NULL);

    while (status == SETTLE_OK && !has_ended(turn))
        status = settle_client_wait_once(client, timeout_until(view_tick(view)));
    return status == SETTLE_OK ||
           complain("cannot wait for the server: %s", settle_status_text(status));
}
