/*
 * What a target gets of a conversation: the part of rendering that all dialects share.
 *
 * Invariants, on which the dialects' writers rely:
 * 1. It starts with the user, and each message has something in it.
 * 2. An answer with calls is followed by one message with their results, in the order of the calls.
 *    Each has a part, and is one text unless the dialect's results hold media.
 * 3. Ids and tool names are ones that the target takes.
 * 4. Only a native message has thinking, a provider's own blocks, or any verbatim JSON.
 * 5. How a record is planned depends on later records only if they are compactions, repairs or
 *    setups, or abandon a server's tool call. So each request is a prefix of the next.
 */
#ifndef PLAN_PLAN_H
#define PLAN_PLAN_H

#include "message/chain.h"
#include "message/setup.h"
#include "plan/target.h"

/* One message of a request. Its blocks are shallow copies, which may be changed. */
struct planned {
    settle_role role; /* user, assistant or tool */
    const settle_message *record;
    struct block *blocks;
    size_t count;
    bool is_native;
    bool lost_reasoning;
};

struct plan {
    const struct target *target;
    /* If set, told of each block that the dialect would not take, and with NULL of a whole answer.
     */
    void (*on_omission)(const settle_message *answer, const struct block *block, void *user);
    void *user;

    struct setup setup;
    struct map tool_names; /* filled when it is first needed */
    struct planned *messages;
    size_t count;
    struct arena arena;
};

/* Fills a plan that has its target and is otherwise zeroed. It points into `chain`. */
settle_status plan_make(struct plan *plan, const struct chain *chain);
void plan_fini(struct plan *plan);

/* For the steps of plan_make(): puts an empty message, with room for blocks, before the others. */
struct planned *plan_prepend(struct plan *plan, settle_role role, const settle_message *record,
                             size_t room);

/* The last step of plan_make(): takes out what the target would refuse. */
void plan_fit(struct plan *plan);

/* Leaves out thinking that nothing else follows. */
void planned_drop_trailing_thinking(struct planned *message);

/* Text of at most about `size` bytes: the start and the end, with a note between them. */
settle_str clip_text(struct arena *arena, settle_str text, size_t size);

/* What tells a model that a result is an error, where the dialect has no flag for it. */
static inline settle_str
error_prefix(const struct result *result)
{
    return result->is_error ? STR("Error: ") : STR("");
}

#endif
