/* A fault, with what recovery needs to know of it. */
#ifndef RECOVERY_FAULT_H
#define RECOVERY_FAULT_H

#include "base/str.h"

#include <settle/fault.h>

/* What the header x-should-retry of a rejection says. */
enum retry_advice { RETRY_UNSAID, RETRY_ASKED, RETRY_FORBIDDEN };

/* Whoever makes one owns its strings. */
struct fault {
    settle_fault view;
    const char *param; /* The part of the request that the error is about, if it has one; or "". */
    enum retry_advice retry_advice;
    /* These two are about an overflow with the status 413 that names no count of tokens. */
    bool may_count_bytes;
    bool is_unexplained; /* Nothing but that status makes it an overflow. */

    bool has_objection; /* The answer is whole, and its model can be told what is wrong with it. */
    bool has_piece;     /* What arrived is sound, and can be continued. */
    /* The token for the rest of a paused answer, as a JSON string with its quotes; or empty. */
    settle_str continuation;

    bool is_about_input; /* A filter declined the request, and not what the model wrote. */
    bool is_guardrail;   /* The filter is the caller's own policy, so nothing may get around it. */

    /* These count tokens. Each is 0 unless the error names it, or it follows from what is named. */
    int64_t window;        /* The model's context window, and never a limit for each minute. */
    int64_t prompt_tokens; /* What the request had, without its token limit. */
    int64_t prompt_room;   /* The most that a request may have, by a window or by a rate tier. */
    int64_t highest_limit; /* The highest token limit that would be taken. */
    bool shares_window;    /* That limit is what is left of a window, not the model's maximum. */
};

/* A fault of settle's own. `message` is borrowed. */
static inline struct fault
fault_of(settle_fault_kind kind, const char *message)
{
    return (struct fault){.view = {.kind = kind,
                                   .message = message,
                                   .code = "",
                                   .request_id = "",
                                   .wait_ms = SETTLE_UNREPORTED},
                          .param = "",
                          .continuation = STR("")};
}

static inline struct fault
out_of_memory(void)
{
    return fault_of(SETTLE_FAULT_NO_MEMORY, settle_status_text(SETTLE_ERR_NOMEM));
}

#endif
