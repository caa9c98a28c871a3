/* Holds the decisions of a turn to the budgets that docs/recovery.md gives. */
#ifndef ORACLE_BUDGETS_H
#define ORACLE_BUDGETS_H

#include <settle/config.h>

enum { OPTION_KINDS = SETTLE_OPTION_SEARCH_STEPS + 1 };

/* What a turn has spent. Zeroed, it has spent nothing. */
struct budgets {
    int64_t raises, continues, pauses;
    struct {
        int64_t backoffs, asked_wait_ms, compactions, reasoning_repairs, limit_repairs;
    } model;
    struct {
        int64_t steps, repeats, summaries;
        /* These are steps, unless they were charged to the model: a host cannot tell which. */
        int64_t reasoning_repairs, compactions;
    } search;
};

/* Charges an attempt's decision, and says whether every budget in `options` still holds. */
bool budgets_charge(struct budgets *budgets, const int64_t *options, const settle_attempt *attempt);

#endif
