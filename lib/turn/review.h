/*
 * What comes of each response: an answer is checked and validated, and a fault gets its decision,
 * which is carried out. Hooks may answer later, so it goes in stages.
 *
 * Invariant: it leaves the turn to ask again only within the cap on requests.
 */
#ifndef TURN_REVIEW_H
#define TURN_REVIEW_H

#include "turn/parts.h"

struct review_terms {
    bool only_compacts, wants_checks;
    uint64_t seed;
};

struct review;

/* NULL if memory runs out. The parts are borrowed. */
struct review *review_new(const struct parts *parts, struct review_terms terms);

/* It gives no events. */
void review_free(struct review *review);

/* Takes over an exchange whose response has ended, or was ended because the turn is interrupted. */
void review_take(struct review *review, struct exchange *exchange, bool is_interrupted);

/* Takes an interruption that comes between two requests. */
void review_interrupt(struct review *review);

/* Has what was taken end in the caller's own fault, whatever a hook may yet answer. */
void review_overrule(struct review *review, settle_fault_kind kind, const char *words);

/*
 * Judges what was taken, and returns false while a hook is awaited. In the end the attempt has its
 * decision, which has been carried out, and what it showed is retracted unless it is part of the
 * answer. A wait of `time_left_ms` or more is not begun.
 */
bool review_conclude(struct review *review, int64_t time_left_ms);

/* The answer or the summary that is ready to commit, or NULL. */
const settle_message *review_outcome(const struct review *review);

/* What the outcome's repairs and compactions leave out; NULL past the last. */
const settle_loss *review_loss(const struct review *review, size_t index);

/* The fault that the turn has to end with, or NULL. It lasts as long as the attempts. */
const settle_fault *review_failure(const struct review *review);

/* A turn that only compacts has its outcome as soon as a compaction is recorded. */
settle_status review_end_if_compacted(struct review *review);

/* The number of the last block that any response has shown. */
uint64_t review_last_block(const struct review *review);

#endif
