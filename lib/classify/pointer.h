/* What an error's words point at in the request. No dialect's or server's phrasing is assumed. */
#ifndef CLASSIFY_POINTER_H
#define CLASSIFY_POINTER_H

#include "recovery/fault.h"

struct pointer {
    int64_t element; /* The index of an element of the conversation, or -1. */
    int64_t part;    /* That of a part of it, or -1. */
    bool speaks_of_media, speaks_of_roles, speaks_of_length;
    bool speaks_of_caching, speaks_of_container;
    bool names_settings; /* It names the tools, the system prompt or one of the parameters. */
};

/* `params` is the caller's JSON object, or empty. Fails only for memory. */
settle_status pointer_read(const struct fault *fault, settle_str params, struct pointer *pointer);

/* Whether it points into the conversation at all. */
static inline bool
pointer_is_inward(const struct pointer *pointer)
{
    return pointer->element >= 0 || pointer->speaks_of_media || pointer->speaks_of_roles ||
           pointer->speaks_of_caching || pointer->speaks_of_container;
}

static inline bool
pointer_blames_settings(const struct pointer *pointer)
{
    return pointer->element < 0 && pointer->names_settings;
}

#endif
