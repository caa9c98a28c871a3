/* A conversation's row: a name for a path of records. Each call belongs inside a transaction. */
#ifndef HISTORY_CONVERSATION_H
#define HISTORY_CONVERSATION_H

#include "history/records.h"

enum { CONVERSATION_NAME_MAX = 255 };

struct conversation {
    const char *name;
    int64_t id;      /* random, so a name that is used again has new heads; 0 if there is none */
    int64_t time_us; /* of its last change */
    struct tip tip;
};

/* Fails with SETTLE_ERR_USAGE unless the name is allowed. It needs no transaction. */
settle_status conversation_check_name(settle_history *history, const char *name);

/* Reads a conversation, by the next wait. */
void conversation_find(settle_history *history, const char *name, struct conversation *out);

/* The same, after keeping out all its other writers. It need not exist. */
void conversation_lock(settle_history *history, const char *name, struct conversation *out);

/* Keeps out all other forks and deletions, so that a record that has been found stays. */
void conversation_lock_forks(settle_history *history);

/* These wait, and fail the transaction with SETTLE_ERR_NOT_FOUND or SETTLE_ERR_CONFLICT. */
bool conversation_must_exist(settle_history *history, const struct conversation *conversation);
bool conversation_must_be_new(settle_history *history, const struct conversation *conversation);

/* Gives a new conversation its id and the path that it starts from, which may be empty. */
void conversation_start(struct conversation *conversation, int64_t id, struct tip tip);

/* Moves its time to now, and always forward, whatever the writers' clocks say. */
int64_t conversation_tick(struct conversation *conversation);

void conversation_save(settle_history *history, struct conversation *conversation);

#endif
