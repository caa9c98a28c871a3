/* Writing and reading whole records. Each call belongs inside a transaction. */
#ifndef HISTORY_RECORDS_H
#define HISTORY_RECORDS_H

#include "history/fields.h"
#include "history/path.h"

/* Fills an empty chain with the records of a path, from a depth on, and gives the checksum of the
 * last. */
int64_t records_load(settle_history *history, const struct path *path, int64_t from_depth,
                     struct chain *chain);

/*
 * Adds the records by which a path goes on from a chain that was loaded earlier, and updates the
 * checksum of its last. If the path does not lead through that record, it gives false, and the
 * chain is only fit to be dropped.
 */
bool records_extend(settle_history *history, const struct path *path, struct chain *chain,
                    int64_t *checksum);

/* Stores a record, using `writer` as its room. `token` is 0 but for a write's last record. */
void records_insert(settle_history *history, struct field_writer *writer, const struct link *link,
                    int64_t token, const settle_message *record);

/* Stores the body of a record that cannot be read, so that it stays damaged and is not lost. */
void records_insert_damaged(settle_history *history, const struct link *link, int64_t token,
                            settle_str body);

#endif
