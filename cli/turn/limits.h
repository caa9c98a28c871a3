/* The flags for the limits on a response. Each has a settle_limit as its key. */
#ifndef TURN_LIMITS_H
#define TURN_LIMITS_H

#include "shell/flags.h"

extern const struct flag_group limit_flags;

#endif
