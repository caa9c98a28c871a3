/*
 * The payloads of inline media, each stored once. Each call belongs inside a transaction.
 *
 * Invariants:
 * 1. Two payloads are the same only if their bytes are. A checksum just finds the candidates.
 * 2. A payload is there for as long as a record uses it, and no longer.
 * 3. Whoever gives a payload a use, or deletes it, has the lock that its size chooses. Those locks
 *    are taken last of all, and in their order.
 */
#ifndef HISTORY_MEDIA_H
#define HISTORY_MEDIA_H

#include "history/record_codec.h"
#include "history/store.h"

/* Takes the locks for all the media in these records. */
void media_lock(settle_history *history, settle_message *const *records, size_t count);

/* Stores a payload unless it is there, notes that a record uses it, and gives its id. */
int64_t media_store(settle_history *history, settle_str payload, int64_t record_id);

/* Gives each struct wanted_media its payload. Those that are the same share one copy in `pool`. */
void media_load(settle_history *history, const char *conversation, struct buf *wanted,
                struct arena *pool);

/* Ends the uses by the records from `first_id` to `last_id`, and deletes what is then unused. */
void media_release(settle_history *history, int64_t first_id, int64_t last_id);

#endif
