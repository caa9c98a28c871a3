/* The flags that say once, for any model, what is asked of it. */
#ifndef TURN_SETTINGS_H
#define TURN_SETTINGS_H

#include "shell/flags.h"

/* Those that shape any request, and those that shape only a request for an answer. */
extern const struct flag_group request_flags, answer_flags;

/* A failure is reported. */
bool settings_apply(settle_config *config, const struct arguments *arguments);

#endif
