/* What is wrong with a whole answer, and the record that tells its model so. */
#ifndef CHECK_OBJECTION_H
#define CHECK_OBJECTION_H

#include "message/message.h"

/* Zeroed, nothing is wrong. Its strings are in its arena. */
struct objection {
    settle_str words; /* The first thing that is wrong, or empty. */
    settle_str *
        of_calls; /* For each call what is wrong with it, or empty. NULL if `words` is about all. */
    struct arena arena;
};

static inline void
objection_fini(struct objection *objection)
{
    arena_fini(&objection->arena);
    *objection = (struct objection){0};
}

/*
 * The reply to the last piece of an answer: an error result for each of its calls, or else a note.
 * NULL, or one whose arena has failed, if memory runs out.
 */
settle_message *objection_record(const struct objection *objection, const settle_message *answer);

#endif
