/** The transactional store of conversations, and the journal of their attempts. */
#ifndef SETTLE_HISTORY_H
#define SETTLE_HISTORY_H

#include <settle/media.h>
#include <settle/stream.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * A handle on a store of conversations. Any number of handles, threads and processes may share one
 * store. A conversation is named by 1 to 255 bytes of UTF-8 without control characters, and exists
 * once a turn, an import or a fork has written to it. A write is all or nothing, and blocks until
 * it is on disk.
 *
 * Besides the errors that it lists, each call on a history may return these, and
 * settle_history_error() then says more:
 *   - SETTLE_ERR_USAGE: a conversation's name is not allowed.
 *   - SETTLE_ERR_BUSY: the store stayed locked or out of reach for the whole timeout.
 *   - SETTLE_ERR_STORE: it is full or read-only, or what was read is damaged or from a later
 * version.
 */
typedef struct settle_history settle_history;

/** What settle_history_open() does if there is no store at its location. */
typedef enum settle_history_mode {
    /** Make the store if there is none. */
    SETTLE_HISTORY_CREATE,
    /** Fail with SETTLE_ERR_NOT_FOUND if there is no store. */
    SETTLE_HISTORY_EXISTING
} settle_history_mode;

/**
 * A conversation's head: the id of its last record, or 0 if it has none. No id is ever given to
 * another record, and only equality between two means anything.
 */
typedef int64_t settle_head;

/**
 * Open a store. One that settle 0.1.0 wrote is read as it is, and its first write converts it,
 * after which 0.1.0 cannot use it.
 * @param location NULL for a store in memory, a postgresql:// URL, or the path of an SQLite file,
 *                 which is made private to its owner.
 * @param[out] out Set on failure too, unless memory ran out, for settle_history_error(). The caller
 *                 releases it with settle_history_close() either way.
 * @retval SETTLE_ERR_USAGE       `location` is empty, another kind of URL, or libpq's keywords.
 * @retval SETTLE_ERR_NOT_FOUND   There is no store, and `mode` is SETTLE_HISTORY_EXISTING.
 * @retval SETTLE_ERR_STORE       It is not settle's, or is from a later version. It is untouched.
 * @retval SETTLE_ERR_BUSY        It stayed locked or out of reach for 30 s.
 * @retval SETTLE_ERR_UNSUPPORTED `location` is a PostgreSQL URL, and the build has no PostgreSQL.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_history_open(settle_history **out,
                                                             const char *location,
                                                             settle_history_mode mode);

/**
 * Open a store as settle_history_open() does, but wait for a locked or unreachable one no longer
 * than `timeout_ms`. That is then the handle's timeout, as from settle_history_set_timeout().
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_history_open_within(settle_history **out,
                                                                    const char *location,
                                                                    settle_history_mode mode,
                                                                    int64_t timeout_ms);

/**
 * Close a handle, which may be NULL, once its queued jobs have ended. The turns that use it must
 * have been freed.
 */
SETTLE_API void settle_history_close(settle_history *history);

/**
 * Why the last call on a history failed, or "" if it did not. The text lasts until the next call,
 * and holds no password. For a NULL `history` it says that memory ran out.
 */
SETTLE_API const char *settle_history_error(const settle_history *history);

/**
 * Set how long a call or a turn waits for a locked or unreachable store before it gives
 * SETTLE_ERR_BUSY. It is 30 s at first, and with 0 or less there is one try. A server that
 * says nothing gets at least a second.
 */
SETTLE_API void settle_history_set_timeout(settle_history *history, int64_t timeout_ms);

/**
 * Read a conversation's head, to name in settle_history_commit().
 * @param[out] out The id of its last record; 0 if it has none or does not exist.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_history_head(settle_history *history,
                                                             const char *conversation,
                                                             settle_head *out);

/**
 * Store the outcome of a stream that you ran yourself; a settle_turn does this unasked. A valid
 * answer is committed with its prompt, which closes any open call with an error result. Its call
 * ids are made unique in the conversation, so read them afterwards. A fault only enters the
 * journal. After any error but a fault the call can be repeated, and it never stores one answer
 * twice.
 * @param head   What settle_history_head() gave before the request was made.
 * @param prompt Copied. It may be empty if the conversation ends with a prompt or with results.
 * @retval SETTLE_ERR_FAULT    The stream had a fault.
 * @retval SETTLE_ERR_CONFLICT `head` is no longer the conversation's head.
 * @retval SETTLE_ERR_USAGE    The stream has not ended, or a prompt is needed.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_history_commit(settle_history *history,
                                                               const char *conversation,
                                                               settle_head head, const char *prompt,
                                                               size_t prompt_size,
                                                               settle_stream *stream);

/** What a tool gave for a call, for settle_history_store_result(). Zero what you do not set. */
typedef struct settle_result {
    /** Set this to sizeof (settle_result), so that the struct can grow. */
    size_t size;
    /** The id of the call that it answers, as settle_block_id() gives it for a committed call. */
    const char *call_id;
    /** The tool's output, which may be empty. Bad UTF-8 in it becomes U+FFFD. */
    settle_str text;
    /** Whether the tool failed. */
    bool is_error;
    /** The host's own JSON value for the result's message, of at most 1 MiB; or empty. */
    settle_str metadata;
    /** An array of images, PDFs and texts that follow `text`, such as a screenshot; or NULL. */
    const settle_media *media;
    /** How many elements `media` has. */
    size_t media_count;
} settle_result;

/**
 * Store a copy of a tool's result at once, which moves the head. Until a prompt or an answer
 * follows, a later result for the same call takes its place in requests.
 * @retval SETTLE_ERR_USAGE The call is unknown or closed, or a struct is not filled in rightly.
 * @retval SETTLE_ERR_INPUT The metadata is not JSON, or an attachment is of no known kind.
 * @retval SETTLE_ERR_LIMIT The metadata is too large or too deep.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_history_store_result(settle_history *history,
                                                                     const char *conversation,
                                                                     const settle_result *result);

/**
 * Store a tool's result that is only text, as settle_history_store_result() does.
 * @param text Copied. It may be NULL if `size` is 0.
 * @retval SETTLE_ERR_USAGE The call is unknown or closed.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_history_add_result(settle_history *history,
                                                                   const char *conversation,
                                                                   const char *call_id,
                                                                   const char *text, size_t size,
                                                                   bool is_error);

/**
 * Told how a queued write has ended, on the history's own thread. `error` is "" or the cause, and
 * lasts until this returns. Other jobs wait meanwhile. Of the history's calls it may make only
 * settle_history_queue().
 */
typedef void settle_stored_fn(settle_status status, const char *error, void *user);

/**
 * Store a copy of a tool's result without waiting, in a sync that other jobs may share. Later jobs
 * on the conversation come after it, so the next turn can be given to a settle_client at once.
 * @param done Unless it is NULL or this call fails, it is called once with `user`: when the result
 *             is on disk, or with what settle_history_store_result() would have returned.
 * @retval SETTLE_ERR_USAGE  A struct is not filled in rightly, or `history` is a job's own handle.
 * @retval SETTLE_ERR_INPUT  The metadata is not JSON, or an attachment is of no known kind.
 * @retval SETTLE_ERR_LIMIT  The metadata is too large or too deep.
 * @retval SETTLE_ERR_SYSTEM No thread can be started.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_history_queue_result(settle_history *history,
                                                                     const char *conversation,
                                                                     const settle_result *result,
                                                                     settle_stored_fn *done,
                                                                     void *user);

/**
 * A job of the host's own, which runs on the history's thread. `aside` is a handle on the same
 * store, for any blocking calls until this returns. It must close neither handle.
 */
typedef void settle_job_fn(settle_history *aside, void *user);

/**
 * Have `fn` called with `user` on a history's own thread, after the jobs that are queued now and
 * before any later ones. It lets an event loop make any call on the history without waiting. It is
 * safe in any thread, and leaves settle_history_error() as it is.
 * @retval SETTLE_ERR_USAGE  `history` is a job's own handle.
 * @retval SETTLE_ERR_SYSTEM No thread can be started.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_history_queue(settle_history *history,
                                                              settle_job_fn *fn, void *user);

/**
 * List the calls that still wait for a result, as a message that holds nothing else. It has no
 * blocks if there are none, or if the conversation does not exist.
 * @param[out] out The caller releases it with settle_message_free(). It is NULL on failure.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_history_open_calls(settle_history *history,
                                                                   const char *conversation,
                                                                   settle_message **out);

/**
 * Call `fn` for each message of a conversation, oldest first, compacted or not. The pieces of an
 * answer come as one. A message lasts until `fn` returns.
 * @retval SETTLE_ERR_NOT_FOUND There is no such conversation.
 */
SETTLE_API SETTLE_MUST_USE settle_status
settle_history_messages(settle_history *history, const char *conversation,
                        void (*fn)(const settle_message *message, void *user), void *user);

/**
 * Call `fn` for each message from one turn to another, both included, oldest first. A message lasts
 * until `fn` returns. The cost follows the size of the range, and not that of the conversation.
 * @param first_turn From 1; or if negative from the end, where -1 is the last turn with a message.
 * @param last_turn  Counted in the same way. Only the part of the range that exists is read, so
 *                   `fn` may get nothing.
 * @retval SETTLE_ERR_NOT_FOUND There is no such conversation.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_history_messages_between(
    settle_history *history, const char *conversation, int64_t first_turn, int64_t last_turn,
    void (*fn)(const settle_message *message, void *user), void *user);

/**
 * Call `fn` for each entry of a conversation's journal, oldest first. An entry lasts until `fn`
 * returns. A conversation that does not exist has none.
 */
SETTLE_API SETTLE_MUST_USE settle_status
settle_history_attempts(settle_history *history, const char *conversation,
                        void (*fn)(const settle_attempt *attempt, void *user), void *user);

/**
 * Total the tokens in a conversation's own journal. A count is 0 if there are no such attempts, and
 * SETTLE_UNREPORTED if none of them reported it.
 * @param[out] committed Those of the attempts whose output was committed, even if since rewound.
 * @param[out] wasted    Those of all the other attempts.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_history_usage(settle_history *history,
                                                              const char *conversation,
                                                              settle_usage *committed,
                                                              settle_usage *wasted);

/** One conversation as settle_history_list() shows it. It lasts until the callback returns. */
typedef struct settle_conversation {
    /** The conversation's name, in UTF-8. */
    const char *name;
    /** The id of the conversation's last record, or 0 if it has none. */
    settle_head head;
    /** How many answers the conversation has. */
    int64_t turns;
    /** The Unix time of the conversation's last change, in milliseconds. */
    int64_t time_ms;
    /** The host's own JSON on the conversation, NUL-terminated; empty if it has none. */
    settle_str metadata;
} settle_conversation;

/**
 * Call `fn` for each conversation, in the byte order of their names.
 * @retval SETTLE_ERR_STORE If it is one conversation that is damaged, `fn` has had all the others.
 */
SETTLE_API SETTLE_MUST_USE settle_status
settle_history_list(settle_history *history,
                    void (*fn)(const settle_conversation *conversation, void *user), void *user);

/**
 * Replace the host's own JSON on a conversation. No model sees it, and the head does not move.
 * @param json One JSON value of at most 1 MiB, which is copied without its white space. A `size` of
 *             0 removes the metadata.
 * @retval SETTLE_ERR_NOT_FOUND There is no such conversation.
 * @retval SETTLE_ERR_INPUT     It is not JSON.
 * @retval SETTLE_ERR_LIMIT     It is too large or too deep.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_history_set_metadata(settle_history *history,
                                                                     const char *conversation,
                                                                     const char *json, size_t size);

/**
 * Read the host's own JSON on a conversation.
 * @param[out] json NUL-terminated, and empty if there is none; NULL on failure. The caller releases
 *                  it with settle_free().
 * @retval SETTLE_ERR_NOT_FOUND There is no such conversation.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_history_metadata(settle_history *history,
                                                                 const char *conversation,
                                                                 char **json, size_t *size);

/** As the `turns` of settle_history_fork() or settle_history_rewind(): keep every record. */
#define SETTLE_ALL_TURNS (-1)

/**
 * Start the conversation `name`, which shares another's first `turns` turns and the results stored
 * for the last of them. To edit the prompt of turn 3, or to regenerate its answer, keep 2. The fork
 * gets a copy of the metadata, and an empty journal.
 * @param turns From 0, or SETTLE_ALL_TURNS.
 * @retval SETTLE_ERR_NOT_FOUND There is no such conversation, or it has fewer turns.
 * @retval SETTLE_ERR_CONFLICT  `name` is taken.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_history_fork(settle_history *history,
                                                             const char *conversation,
                                                             int64_t turns, const char *name);

/**
 * Cut a conversation back to its first `turns` turns and the results stored for the last of them.
 * Its journal and its forks stay whole, and the records that no conversation reaches are deleted. A
 * turn under way that had read a record which is cut off ends in a conflict. Damage in what is cut
 * off does not stand in the way.
 * @param turns From 0, or SETTLE_ALL_TURNS, which cuts nothing.
 * @retval SETTLE_ERR_NOT_FOUND There is no such conversation, or it has fewer turns.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_history_rewind(settle_history *history,
                                                               const char *conversation,
                                                               int64_t turns);

/**
 * Give a conversation, with its messages, journal and metadata, another name. A turn under way on
 * the old name ends in a conflict.
 * @retval SETTLE_ERR_NOT_FOUND There is no such conversation.
 * @retval SETTLE_ERR_CONFLICT  `name` is taken, if only by this conversation.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_history_rename(settle_history *history,
                                                               const char *conversation,
                                                               const char *name);

/**
 * Delete a conversation, even a damaged one, with its journal and the records and media that no
 * other conversation reaches. A turn under way on it ends in a conflict, and writes nothing.
 * @retval SETTLE_ERR_NOT_FOUND There is no such conversation.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_history_delete(settle_history *history,
                                                               const char *conversation);

/** Something wrong in what settle_history_import() read, and how it was mended. */
typedef struct settle_finding {
    /**
     * A fixed name for the kind of finding, such as "missing_result". docs/command.md lists them.
     */
    const char *kind;
    /**
     * The finding's place among the input's messages or lines, from 0; -1 if it is outside them.
     */
    int64_t index;
    /** The finding in words, for a person. */
    const char *message;
} settle_finding;

/**
 * Start a conversation from a provider's array of messages, JSON Lines of them, a whole request
 * body, or a transcript of Claude Code or Codex, of at most 1 GiB. What a provider would reject is
 * mended, and a block of an unknown type is left out. Each change is a finding.
 * @param dialect That of `json`, or SETTLE_DIALECT_AUTO to have it detected.
 * @param model   The model that wrote the answers; NULL for the one that the body names, if any.
 * @param fn      Unless it is NULL, it gets each finding, which lasts until it returns.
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
