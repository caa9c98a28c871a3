/* What a database has to do to hold a history. Each call reports a failure by history_fail(). */
#ifndef HISTORY_BACKEND_H
#define HISTORY_BACKEND_H

#include "history/store.h"

struct query {
    const char *sql; /* Static, as its address names the prepared statement. It has $1, $2, ... */
    struct values values;
    row_fn *on_row;
    void *context;
};

/* The calls take the connection that `open` gave. */
struct backend {
    /* What it gives, unless that is NULL, has to be closed even if the history has failed. */
    void *(*open)(settle_history *history, const char *location, settle_history_mode mode);
    void (*close)(void *connection);
    void (*serve)(void *connection, settle_history *history); /* That handle gets the failures. */
    bool (*is_read_only)(const void *connection);
    void (*begin)(void *connection, enum store_access access);
    int64_t (*read_format)(void *connection); /* It stays so until the transaction ends. */
    void (*migrate)(void *connection, enum migration_step step);
    void (*run)(void *connection, const struct query *query);
    void (*commit)(void *connection);
    void (*rollback)(void *connection);

    /* These four are NULL where there is nothing to do. */
    void (*lock)(void *connection, int64_t key);
    void (*wait)(void *connection);
    void (*scrub)(void *connection);
    void (*expect_batches)(void *connection); /* Several writes share this transaction. */

    int64_t longest_pause_ms; /* Between tries at a busy store. */
    size_t most_parts;        /* Writes that may share a transaction. */
};

extern const struct backend sqlite_backend, postgres_backend;

/* A handle that is not connected yet, or NULL. */
settle_history *store_new(void);

/* Closes the connection, and frees the handle and its aside. */
void store_free(settle_history *history);

/* A second handle on the same connection, for the thread of the handle's queue. */
settle_history *store_aside(settle_history *history);
void store_set_queue(settle_history *history, struct queue *queue);

/* How long the try under way may wait for a server that says nothing. */
int64_t store_patience_ms(const settle_history *history);

/* Tries once to connect a new handle. */
settle_status store_connect(settle_history *history, const struct backend *backend,
                            const char *location, settle_history_mode mode);

/* Notes the format of the store called `name`, or fails the history if that is a later one. */
bool store_accept_format(settle_history *history, const char *name, int64_t version);

/* Hands a row to its query, unless the transaction has failed. */
void store_deliver(settle_history *history, const struct query *query, const struct value *row);

#endif
