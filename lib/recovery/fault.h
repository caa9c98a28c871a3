#ifndef RECOVERY_FAULT_H
#define RECOVERY_FAULT_H

#include "base/str.h"

#include <settle/fault.h>

/* A fault with what recovery needs to know of it. Whoever makes one owns its strings. */
struct fault {
    settle_fault view;
    bool has_piece; /* what arrived is sound, and can be continued */
    /* The numbers that an error names, or 0: the tokens that a request had, and the most allowed.
     */
    int64_t used;
    int64_t allowed;
};

/* A fault of settle's own. `message` is borrowed. */
static inline struct fault
fault_of(settle_fault_kind kind, const char *message)
{
    return (struct fault){.view = {.kind = kind,
                                   .message = message,
                                   .code = "",
                                   .request_id = "",
                                   .wait_ms = SETTLE_UNREPORTED}};
}

static inline struct fault
out_of_memory(void)
{
    return fault_of(SETTLE_FAULT_NO_MEMORY, settle_status_text(SETTLE_ERR_NOMEM));
}

#endif
