#ifndef TURN_IMAGE_H
#define TURN_IMAGE_H

#include "base/buf.h"

/* The media type that an image's first bytes show, of those that providers take; or NULL. */
const char *image_media_type(settle_str bytes);

void add_base64(struct buf *out, settle_str bytes);

#endif
