/* Images and documents: making them from what hosts and files have, and writing them as text. */
#ifndef MESSAGE_MEDIA_H
#define MESSAGE_MEDIA_H

#include "message/content.h"

/* The media type that an image's first bytes show, of those that providers take; or NULL. */
const char *image_type_of(settle_str bytes);

/* These give NULL if memory runs out. The first borrows its strings, and the others copy theirs. */
struct media *media_new(struct arena *arena, struct media media);
struct media *media_copy(struct arena *arena, const struct media *media);
struct media *media_from_base64(struct arena *arena, enum media_kind kind, settle_str type,
                                settle_str base64);

/* Whether the payload is the content itself, and not a reference to it. */
static inline bool
media_is_inline(const struct media *media)
{
    return media->source == MEDIA_BYTES || media->source == MEDIA_ODD_BASE64;
}

/* The size of the payload as text, for which bytes become base64. */
size_t media_text_size(const struct media *media);

/* That text, which is in `arena` unless the payload is text already. */
settle_str media_text(struct arena *arena, const struct media *media);

/* Appends that text as the body of a JSON string. */
void media_add_escaped(struct buf *out, const struct media *media);

#endif
