/*
 * Keeps call ids unique without loading a conversation. The table holds their hashes, for a whole
 * family of forks: a needless renaming does no harm, and a fork need copy nothing.
 */
#ifndef HISTORY_CALLS_H
#define HISTORY_CALLS_H

#include "history/store.h"

/* Enters the calls of records whose ids will count up from `first`, renaming any that clash. */
void calls_claim(settle_history *history, int64_t family, int64_t first,
                 settle_message *const *records, size_t count);

/* Forgets the calls of the records from `first` to `last`. */
void calls_release(settle_history *history, int64_t family, int64_t first, int64_t last);

#endif
