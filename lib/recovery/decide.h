/* The recovery table, as pure functions. */
#ifndef RECOVERY_DECIDE_H
#define RECOVERY_DECIDE_H

#include "recovery/fault.h"
#include "recovery/options.h"

/* What a turn has used. Zeroed, it has used nothing. */
struct spent {
    int requests;
    int backoffs; /* on the present model */
    int raises, continues, pauses, compactions;
    int reasoning_repairs, limit_repairs;
    bool has_repeated;              /* The present model has been stuck in a repetition. */
    bool was_overloaded, was_empty; /* the attempt before, on the present model */
};

struct situation {
    const struct options *options;
    struct spent spent; /* its requests include the one that failed */
    bool has_fallback;
    bool follows_results;  /* the request ended with tool results */
    bool limit_is_highest; /* the token limit is already what the server named as the most */
    bool pieces_had_effects;
    uint64_t random;
};

/* The default decision. Its reason is static. */
settle_decision recovery_decide(const struct fault *fault, const struct situation *situation);

/* Whether a decision can be carried out for this fault: budgets apart, but within the cap. */
bool recovery_fits(const struct fault *fault, const struct situation *situation,
                   settle_decision_kind kind);

void recovery_spend(struct spent *spent, const struct fault *fault, settle_decision_kind kind);

#endif
