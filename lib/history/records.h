/*
 * The tree of records. Each call here belongs inside a transaction.
 *
 * Invariants:
 * 1. A record's id is its depth plus the id of the conversation that wrote it. So what one
 *    conversation wrote is a run of consecutive ids, and a path to the root is a few range scans.
 * 2. A record never changes, and carries all that its children need to know of the path above it.
 * 3. The last record of each write holds that write's token.
 */
#ifndef HISTORY_RECORDS_H
#define HISTORY_RECORDS_H

#include "history/store.h"

/* The end of a path. An empty path has only a family. */
struct tip {
    int64_t family; /* shared by all the paths from one root */
    int64_t id;
    int64_t depth;
    int64_t answers;
    int64_t needed_from; /* the depths at which HISTORY_NEEDED and HISTORY_TAIL start */
    int64_t tail_from;
};

/* What follows the family and the id in a row for tip_from_row(). */
#define TIP_COLUMNS "depth, answers, needed_from, tail_from"

/* A row_fn whose context is a struct tip. */
settle_status tip_from_row(const struct value *row, void *context);

/* The path that ends at record `id`. It is empty if there is no such record. */
struct tip records_find(settle_history *history, int64_t id);

/* The part of a path that ends with its turn `turns` and the results stored for that. */
struct tip records_find_turn(settle_history *history, const struct tip *tip, int64_t turns);

/* Fills an empty chain. */
void records_load(settle_history *history, const struct tip *tip, enum history_extent extent,
                  struct chain *chain);

/* Adds a write's records to a path, as conversation `writer`, and moves its tip. */
void records_append(settle_history *history, struct tip *tip, int64_t writer,
                    const struct history_write *write);

/* Deletes the end of a path, as far as nothing else reaches it. */
void records_prune(settle_history *history, const struct tip *tip);

#endif
