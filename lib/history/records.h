/* Writing and reading whole records. Each call belongs inside a transaction. */
#ifndef HISTORY_RECORDS_H
#define HISTORY_RECORDS_H

#include "history/fields.h"
#include "history/path.h"

/* Fills an empty chain with the records of a path, from a depth on. */
void records_load(settle_history *history, const struct path *path, int64_t from_depth,
                  struct chain *chain);

/* Stores a record, using `writer` as its room. `token` is 0 but for a write's last record. */
void records_insert(settle_history *history, struct field_writer *writer, const struct link *link,
                    int64_t token, const settle_message *record);

/* Stores the body of a record that cannot be read, so that it stays damaged and is not lost. */
void records_insert_damaged(settle_history *history, const struct link *link, int64_t token,
                            settle_str body);

#endif
