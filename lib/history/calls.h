/*
 * Keeps call ids unique, and finds a call, without loading a conversation. The table is keyed by
 * their hashes, for a whole family of forks: a needless renaming does no harm, and a fork copies
 * nothing.
 */
#ifndef HISTORY_CALLS_H
#define HISTORY_CALLS_H

#include "history/store.h"

/* Enters the calls of records whose ids will count up from `first`, renaming any that clash. */
void calls_claim(settle_history *history, int64_t family, int64_t first,
                 settle_message *const *records, size_t count);

/* Enters the calls of a record whose call ids are unique already. */
void calls_enter(settle_history *history, int64_t family, int64_t record_id,
                 const settle_message *record);

/* The id of the record that has this call, or 0. */
int64_t calls_find(settle_history *history, int64_t family, settle_str call_id);

/* Forgets the calls of the records from `first` to `last`. */
void calls_release(settle_history *history, int64_t family, int64_t first, int64_t last);

#endif
