/* The flags for the metadata that is stored with a turn. */
#ifndef TURN_METADATA_H
#define TURN_METADATA_H

#include "shell/flags.h"

extern const struct flag_group metadata_flags;

/* It points into the arguments. The library checks the JSON. */
settle_metadata metadata_from_flags(const struct arguments *arguments);

#endif
