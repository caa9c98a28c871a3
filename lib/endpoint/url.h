/*
 * Base URLs. The choice of key rests on the host, so the grammar is narrow enough that no HTTP
 * client could read another host out of the same text: no user, no escapes, no fragment.
 */
#ifndef ENDPOINT_URL_H
#define ENDPOINT_URL_H

#include "base/arena.h"

struct url {
    bool is_tls;
    settle_str root;      /* the scheme and authority, as written */
    settle_str host;      /* in lower case, and without brackets */
    settle_str port;      /* never empty */
    settle_str authority; /* as the Host header has it */
    settle_str server;    /* scheme://host:port, the same for all spellings */
    settle_str path;      /* without a last slash */
    settle_str query;     /* with its question mark, if there is one */
};

/* NULL, or what is wrong, in words that do not repeat the URL. Its strings go in `arena`. */
const char *url_parse(settle_str text, struct arena *arena, struct url *url);

/* Appends text with each byte percent-encoded, but for letters, digits and those in `kept`. */
void url_add_encoded(struct buf *out, settle_str text, const char *kept);

/* Appends text as one segment of a path. */
void url_add_segment(struct buf *out, settle_str text);

/* Appends percent-encoded text as a server reads it, with `plus` for each +. */
void url_add_decoded(struct buf *out, settle_str text, char plus);

/* Takes what comes before any of the bytes in `stops` off `text`. */
settle_str url_take_until(settle_str *text, const char *stops);

/* The same for one of the items that `separator` parts, which is taken off too. */
settle_str url_take_item(settle_str *list, const char *separator);

#endif
