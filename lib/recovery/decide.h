/* The recovery table, as pure functions. */
#ifndef RECOVERY_DECIDE_H
#define RECOVERY_DECIDE_H

#include "recovery/fault.h"
#include "recovery/options.h"

/* What a turn has used on its present model. A fallback starts afresh. */
struct spent_on_model {
    int backoffs, compactions, reasoning_repairs, limit_repairs;
    int asked_waits;       /* The waits that the server asked for, and that spent no backoff. */
    int64_t asked_wait_ms; /* All that it has asked for. */
    bool has_repeated;     /* It has been stuck in a repetition. */
    bool was_overloaded, was_empty; /* These are about the attempt before. */
};

/* What a turn has used. Zeroed, it has used nothing. */
struct spent {
    int requests, raises, continues, pauses, corrections;
    struct spent_on_model on_model;
};

struct situation {
    const struct options *options;
    struct spent spent; /* Its requests include the one that failed. */
    bool is_out_of_tokens;
    bool has_fallback;
    bool is_on_probation;  /* A fallback has just had to answer for this model. */
    bool follows_results;  /* The request ended with tool results. */
    bool follows_text;     /* The request asked for the rest of a text that is held. */
    bool limit_is_highest; /* The token limit is already what the server named as the most. */
    bool pieces_had_effects;
    uint64_t random;
};

/* Why no further request may be made, in static words; or NULL. */
const char *recovery_find_bar(const struct situation *situation);

/* The default decision. Its reason is static. */
settle_decision recovery_decide(const struct fault *fault, const struct situation *situation);

/* Whether a decision can be carried out for this fault: budgets apart, but within the cap. */
bool recovery_fits(const struct fault *fault, const struct situation *situation,
                   settle_decision_kind kind);

/* The wait before the same request goes again; or if it may not, what is done instead. */
settle_decision recovery_back_off(const struct fault *fault, const struct situation *situation);

/* The next model if it can be asked, or else failure. `reason` is why this one is given up. */
settle_decision recovery_fall_back(const struct fault *fault, const struct situation *situation,
                                   const char *reason);

/* Counts a decision. One that `is_step` of a search or a summary spends no repair or compaction. */
void recovery_spend(struct spent *spent, const struct options *options, const struct fault *fault,
                    settle_decision_kind kind, bool is_step);

#endif
