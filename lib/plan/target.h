/* A model on a server, as requests need it. */
#ifndef PLAN_TARGET_H
#define PLAN_TARGET_H

#include "endpoint/traits.h"
#include "plan/writer.h"

struct target {
    const struct dialect_writer *writer;
    struct origin origin;
    unsigned traits;
    int64_t max_tokens;        /* or 0 */
    settle_str params;         /* a JSON object, or empty */
    settle_str summary_params; /* the same, for a request for a summary */
    settle_str limit_field;    /* empty for the server's own */
    settle_str
        reasoning_field; /* without data, each piece goes back in the field that it came in */
    bool has_structured_output;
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
