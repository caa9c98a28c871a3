/* The reasons that servers give for the end of an answer. */
#ifndef MESSAGE_STOPS_H
#define MESSAGE_STOPS_H

#include <settle/fault.h>

/* What a stop reason means. */
struct stop_row {
    const char *reason;
    settle_stop stop;
    bool is_fault;
    settle_fault_kind fault;
    bool is_about_input; /* A filter declined the request before the model ran. */
    bool is_guardrail;   /* The filter is the caller's own policy. */
};

/* clang-format off */
#define STOP_FAULT(reason, kind) {reason, .is_fault = true, .fault = (kind)}
#define STOP_FILTERED .stop = SETTLE_STOP_REFUSAL, .is_fault = true, .fault = SETTLE_FAULT_FILTERED
/* clang-format on */

/* What a reason means in any dialect, whatever its case and whatever follows a colon in it. */
struct stop_row stop_find(settle_str reason);

/* Whether the model has finished, or has paused at a place of its own choosing. */
static inline bool
stop_is_success(const struct stop_row *row)
{
    return !row->is_fault && row->stop != SETTLE_STOP_MAX_TOKENS;
}

#endif
