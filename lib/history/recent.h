/*
 * The conversations that turns have lately loaded through a handle, so that the next turn reads
 * only what is new. A call that takes a history belongs inside a transaction, which is what keeps
 * two threads from the list.
 *
 * Invariants:
 * 1. A recent conversation only gains records, and those that it has never change. So a turn can
 *    read the ones that it has borrowed while a later load adds more.
 * 2. It lasts as long as it has a holder. The list is one, and each turn that has loaded it
 * another.
 * 3. Nothing is taken on trust: each load asks the store whether its path still leads through them.
 */
#ifndef HISTORY_RECENT_H
#define HISTORY_RECENT_H

#include "history/conversation.h"

struct recent;

/*
 * Has an empty chain borrow the records that a request needs. The caller holds what is
 * returned, and releases it after the chain. It is NULL if the transaction has failed.
 */
struct recent *recent_load(settle_history *history, const struct conversation *conversation,
                           struct chain *chain);

/* Any thread may call it, even after the history has been closed. */
void recent_release(struct recent *recent);

struct rendering_shelf *recent_shelf(struct recent *recent);

/* Takes a conversation off the list, so that what is deleted does not stay behind in memory. */
void recent_forget(settle_history *history, int64_t conversation_id);

/* Empties the list of a handle that is being closed. */
void recent_forget_all(settle_history *history);

#endif
