/* A run of a conversation's records, oldest first, and what its calls are waiting for. */
#ifndef MESSAGE_CHAIN_H
#define MESSAGE_CHAIN_H

#include "base/map.h"
#include "message/message.h"

/* Zeroed, it is empty. It owns its records, but for those that it has borrowed. */
struct chain {
    settle_message **records;
    size_t count;
    size_t capacity;
    size_t borrowed_count; /* They come first, and must not be changed. */
    struct arena pool;     /* for records that are read, which may be many and small */
};

/*
 * Takes `record`, also on failure, and gives it the next depth unless it has one. A record that is
 * NULL, or whose arena has failed, counts as memory running out.
 */
settle_status chain_add(struct chain *chain, settle_message *record);

/* Makes room for one more, after which chain_add() fails only for the record's sake. */
bool chain_reserve(struct chain *chain);

/* Has an empty chain start with the records that `lender` has now, which must outlast it. */
settle_status chain_borrow(struct chain *chain, const struct chain *lender);

void chain_fini(struct chain *chain);

/* The last record with this role, or NULL. */
const settle_message *chain_last(const struct chain *chain, settle_role role);

/* The last prompt, answer or result, or NULL. */
const settle_message *chain_last_dialogue(const struct chain *chain);

/*
 * The index of the answer that no prompt or answer follows, whose calls take results; or `count`.
 */
size_t chain_open_answer(const struct chain *chain);

struct stored_result {
    const struct result *result;
    const settle_message *record; /* The one that holds it. */
};

/*
 * Fills `results`, which it clears, with one stored_result for each block of the answer at `index`:
 * for a call its latest result, if it has one; else a zeroed one.
 */
settle_status chain_results(const struct chain *chain, size_t index, struct buf *results);

/* The calls that have no result yet, as a new, indexed message. */
settle_status chain_open_calls(const struct chain *chain, settle_message **out);

/* Adds an error result for each of those, if there are any. */
settle_status chain_close_calls(struct chain *chain);

#endif
