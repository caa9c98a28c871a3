/*
 * What a compaction takes in hand: which messages it summarises, and how far it clips results.
 * Each plan here is one for weighing.
 *
 * Invariant: a summary never stands for the turn's own input, nor parts a call from its result.
 */
#ifndef COMPACT_SCOPE_H
#define COMPACT_SCOPE_H

#include "compact/weight.h"

struct scope {
    size_t summarised; /* So many of the plan's messages, from its start. */
    size_t summarised_bytes;
    size_t summary_room; /* The bytes that what stays leaves for the summary. */
    size_t repeated;     /* So many fit in a request that repeats the cached prefix; or 0. */
    size_t clip_bytes;   /* It is 0 if nothing is clipped. */
    bool takes_unseen;   /* It summarises a prompt or a result that no model has answered. */
    const struct planned *kept_prompt; /* What holds the prompt that is to follow the summary. */
    const char *obstacle;              /* Static words for why nothing can be done; else NULL. */
};

/* Makes room for the turn whose own records start at `first_new_depth`. */
struct scope scope_to_fit(const struct plan *plan, struct capacity capacity,
                          int64_t first_new_depth);

/* Takes all that a model has seen. If that is nothing, it takes the rest, unless calls are open. */
struct scope scope_of_seen(const struct plan *plan, struct capacity capacity, bool has_open_calls);

/* Takes all that was stored before the turn. */
struct scope scope_of_stored(const struct plan *plan, struct capacity capacity,
                             int64_t first_new_depth);

/*
 * Whether stored attachments may be why a request does not fit, though by weight they are not. A
 * link or a small PDF can cost any number of tokens.
 */
bool may_blame_attachments(const struct plan *plan, struct capacity capacity,
                           int64_t first_new_depth);

#endif
