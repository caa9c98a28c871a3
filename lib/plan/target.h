/* A model on a server, as requests need it. */
#ifndef PLAN_TARGET_H
#define PLAN_TARGET_H

#include "endpoint/traits.h"
#include "plan/asking.h"
#include "plan/writer.h"

struct target {
    const struct dialect_writer *writer;
    struct origin origin;
    unsigned traits;
    int64_t max_tokens;     /* 0 if no limit is sent. */
    int64_t context_window; /* 0 unless the caller gave it. */
    settle_str params;      /* A JSON object, or empty. */
    /* The same, for a summary of a transcript, and for one that repeats the cached prefix. */
    settle_str transcript_params, prefix_params;
    settle_str limit_field; /* Empty for the server's own. */
    /* Without data, each piece of thinking goes back in the field that it came in. */
    settle_str reasoning_field;
    struct asking asking; /* Only a turn's copy of a target has any. */
    bool has_structured_output;
    bool has_server_tools; /* Its parameters may let the server run a call by itself. */
};

/* Whether an answer from `origin` may go back as it came. What is not known is taken to agree. */
static inline bool
target_is_origin(const struct target *target, const struct origin *origin)
{
    const struct origin *own = &target->origin;

    return own->dialect == origin->dialect &&
           (origin->model.size == 0 || str_equal(own->model, origin->model)) &&
           (origin->server.size == 0 || own->server.size == 0 ||
            str_equal(own->server, origin->server));
}

#endif
