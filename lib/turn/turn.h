/*
 * One turn.
 *
 *   NEW -> LOADING -> PREPARING -> RECEIVING -> COMMITTING -> DONE
 *                         ^            |
 *                         +------------+        any of them -> CLOSING -> DONE
 *
 * Invariants:
 * 1. The chain is what was read, then from `first_new` what this turn would add. Only COMMITTING
 *    writes those, all in one transaction.
 * 2. Each block that was shown belongs to `stream` or to one of `held`. All of them are retracted
 *    before the turn ends in any way but a commit, and before their messages are freed.
 * 3. A request is made only in PREPARING, which is entered only within the cap.
 */
#ifndef TURN_TURN_H
#define TURN_TURN_H

#include "compact/compactor.h"
#include "config/config.h"
#include "history/history.h"
#include "recovery/decide.h"
#include "stream/stream.h"

#include <settle/turn.h>
#include <stdatomic.h>

#define NO_MODEL "no model is set"

enum turn_state {
    TURN_NEW,
    TURN_LOADING,
    TURN_PREPARING,
    TURN_RECEIVING,
    TURN_COMMITTING,
    TURN_CLOSING, /* it has failed, and the journal is still to hear of it */
    TURN_DONE
};

/* What runs a turn, if the host does not. */
struct turn_runner {
    void (*wake)(struct turn_runner *runner); /* safe in any thread, and in a signal handler */
    void (*let_go)(settle_turn *turn);
};

struct turn_attempt {
    struct history_attempt entry;
    settle_fault fault;
    settle_decision decision;
};

/* What holds for as long as the turn stays on one model. */
struct turn_model {
    size_t index;
    settle_str key;
    int64_t max_tokens, summary_max_tokens;
    int64_t highest_max_tokens; /* that the server has named, or 0 */
};

struct settle_turn {
    const settle_config *config;
    settle_history *history;
    settle_event_fn *on_event;
    void *user;
    struct recorder recorder;
    atomic_bool is_cancelled;
    struct turn_runner *_Atomic runner;
    void *runner_slot;

    settle_message *prompt; /* until it joins the chain */
    bool only_compacts;
    uint64_t random;
    bool is_seeded;

    enum turn_state state;
    int64_t now, started_at;
    int64_t resume_at;         /* before which nothing is to be done */
    int64_t sent_at, heard_at; /* of the request under way */
    int64_t answered_at;       /* when its last event arrived; or INT64_MAX */
    int64_t busy_since;        /* when the history first refused; or INT64_MAX */
    uint64_t heard;            /* its bytes, at `heard_at` */

    struct chain chain;
    size_t first_new;
    struct history_write write;
    struct buf attempts; /* of `struct history_attempt *`, each the start of a turn_attempt */
    struct spent spent;
    struct turn_model model;
    struct compactor compactor;

    settle_request request;
    struct buf body, headers, secrets;
    settle_stream *stream;
    struct buf held; /* of `settle_stream *`: the pieces so far */
    uint64_t last_block;

    const settle_message *answer;
    settle_message *joined, *without_calls; /* what `answer` may be, if not a record */
    bool is_refused; /* by the history, so that the answer can be committed again */
    settle_status status;
    const settle_fault *fault;
    settle_fault own_fault;
    struct arena arena;
};

static inline const struct model *
turn_model(const settle_turn *turn)
{
    return config_model(turn->config, turn->model.index);
}

static inline int64_t
turn_option(const settle_turn *turn, settle_option option)
{
    return turn->config->options.of[option];
}

static inline bool
turn_is_summarising(const settle_turn *turn)
{
    return compactor_wants_summary(&turn->compactor);
}

static inline int64_t *
turn_max_tokens(settle_turn *turn)
{
    return turn_is_summarising(turn) ? &turn->model.summary_max_tokens : &turn->model.max_tokens;
}

static inline struct turn_attempt *
turn_last_attempt(const settle_turn *turn)
{
    size_t count = BUF_COUNT(&turn->attempts, void *);

    return count > 0 ? BUF_ITEMS(&turn->attempts, struct turn_attempt *)[count - 1] : NULL;
}

/* step.c */
void turn_enter(settle_turn *turn, enum turn_state state);
void turn_emit(settle_turn *turn, settle_event_kind kind);
uint64_t turn_random(settle_turn *turn);

/* Gives the turn a fault of its own. `message` is copied; NULL means the status's text. */
void turn_set_fault(settle_turn *turn, settle_status status, const char *message);

/* Ends the turn with that, or with its last attempt's fault. */
void turn_fail(settle_turn *turn, settle_status status, const char *message);
void turn_fail_as_attempt(settle_turn *turn);

/* input.c */
settle_status turn_load(settle_turn *turn);

/* Adds the prompt, and what goes before it. On SETTLE_ERR_USAGE `*problem` says why not. */
settle_status turn_add_input(settle_turn *turn, bool is_export, const char **problem);

/* request.c */
void turn_use_model(settle_turn *turn, size_t index);

/* Makes the next request, its attempt and its stream. */
settle_status turn_prepare(settle_turn *turn);

/* Frees those, and retracts what the stream showed, unless it is held. */
void turn_end_request(settle_turn *turn);

/* answer.c */

/* Moves the stream's message to the chain, and keeps the stream for what it has shown. */
settle_status turn_hold(settle_turn *turn, unsigned flags);

/* Adds the answer of a model that has nothing to add. */
settle_status turn_add_silence(settle_turn *turn);
settle_status turn_tell_model(settle_turn *turn, settle_str text, unsigned flags);
bool turn_held_had_effects(const settle_turn *turn);
void turn_release_held(settle_turn *turn);

/* Retracts all that was shown; the second also takes the pieces out of the chain. */
void turn_retract(settle_turn *turn);
void turn_drop_pieces(settle_turn *turn);

/* Sets `answer` from the pieces in the chain. */
settle_status turn_join(settle_turn *turn);

/* recover.c */

/* Acts on a response that has ended. */
void turn_conclude_attempt(settle_turn *turn);

/* shrink.c: each sets `*refusal` if it can do nothing. */
settle_status turn_begin_compaction(settle_turn *turn, const struct fault *overflow,
                                    const char **refusal);
settle_status turn_take_summary(settle_turn *turn, settle_str summary, const char **refusal);
settle_status turn_leave_out_reasoning(settle_turn *turn, const struct fault *fault,
                                       const char **refusal);

/* commit.c */
settle_status turn_write_commit(settle_turn *turn);
settle_status turn_write_journal(settle_turn *turn);

/* Ends a turn whose answer the history has refused. */
void turn_keep_refused(settle_turn *turn, settle_status status);

#endif
