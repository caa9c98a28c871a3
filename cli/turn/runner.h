/* Runs a turn over the network, shows it, and reports how it ended. */
#ifndef TURN_RUNNER_H
#define TURN_RUNNER_H

#include "live/view.h"
#include "shell/flags.h"
#include "turn/recorder.h"

extern const struct flag_group runner_flags;

/* Zeroed, it can be released. */
struct runner {
    settle_client *client;
    struct recorder recorder;
    struct view view;
    bool is_json, prints_events, keeps_interrupted;
};

enum turn_purpose { TO_ANSWER, TO_SUMMARISE };

/* Does all that can fail before a request. A failure is reported. */
bool runner_prepare(struct runner *runner, const struct arguments *arguments);

/*
 * SIGINT and SIGTERM cancel the turn; the same signal again ends the process. With
 * --keep-interrupted, one more SIGINT comes before those, and interrupts the turn.
 */
enum exit_code runner_run(struct runner *runner, settle_turn *turn, enum turn_purpose purpose);

void runner_release(struct runner *runner);

#endif
