/*
 * Pieces of work that are ready at the same time. Writes share a transaction, and so a sync.
 *
 * Invariants:
 * 1. Each piece ends as it would have alone. One that fails leaves nothing in the store, and no
 *    other fails for its sake.
 * 2. A piece's outcome is that of a transaction which has ended.
 * 3. No piece gets ahead of an earlier write to its conversation. If that write found the store
 *    busy, so does the piece.
 */
#ifndef HISTORY_BATCH_H
#define HISTORY_BATCH_H

#include "history/transaction.h"

/* It bounds how long the first piece waits for the last. */
enum { BATCH_MAX = 512 };

struct work {
    enum store_access access;
    work_fn *fn;
    void *context;
    int64_t conversation_key; /* From str_key(). */
    struct store_outcome outcome;
};

/*
 * Tries each piece once. `on_tried` hears of each by its index, and may then free it. Once it has
 * heard of the last, the history may be gone too.
 */
void batch_try(settle_history *history, struct work *const *works, size_t count,
               void (*on_tried)(size_t index, void *context), void *context);

#endif
