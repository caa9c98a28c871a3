/* The host's own JSON, which settle stores with a conversation or a message and never sends. */
#ifndef MESSAGE_METADATA_H
#define MESSAGE_METADATA_H

#include "base/arena.h"

enum { METADATA_MAX_BYTES = 1 << 20 };

/*
 * Checks one JSON value, and copies it to `arena` without its white space. Empty stays empty. On
 * failure `error` has `name` and the cause, and the status is SETTLE_ERR_INPUT, _LIMIT or _NOMEM.
 */
settle_status metadata_read(const char *name, settle_str json, struct arena *arena, settle_str *out,
                            struct buf *error);

#endif
