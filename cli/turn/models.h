/* The flags that name a model and its fallbacks. */
#ifndef TURN_MODELS_H
#define TURN_MODELS_H

#include "shell/flags.h"

extern const struct flag_group model_flags, fallback_flags;

/* Adds them all to `config`. A failure is reported. */
bool models_add(settle_config *config, const struct arguments *arguments);

#endif
