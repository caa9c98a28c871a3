/* A view of an unfinished JSON object, which looks at each byte a fixed number of times. */
#ifndef JSON_PREVIEW_H
#define JSON_PREVIEW_H

#include <settle/event.h>

struct json_preview;

/* Brings `*slot`, at first NULL, up to date with `text`, which may only have grown. */
settle_status json_preview_update(struct json_preview **slot, settle_str text,
                                  const settle_preview **view);
void json_preview_free(struct json_preview *preview);

#endif
