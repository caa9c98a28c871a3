/*
 * Finding the way in the tree of records, without reading their content. Each call that takes a
 * history belongs inside a transaction, and waits for its rows.
 *
 * Invariants:
 * 1. A record's id is its depth plus the random number of its run. A run is what one conversation
 *    wrote between two rewinds, so a path to the root is a few ranges of ids.
 * 2. A record never changes, and its link has all that a child needs to know of the path above it.
 * 3. Along a path the count of answers never falls.
 */
#ifndef HISTORY_PATH_H
#define HISTORY_PATH_H

#include "history/store.h"

/* Where a record is. Above the root, both are 0. */
struct place {
    int64_t id;
    int64_t depth;
};

static inline int64_t
place_run(struct place place)
{
    return place.id - place.depth;
}

/* The records of run $1 from id $2 to id $3. Below where it starts, another run may have ids. */
#define PATH_IN_RUN " FROM settle_records WHERE id BETWEEN $2 AND $3 AND id - depth = $1"

/* Whether it is in the range in which sums are safe. */
bool place_is_possible(struct place place);

/* The records from the root to one of them. An empty path has only a family. */
struct path {
    const char *conversation; /* The one that errors name. */
    int64_t family;           /* All the paths from one root share it. */
    struct place last;
    int64_t answers;
    int64_t needed_from; /* The last summary stands for all before this depth; or it is 0. */
    int64_t tail_from;   /* The depth of the last prompt or answer, or 0. */
};

/* In a row these follow the last record's id. PATH_VALUES has that id too. */
#define PATH_COLUMNS "family, depth, answers, needed_from, tail_from"
enum { PATH_VALUE_COUNT = 6 };
#define PATH_NUMBERS(path)                                                                \
    (path).last.id, (path).family, (path).last.depth, (path).answers, (path).needed_from, \
        (path).tail_from
#define PATH_VALUES(path)                                                     \
    NUMBER((path).last.id), NUMBER((path).family), NUMBER((path).last.depth), \
        NUMBER((path).answers), NUMBER((path).needed_from), NUMBER((path).tail_from)

/* Reads those values, and says whether they are possible. */
bool path_from_row(const struct value *row, const char *conversation, struct path *out);

/* What ties a record into the tree. */
struct link {
    struct path path; /* It ends with the record. */
    int64_t parent;
    int64_t turn;
};

#define LINK_COLUMNS "id, " PATH_COLUMNS ", parent, turn, link_checksum"
enum { LINK_VALUE_COUNT = PATH_VALUE_COUNT + 3 };
#define LINK_VALUES(link)                                                 \
    PATH_VALUES((link).path), NUMBER((link).parent), NUMBER((link).turn), \
        NUMBER(link_checksum(&(link)))

/* Reads those values, and says whether they are possible. It leaves the checksum to the caller. */
bool link_from_row(const struct value *row, const char *conversation, struct link *out);

int64_t link_checksum(const struct link *link);

/* The link of a record that is added to a path, in the run `run`. */
struct link link_after(const struct path *path, int64_t run, const settle_message *record);

enum link_state { LINK_MISSING, LINK_DAMAGED, LINK_SOUND };

enum link_state link_find(settle_history *history, const char *conversation, int64_t id,
                          struct link *out);

/* The part of a run that a path has. */
struct run {
    int64_t first_id;    /* It is 0 if none of its records is left. */
    struct place parent; /* That of its first record, by that record's own word. */
};

struct run run_find(settle_history *history, struct place last);

bool path_has(settle_history *history, const struct path *path, struct place place);

/* What a search does at a damaged link: fail the transaction, or go on as if it were not there. */
enum on_damage { DAMAGE_FAILS, DAMAGE_IS_PASSED };

/* The longest start of a path that has at most that many answers. */
struct path path_through_answers(settle_history *history, const struct path *path, int64_t answers);

/* The start of a path that ends with its turn `turns` and the results stored for that. */
struct path path_through_turn(settle_history *history, const struct path *path, int64_t turns,
                              enum on_damage on_damage);

#endif
