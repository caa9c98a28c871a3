/*
 * The compactions of a turn. Each adds a record to the pending write. Where one can do nothing, it
 * sets `*obstacle` to why not.
 */
#ifndef TURN_SHRINKER_H
#define TURN_SHRINKER_H

#include "compact/weight.h"
#include "plan/rendering.h"
#include "recovery/fault.h"
#include "turn/losses.h"
#include "turn/pending.h"

struct shrinker;

/* NULL if memory runs out. The arguments are borrowed. */
struct shrinker *shrinker_new(const settle_config *config, struct pending *pending,
                              struct attempts *attempts);
void shrinker_free(struct shrinker *shrinker);

/* Forgets all that it has done, whose records the caller drops. */
void shrinker_reset(struct shrinker *shrinker);

enum motive {
    MOTIVE_OVERFLOW,
    MOTIVE_FORESIGHT,   /* The window is nearly full, so the request may well go without it. */
    MOTIVE_REQUEST,     /* The caller asked for it. */
    MOTIVE_SEARCH,      /* The older turns may be why the request was rejected. */
    MOTIVE_LAST_RESORT, /* Any stored turn may be. */
    MOTIVE_NO_PAST      /* So may their summary, so only a note stands for them. */
};

/* What is known of the turn when a compaction begins. */
struct squeeze {
    enum motive motive;
    struct token_count count;
    int round; /* So many compactions have not been enough. */
    bool binds_origin;
    const struct target *target;
    struct plan_terms trial;
    int64_t named_window;
    int64_t requests_left;
};

settle_status shrinker_compact(struct shrinker *shrinker, const struct squeeze *squeeze,
                               const char **obstacle);

/* Whether a compaction is under way, so that the next request is for a summary. */
bool shrinker_wants_summary(const struct shrinker *shrinker);

/* Whether it has only just begun, and there is a compact hook that is still to see it. */
bool shrinker_is_on_offer(const struct shrinker *shrinker);

/* All that is to be summarised, with a NUL after it. */
settle_str shrinker_transcript(struct shrinker *shrinker);

/* Takes that hook's summary, which may be blank. SETTLE_ERR_LIMIT: the turn cannot go on. */
settle_status shrinker_take_offer(struct shrinker *shrinker, settle_str summary);

/* Whether the last one to begin was the caller's own wish. */
bool shrinker_was_requested(const struct shrinker *shrinker);

/* Writes that request. */
settle_status shrinker_write_request(struct shrinker *shrinker, int64_t max_tokens,
                                     int64_t requests_left, struct rendering **out);

settle_status shrinker_take_summary(struct shrinker *shrinker, settle_str summary,
                                    const char **obstacle);

struct summary_outlook {
    bool may_blame_part;           /* The fault may be about something in the request. */
    settle_decision_kind by_table; /* What is decided if the compaction proposes nothing. */
    int64_t requests_left;
};

/* How the compaction can go on after its request had a fault, as a decision's reason; else NULL. */
const char *shrinker_propose(const struct shrinker *shrinker, const struct fault *fault,
                             struct summary_outlook outlook);

struct summary_fault {
    settle_fault_kind kind;
    struct token_count count;
    size_t request_size;
    int64_t requests_left;
};

/* Goes on in that way. */
settle_status shrinker_take_fault(struct shrinker *shrinker, const struct summary_fault *fault,
                                  const char **obstacle);

struct unseen shrinker_unseen(const struct shrinker *shrinker);

#endif
