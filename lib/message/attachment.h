/* A host's settle_media, checked and made into a block. */
#ifndef MESSAGE_ATTACHMENT_H
#define MESSAGE_ATTACHMENT_H

#include "message/content.h"

#include <settle/media.h>

/*
 * Makes a block of media or of text, which borrows from `given` and from `arena`. It fails as
 * settle_media_check() does, and then has a static `cause`.
 */
settle_status attachment_read(const settle_media *given, struct arena *arena, struct block *out,
                              const char **cause);

#endif
