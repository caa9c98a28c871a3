/*
 * Transactions over either back end.
 *
 * Invariants:
 * 1. A transaction's first failure sticks: what follows does nothing, and store_end() rolls back.
 *    history_fail() is such a failure.
 * 2. A back end may put off a statement, to save round trips. Its rows have come only once
 *    store_wait() or store_end() has returned, so a row's context must last until then.
 * 3. No transaction is open between calls of the library, or while a caller's callback runs.
 * 4. A handle and its aside share one connection, and take turns at it by whole transactions.
 */
#ifndef HISTORY_STORE_H
#define HISTORY_STORE_H

#include "history/history.h"

enum { STORE_MAX_VALUES = 20 };

enum value_type { VALUE_NUMBER, VALUE_BYTES, VALUE_TEXT };

/* A parameter has the member that its type names. In a row, SQL's NULL is 0 and no bytes. */
struct value {
    int64_t number;
    settle_str bytes;
    enum value_type type;
    bool is_null; /* Only a parameter has this. */
};

struct values {
    const struct value *items;
    size_t count;
};

#define NUMBER(n) ((struct value){.number = (n)})
#define BYTES(str) ((struct value){.bytes = str_after((str), 0), .type = VALUE_BYTES})
#define TEXT(str) ((struct value){.bytes = str_after((str), 0), .type = VALUE_TEXT})
#define VALUES(...) \
    ((struct values){(struct value[]){__VA_ARGS__}, COUNT_OF(((struct value[]){__VA_ARGS__}))})

/* A number that is stored as NULL if it is 0. */
static inline struct value
number_or_null(int64_t number)
{
    return (struct value){.number = number, .is_null = number == 0};
}

/* A count that is stored as NULL if it is SETTLE_UNREPORTED. */
static inline struct value
count_or_null(int64_t count)
{
    return (struct value){.number = count, .is_null = count == SETTLE_UNREPORTED};
}

/* Text that is stored as NULL if it is empty. */
static inline struct value
text_or_null(settle_str text)
{
    return (struct value){.bytes = text, .type = VALUE_TEXT, .is_null = text.size == 0};
}

/* The same for a column that only people read, which is also NULL if SQL cannot hold the name. */
struct value label_or_null(settle_str name);

/* Takes a row, which lasts for the call. It must not run a statement. */
typedef settle_status row_fn(const struct value *row, void *context);

enum store_access { STORE_READ, STORE_WRITE };

/* A reader sees one state of the store. A writer sees the latest, and locks what it relies on. */
void store_begin(settle_history *history, enum store_access access);

/* Keeps out other writers that lock the same name, until the transaction ends. */
void store_lock(settle_history *history, settle_str name);

void store_run(settle_history *history, const char *sql, struct values values);
void store_query(settle_history *history, const char *sql, struct values values, row_fn *on_row,
                 void *context);

/* Waits for the statements so far, and says whether the transaction is still sound. */
bool store_wait(settle_history *history);

/* Commits, or after a failure rolls back. With SETTLE_ERR_BUSY the commit may have landed. */
settle_status store_end(settle_history *history);

/* In a transaction, tunes the connection for ones that hold many writes. */
void store_expect_batches(settle_history *history);

/* Marks where a part of the transaction begins: one piece of work, of several. */
void store_begin_part(settle_history *history);

/* Forgets the part's failure if that has left no trace, and says whether the rest can go on. */
bool store_end_part(settle_history *history);

size_t store_most_parts(const settle_history *history);

/* How a call or a transaction has ended. Zeroed, it is a success. */
struct store_outcome {
    settle_status status;
    struct buf error;
};

const struct store_outcome *store_outcome(const settle_history *history);
void store_outcome_copy(struct store_outcome *to, const struct store_outcome *from);
const char *store_outcome_text(const struct store_outcome *outcome);
void store_outcome_fini(struct store_outcome *outcome);

/* Makes an outcome the handle's own, and returns its status. */
settle_status store_adopt(settle_history *history, const struct store_outcome *outcome);

/* Has the timeout count from this time of the monotonic clock, for the tries that follow. */
void store_begin_waiting(settle_history *history, int64_t since_ms);

/* Sets the pause before the next try at a busy store, or gives false if the timeout is spent. */
bool store_next_pause(const settle_history *history, int64_t since_ms, int64_t *pause_ms);

/* Makes `attempt` again and again, with pauses, while the store is busy and the timeout allows. */
settle_status store_patiently(settle_history *history,
                              settle_status (*attempt)(settle_history *history, void *context),
                              void *context);

/* The handle's jobs. An aside has none, and gives NULL. */
struct queue *store_queue(const settle_history *history);

/* The newest of the conversations that the handle and its aside have lately loaded. */
struct recent **store_recents(const settle_history *history);

/* Fails the transaction unless `status` is SETTLE_OK. */
void store_check(settle_history *history, settle_status status);

/* The status of the current transaction, or else of the last call. */
settle_status store_status(const settle_history *history);

static inline bool
store_is_sound(const settle_history *history)
{
    return store_status(history) == SETTLE_OK;
}

/* Whether this transaction finds the store in format 1. */
bool store_is_format1(const settle_history *history);

enum migration_step {
    MIGRATION_START, /* Rename the tables of format 1 to settle_old_*, and make the current ones. */
    MIGRATION_END    /* Drop the old tables. */
};

void store_migrate(settle_history *history, enum migration_step step);

bool store_is_read_only(const settle_history *history);

/* After a transaction, drops the stray copies of deleted rows if nobody stands in the way. */
void store_scrub(settle_history *history);

/* A row_fn that copies the first column to an int64_t. */
settle_status store_take_number(const struct value *row, void *number);

/* A random number from 1 to STORE_RANDOM_MAX, which leaves room to add a depth. */
#define STORE_RANDOM_MAX (INT64_C(1) << 62)
int64_t store_random(settle_history *history);

#endif
