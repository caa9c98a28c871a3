/*
 * Transactions over either back end.
 *
 * Invariants:
 * 1. A transaction's first failure sticks: what follows does nothing, and store_end() rolls back.
 *    history_fail() is such a failure.
 * 2. A back end may put off a statement, to save round trips. Its rows have come only once
 *    store_wait() or store_end() has returned, so a row's context must last until then.
 * 3. No transaction is open between calls of the library, or while a caller's callback runs.
 */
#ifndef HISTORY_STORE_H
#define HISTORY_STORE_H

#include "history/history.h"

enum { STORE_MAX_VALUES = 12 };

/* A parameter is bytes unless `bytes.data` is NULL. In a row, SQL's NULL is 0 and no bytes. */
struct value {
    int64_t number;
    settle_str bytes;
};

struct values {
    const struct value *items;
    size_t count;
};

#define NUMBER(n) ((struct value){.number = (n)})
#define BYTES(str) ((struct value){.bytes = str_after((str), 0)})
#define VALUES(...) \
    ((struct values){(struct value[]){__VA_ARGS__}, COUNT_OF(((struct value[]){__VA_ARGS__}))})

/* Takes a row, which lasts for the call. SETTLE_ERR_STORE says that it is damaged. */
typedef settle_status row_fn(const struct value *row, void *context);

struct query {
    const char *sql; /* static, as its address names the prepared statement; it has $1, $2, ... */
    struct values values;
    row_fn *on_row;
    void *context;
};

enum store_access { STORE_READ, STORE_WRITE };

/* Each of these reports a failure through history_fail(). */
struct backend {
    void (*connect)(settle_history *history);
    void (*disconnect)(settle_history *history);
    bool (*is_read_only)(const settle_history *history);
    void (*begin)(settle_history *history, enum store_access access);
    void (*run)(settle_history *history, const struct query *query);
    void (*commit)(settle_history *history);
    void (*rollback)(settle_history *history);

    /* These three are NULL where there is nothing to do. */
    void (*lock)(settle_history *history, int64_t key);
    void (*wait)(settle_history *history);
    void (*scrub)(settle_history *history); /* drops stray copies of deleted rows, if it can */

    int64_t longest_pause_ms; /* between tries at a busy store */
};

extern const struct backend sqlite_backend, postgres_backend;

struct settle_history {
    const struct backend *backend;
    void *connection; /* the back end's; NULL while there is none */
    char *location;   /* NULL for a store in memory */
    settle_history_mode mode;
    bool is_open;
    int64_t timeout_ms;
    settle_status status; /* of the current or last transaction */
    struct buf error;
};

/* A reader sees one state of the store. A writer sees the latest, and locks what must not change.
 */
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

/* Fails the transaction unless `status` is SETTLE_OK; SETTLE_ERR_STORE means damaged contents. */
void store_check(settle_history *history, settle_status status);

/* For a back end: refuses the store called `name`, whose format is a later one. */
void store_fail_later_format(settle_history *history, const char *name, int64_t version);

/* For a back end: hands a row to its query, unless the transaction has failed. */
void store_deliver(settle_history *history, const struct query *query, const struct value *row);

/* A row_fn that copies the first column to an int64_t. */
settle_status store_take_number(const struct value *row, void *number);

/* A random number from 1 to STORE_RANDOM_MAX, which leaves room to add a depth. */
#define STORE_RANDOM_MAX (INT64_C(1) << 62)
int64_t store_random(settle_history *history);

#endif
