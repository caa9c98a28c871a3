/* The flags that say once, for any model, what is asked of it. */
#ifndef TURN_SETTINGS_H
#define TURN_SETTINGS_H

#include "shell/store.h"

/* Those that shape any request, and those that shape only a request for an answer. */
extern const struct flag_group request_flags, answer_flags;

/* Gives them to a turn on the store's history. A failure is reported. */
bool settings_apply(settle_turn *turn, const struct store *store,
                    const struct arguments *arguments);

/* Settings with the tool choice alone. They point into the arguments. */
settle_settings settings_tool_choice(const struct arguments *arguments);

#endif
