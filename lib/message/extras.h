/* Keeping what a provider sent beside the neutral view. These are operations on a draft. */
#ifndef MESSAGE_EXTRAS_H
#define MESSAGE_EXTRAS_H

#include "message/draft.h"

/* Keeps an object's members but for these NAMES() and nulls; with NULL, all of them. */
void extras_keep(struct draft *draft, struct extras *extras, struct json *object,
                 const char *const *except);

/* These build up the member `name`, which is static. An absent value changes nothing. */
void extras_assign(struct draft *draft, struct extras *extras, const char *name,
                   struct json *value);
void extras_push(struct draft *draft, struct extras *extras, const char *name, struct json *item);

/* Pushes each element of an array. Even an empty one makes the member. */
void extras_list(struct draft *draft, struct extras *extras, const char *name, struct json *array);

/* Extends a string, unless the piece only repeats it. */
void extras_extend(struct draft *draft, struct extras *extras, const char *name,
                   struct json *piece);

/* The same for base64, of which each piece has its own padding. */
void extras_extend_base64(struct draft *draft, struct extras *extras, const char *name,
                          struct json *piece);

static inline bool
extras_are_empty(const struct extras *extras)
{
    return extras->members.size == 0 && extras->notes.size == 0;
}

/*
 * Writes what was built up after the other members, once, and gives the buffer that has them all.
 */
struct buf *extras_gather(struct extras *extras);

void extras_fini(struct extras *extras);

#endif
