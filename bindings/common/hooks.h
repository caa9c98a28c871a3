/* Hooks that only note their question and defer, so that the host answers outside the library. */
#ifndef BINDING_HOOKS_H
#define BINDING_HOOKS_H

#include "reader.h"
#include "writer.h"

/* The hooks that an array names. Their `user` must point to a struct question. */
settle_hooks read_hooks(struct reader *reader, const struct value *names);

/* Zeroed but for its turn, it is ready. */
struct question {
    settle_turn *turn;
    struct writer json;   /* Empty once the host has taken it. */
    settle_choice choice; /* settle's own, when the decide hook was last asked. */
};

struct binding_reply question_answer(struct question *question, settle_str json);

#endif
