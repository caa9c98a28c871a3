/* A caller's model, checked and made ready for requests. */
#ifndef CONFIG_MODEL_H
#define CONFIG_MODEL_H

#include "config/header.h"
#include "plan/target.h"

#include <settle/turn.h>

struct model;

/* Where a missing URL or key may come from. */
struct key_source {
    bool uses_environment;
    const struct model *first; /* NULL if this is the first model. */
};

/* The caller frees `*out` even after a failure, of which `error` then has the cause. */
settle_status model_new(struct model **out, const settle_model *given, struct key_source source,
                        struct buf *error);
void model_free(struct model *model);

const struct target *model_target(const struct model *model);

/* Whether the caller or the environment chose its server. */
bool model_has_own_url(const struct model *model);

/* If it is hosted and has nothing that could be a key, words in `arena` that say so; else NULL. */
const char *model_find_problem(const struct model *model, bool uses_environment,
                               struct arena *arena);

/*
 * Fills in a request's URL and headers, and lists the secrets that they hold. `fresh_key`, unless
 * it is empty, replaces the model's own. Both results need `arena`, whose failure is theirs.
 */
void model_address(const struct model *model, settle_str fresh_key, struct arena *arena,
                   settle_request *request, struct buf *secrets);

#endif
