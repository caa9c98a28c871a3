/*
 * The repairs of a turn: the search for a plainer request, and the one for stale reasoning.
 *
 * Invariant: a repair that is on trial is in requests but not in the pending write. It joins that
 * only once a model has answered.
 */
#ifndef TURN_SEARCHER_H
#define TURN_SEARCHER_H

#include "plan/survey.h"
#include "turn/pending.h"

struct searcher;

/* NULL if memory runs out. `pending` is borrowed. */
struct searcher *searcher_new(struct pending *pending);
void searcher_free(struct searcher *searcher);

/* Forgets the search and what it has on trial. */
void searcher_reset(struct searcher *searcher);

struct rejection {
    const struct fault *fault; /* Its strings last as long as the turn. */
    const struct pointer *pointer;
    const struct situation *situation;
};

/* Proposes the next step. The decision is to fail if there is none, and if memory runs out. */
settle_status searcher_propose(struct searcher *searcher, const struct target *target,
                               const struct rejection *rejection, settle_decision *out);

/* Takes the step that was last proposed. A summary is the caller's to begin. */
enum step_kind searcher_take_step(struct searcher *searcher);

/* Notes that the summary which was begun covers all that is stored. */
void searcher_note_full_summary(struct searcher *searcher);

/* The terms that plan a request with the repairs on trial. */
struct plan_terms searcher_trial(const struct searcher *searcher);

/* Makes records of those repairs, which bind `origin`, and ends the search. */
settle_status searcher_keep_trial(struct searcher *searcher, const struct origin *origin);

/* The fault that began the search, with what was tried added to `tried`; NULL if none has begun. */
const settle_fault *searcher_describe(const struct searcher *searcher, struct buf *tried);

/* Whether no search is under way, and the request has reasoning that a repair would take out. */
settle_status searcher_may_repair_reasoning(const struct searcher *searcher,
                                            const struct target *target, bool *may);

/* Leaves out the reasoning that a fault's words name, and all after it. */
settle_status searcher_repair_reasoning(struct searcher *searcher, const struct target *target,
                                        const struct fault *fault);

#endif
