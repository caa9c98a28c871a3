/* A conversation's row: a name for a path of records. Each call belongs inside a transaction. */
#ifndef HISTORY_CONVERSATION_H
#define HISTORY_CONVERSATION_H

#include "history/path.h"

enum { CONVERSATION_NAME_MAX = 255 };

enum conversation_state {
    CONVERSATION_ABSENT,
    CONVERSATION_NEW, /* It has been started, and has no row yet. */
    CONVERSATION_STORED,
    CONVERSATION_DAMAGED /* Any of its numbers may be wrong. */
};

struct conversation {
    const char *name;
    enum conversation_state state;
    int64_t id; /* It is random, and stays through renames and rewinds. It is 0 if there is none. */
    int64_t run; /* That of the records that it writes next. It is the id until the first rewind. */
    int64_t changed_us;
    struct path path;
};

#define CONVERSATION_COLUMNS "id, run, changed_us, head, " PATH_COLUMNS ", checksum"
enum { CONVERSATION_VALUE_COUNT = PATH_VALUE_COUNT + 4 };

/* Reads those values into a conversation that has its name. */
void conversation_from_row(const struct value *row, bool has_checksum,
                           struct conversation *conversation);

bool conversation_name_is_allowed(settle_str name);

/* Fails with SETTLE_ERR_USAGE unless the name is allowed. It needs no transaction. */
settle_status conversation_check_name(settle_history *history, const char *name);

/* A name as a parameter, for the store's format. */
struct value conversation_name_value(const settle_history *history, settle_str name);

/* Keeps out all other writers of that name, which need not be in use. */
void conversation_lock(settle_history *history, const char *name);

/* Keeps out all that forks or unlinks, so a record that has been found stays. It follows names. */
void conversation_lock_forks(settle_history *history);

/* Reads a conversation by the next wait. If it then seems absent, its name may yet be damaged. */
void conversation_ask_for(settle_history *history, const char *name, struct conversation *out);

/* Reads a conversation, which may be absent or damaged. False means a failed transaction. */
bool conversation_inspect(settle_history *history, const char *name, struct conversation *out);

/* The same, but damage fails the transaction. */
bool conversation_find(settle_history *history, const char *name, struct conversation *out);

/* These fail the transaction with SETTLE_ERR_STORE, _NOT_FOUND and _CONFLICT. */
bool conversation_must_be_sound(settle_history *history, const struct conversation *conversation);
bool conversation_must_exist(settle_history *history, const struct conversation *conversation);
bool conversation_must_be_new(settle_history *history, const struct conversation *conversation);

/* Gives an absent conversation its id, and an empty path. */
void conversation_start(struct conversation *conversation, int64_t id);

/* Has a conversation end where `path` does. */
void conversation_move(struct conversation *conversation, const struct path *path);

/* Moves its time to now, and always forward, whatever the writers' clocks say. */
int64_t conversation_tick(struct conversation *conversation);

/* Adds the row of a conversation as it is. That of a damaged one stays damaged. */
void conversation_insert(settle_history *history, const struct conversation *conversation);

/* Stores a new conversation, or one whose path has grown, as changed now. */
void conversation_save(settle_history *history, struct conversation *conversation);

/* Stores any other change, in the row that has the name `stored_name`. */
void conversation_replace(settle_history *history, const char *stored_name,
                          struct conversation *conversation);

#endif
