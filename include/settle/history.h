/** The transactional store of conversations, and the journal of their attempts. */
#ifndef SETTLE_HISTORY_H
#define SETTLE_HISTORY_H

#include <settle/stream.h>

#ifdef __cplusplus
extern "C" {
#endif

/*
 * A conversation is named by 1 to 255 bytes of UTF-8 without control characters, and exists once
 * something is written to it. Any number of handles, threads and processes may share one store.
 *
 * Besides those listed, each call here may return, with settle_history_error() saying more:
 *   SETTLE_ERR_USAGE  A conversation's name is not allowed.
 *   SETTLE_ERR_BUSY   The store stayed locked or out of reach for the whole timeout.
 *   SETTLE_ERR_STORE  It is damaged, full or read-only.
 * A write is all or nothing, and blocks for one sync.
 */
typedef struct settle_history settle_history;

typedef enum settle_history_mode {
    SETTLE_HISTORY_CREATE,  /**< make the store if there is none */
    SETTLE_HISTORY_EXISTING /**< else fail with SETTLE_ERR_NOT_FOUND */
} settle_history_mode;

/** Names a conversation's last record; 0 if it has none. Only equality means anything. */
typedef int64_t settle_head;

/**
 * Open a store.
 * @param location NULL for one in memory, a postgresql:// URL, or the path of an SQLite file,
 *                 which is made private to its owner.
 * @param[out] out Set on failure too, unless memory ran out, for settle_history_error(). The
 *                 caller closes it either way.
 * @retval SETTLE_ERR_STORE       It is not settle's, or is from a later version. It is untouched.
 * @retval SETTLE_ERR_UNSUPPORTED The build has no PostgreSQL.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_history_open(settle_history **out,
                                                             const char *location,
                                                             settle_history_mode mode);

/** Close a store. Its turns must have been freed. */
SETTLE_API void settle_history_close(settle_history *history);

/** Why the last call failed, until the next call. It holds no password. `history` may be NULL. */
SETTLE_API const char *settle_history_error(const settle_history *history);

/** How long a call or a turn waits for a locked or unreachable store: 30 s unless set. */
SETTLE_API void settle_history_set_timeout(settle_history *history, int64_t timeout_ms);

/** Read a conversation's head, to name in settle_history_commit(). */
SETTLE_API SETTLE_MUST_USE settle_status settle_history_head(settle_history *history,
                                                             const char *conversation,
                                                             settle_head *out);

/**
 * Store the outcome of a stream that you ran yourself; a settle_turn does this unasked. A valid
 * answer is committed with its prompt, which closes any open call with an error result. Its call
 * ids are made unique in the conversation, so read them afterwards. A fault only enters the
 * journal.
 * @param prompt May be empty if the conversation ends with the user's input.
 * @retval SETTLE_ERR_FAULT    The stream had a fault.
 * @retval SETTLE_ERR_CONFLICT `head` is no longer the head.
 * @retval SETTLE_ERR_USAGE    The stream has not ended, or a prompt is needed.
 * After any error but a fault, the call can be repeated; it never stores one answer twice.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_history_commit(settle_history *history,
                                                               const char *conversation,
                                                               settle_head head, const char *prompt,
                                                               size_t prompt_size,
                                                               settle_stream *stream);

/**
 * Store a tool's result at once. It replaces an earlier one until an answer commits after it.
 * @retval SETTLE_ERR_USAGE The call is unknown or closed.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_history_add_result(settle_history *history,
                                                                   const char *conversation,
                                                                   const char *call_id,
                                                                   const char *text, size_t size,
                                                                   bool is_error);

/**
 * List the calls that still wait for a result, as a message that holds nothing else.
 * @param[out] out The caller releases it with settle_message_free().
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_history_open_calls(settle_history *history,
                                                                   const char *conversation,
                                                                   settle_message **out);

/**
 * Call `fn` for each message, oldest first, compacted or not. The pieces of an answer come as one.
 * @retval SETTLE_ERR_NOT_FOUND There is no such conversation.
 */
SETTLE_API SETTLE_MUST_USE settle_status
settle_history_messages(settle_history *history, const char *conversation,
                        void (*fn)(const settle_message *message, void *user), void *user);

/** Call `fn` for each entry of a conversation's journal, oldest first. */
SETTLE_API SETTLE_MUST_USE settle_status
settle_history_attempts(settle_history *history, const char *conversation,
                        void (*fn)(const settle_attempt *attempt, void *user), void *user);

/** Total the tokens in a conversation's own journal: those that it kept, and those wasted. */
SETTLE_API SETTLE_MUST_USE settle_status settle_history_usage(settle_history *history,
                                                              const char *conversation,
                                                              settle_usage *committed,
                                                              settle_usage *wasted);

typedef struct settle_conversation {
    const char *name;
    settle_head head;
    int64_t turns;   /**< committed answers */
    int64_t time_ms; /**< Unix time of its last change */
} settle_conversation;

/** Call `fn` for each conversation, in the byte order of their names. */
SETTLE_API SETTLE_MUST_USE settle_status
settle_history_list(settle_history *history,
                    void (*fn)(const settle_conversation *conversation, void *user), void *user);

/** For settle_history_fork(): all that the conversation has. */
#define SETTLE_ALL_TURNS (-1)

/**
 * Start a conversation that shares another's first `turns` turns, and the results stored for the
 * last of them. To edit the prompt of turn 3, or to regenerate its answer, keep 2.
 * @retval SETTLE_ERR_NOT_FOUND There is no such conversation, or it has fewer turns.
 * @retval SETTLE_ERR_CONFLICT  `name` is taken.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_history_fork(settle_history *history,
                                                             const char *conversation,
                                                             int64_t turns, const char *name);

/**
 * Delete a conversation, its journal, and the records that no other conversation reaches.
 * @retval SETTLE_ERR_NOT_FOUND There is no such conversation.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_history_delete(settle_history *history,
                                                               const char *conversation);

/** Something wrong with an imported history, and how it was mended. */
typedef struct settle_finding {
    const char *kind;    /**< such as "missing_result"; docs/command.md lists them */
    int64_t index;       /**< in the input's array of messages, from 0; -1 if outside it */
    const char *message; /**< for a person */
} settle_finding;

/**
 * Start a conversation from a provider's array of messages, or a whole request body, of at most
 * 1 GiB. What a provider would refuse is mended; `fn`, unless NULL, hears of each such thing.
 * @param dialect May be SETTLE_DIALECT_AUTO.
 * @param model   The model that wrote the answers; NULL for the one that the body names, if any.
 * @retval SETTLE_ERR_INPUT    It is not JSON, or not a conversation in that dialect.
 * @retval SETTLE_ERR_LIMIT    It is too large or too deep.
 * @retval SETTLE_ERR_CONFLICT The conversation already has messages.
 */
SETTLE_API SETTLE_MUST_USE settle_status
settle_history_import(settle_history *history, const char *conversation, settle_dialect dialect,
                      const char *model, const char *json, size_t size,
                      void (*fn)(const settle_finding *finding, void *user), void *user);

#ifdef __cplusplus
}
#endif

#endif
