/*
 * The pending write: a conversation as it was read, and all that a turn would add to it. It is the
 * one way by which an answer reaches a history. A task that finds the store busy gives
 * SETTLE_ERR_BUSY, and can be repeated. After any failure settle_history_error() says why.
 *
 * Invariants:
 * 1. The chain is what was read, and then what is new. Only a commit writes the new records, all in
 *    one transaction.
 * 2. A new piece of the answer, repair or compaction can be dropped again. The input stays.
 * 3. While a task is queued or running, nothing here is called but for that task.
 */
#ifndef TURN_PENDING_H
#define TURN_PENDING_H

#include "config/config.h"
#include "turn/attempts.h"
#include "turn/input.h"

struct pending;

/* NULL if memory runs out. The name is copied, and the rest is borrowed. */
struct pending *pending_new(settle_history *history, const char *conversation, struct input *input,
                            struct attempts *attempts);
void pending_free(struct pending *pending);

/* Fails as a commit would, if that can be told before anything is read. */
settle_status pending_check_writable(struct pending *pending);

/*
 * Tries a task of the history, on this thread. A load reads what a request needs. After a conflict
 * in a commit the last attempt shows it, and is still to be journalled.
 * `waited_ms` is how much of the history's timeout earlier tries have used.
 */
settle_status pending_try(struct pending *pending, enum history_task task, int64_t waited_ms);

/* The same, but it waits for a busy store as the public calls do. */
settle_status pending_do(struct pending *pending, enum history_task task);

/* Commits in that way, to a new conversation of this name. */
settle_status pending_commit_as_fork(struct pending *pending, const char *fork);

/* These leave the try to the history's thread, as their namesakes for a job do. */
bool pending_queue(struct pending *pending, enum history_task task, int64_t waited_ms,
                   struct history_waker waker);
enum history_job_state pending_job_state(const struct pending *pending);
bool pending_withdraw(struct pending *pending);
settle_status pending_collect(struct pending *pending);

enum input_purpose {
    INPUT_FOR_ANSWER, /* Without a prompt, the conversation must be waiting for an answer. */
    INPUT_FOR_EXPORT  /* Open calls are closed, prompt or no prompt. */
};

/* Adds results for open calls, any change of the setup, the note and the prompt. */
settle_status pending_add_input(struct pending *pending, const settle_config *config,
                                enum input_purpose purpose);

const struct chain *pending_chain(const struct pending *pending);

/* Where a request that is made from that chain is kept for the next, or NULL. */
struct rendering_shelf *pending_shelf(const struct pending *pending);

/* The depth that the first new record has, or will have. */
int64_t pending_first_depth(const struct pending *pending);

/* The depth that the next record will have. */
int64_t pending_next_depth(const struct pending *pending);

const char *pending_conversation(const struct pending *pending);

/* Whether the history had the conversation when it was read. */
bool pending_has_conversation(const struct pending *pending);

/* After this, one pending_add() can fail only for its record's sake. */
bool pending_reserve(struct pending *pending);

/* Takes a record, as chain_add() does. */
settle_status pending_add(struct pending *pending, settle_message *record);

/* Adds a piece of the answer in the same way. It takes over the calls of the piece before it. */
settle_status pending_add_piece(struct pending *pending, settle_message *next);

/* Frees the pieces of the answer, the requests to go on from them, and corrected exchanges. */
void pending_drop_pieces(struct pending *pending);

/*
 * Marks the pieces as a corrected answer, so that the next piece starts another. Returns the last,
 * whose calls then have ids that no earlier record has; or NULL if memory runs out.
 */
const settle_message *pending_set_aside(struct pending *pending);

/* Leaves the pieces only their text, which any origin takes. */
settle_status pending_keep_only_text(struct pending *pending);

/* Frees the new repairs and compactions. */
void pending_drop_shaping(struct pending *pending);

/* The answer that the pieces make; NULL if memory runs out. It lasts until the pieces change. */
const settle_message *pending_join(struct pending *pending);

/* An interrupted answer with nothing in it, which is not stored. NULL if memory runs out. */
const settle_message *pending_join_nothing(struct pending *pending, const struct origin *origin);

/* The answer without its calls, for one that was not committed. It lasts as `pending` does. */
const settle_message *pending_without_calls(struct pending *pending);

/* Whether HISTORY_JOURNAL would have anything to write. */
bool pending_has_news_for_journal(struct pending *pending);

/*
 * For a write that has read nothing. Its commit builds on `head`, and adds the input and then the
 * answer, which is borrowed and may be NULL. `token` is what pending_token() last gave for it, or
 * 0.
 */
settle_status pending_adopt(struct pending *pending, settle_head head, settle_message *answer,
                            int64_t token);
int64_t pending_token(const struct pending *pending);

#endif
