/*
 * Holds the turns of one conversation to settle's six promises, through the public API alone:
 * 1. All or nothing.   2. Always a way on.   3. Nothing provisional escapes.
 * 4. Append-only.      5. Bounded.           6. Errors are values.
 */
#ifndef ORACLE_PROMISES_H
#define ORACLE_PROMISES_H

#include "oracle/budgets.h"
#include "oracle/reply.h"
#include "oracle/screen.h"

#include <settle/turn.h>

#define CONVERSATION "story"

/* A model's name is one letter: "a" for the first. */
enum { MOST_MODELS = 3, DECISION_KINDS = SETTLE_DECISION_FAIL + 1 };

/* What a turn was given. */
struct terms {
    int64_t options[OPTION_KINDS];
    bool has_decide_hook; /* which may overspend any budget but the cap */
    bool only_compacts;
    const char *prompt; /* or NULL */
};

/* What has been seen of the turn under way. */
struct progress {
    struct screen screen;
    struct buf at_start;          /* the conversation then */
    struct buf sent[MOST_MODELS]; /* what each model's next request must start with */
    size_t model, requests, journalled, held_blocks, endings;
    struct budgets budgets;
    int64_t fallbacks, not_before;
    bool is_reshaped;      /* a record has changed how earlier ones are rendered */
    bool may_abandon_call; /* a server's, which a later request would then leave out */
    bool is_paused, is_overtaken, is_summary, reply_is_good, reply_is_error;
};

/* Zeroed but for the history, it is ready. */
struct promises {
    settle_history *history;
    struct buf stored;               /* the conversation, as last seen */
    struct buf settled[MOST_MODELS]; /* each model's last request that led to a commit */
    bool has_new_setup;              /* the config's is not stored yet; for the driver to set */
    struct terms terms;
    struct progress turn;
};

void promises_begin_turn(struct promises *promises, const struct terms *terms);
void promises_on_event(struct promises *promises, const settle_event *event, int64_t now);
void promises_on_request(struct promises *promises, const settle_turn *turn,
                         const struct reply *reply);
void promises_on_validate(const struct promises *promises, const settle_message *answer);

/* A result was stored for this call; with NULL, one was refused. */
void promises_on_result(struct promises *promises, const char *call_id);

/* A summary has been asked for, which may be with no fault before it. */
void promises_on_compact(struct promises *promises);

/* The caller has asked for old results or media to be cleared. */
void promises_on_clear(struct promises *promises, bool has_losses);

/* Another writer has committed a turn. */
void promises_on_rival(struct promises *promises);

/* For a turn that is done; or, with NULL, for one that was freed before that. */
void promises_end_turn(struct promises *promises, const settle_turn *turn);

/* The answer of the turn that just lost to another writer has been committed onto `fork`. */
void promises_on_fork(struct promises *promises, const settle_turn *turn, const char *fork);

void promises_fini(struct promises *promises);

#endif
