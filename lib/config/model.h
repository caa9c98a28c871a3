/* A caller's model, checked and made ready for requests. */
#ifndef CONFIG_MODEL_H
#define CONFIG_MODEL_H

#include "config/access.h"
#include "plan/target.h"

struct model;

/* The caller frees `*out` even after a failure, of which `error` then has the cause. */
settle_status model_new(struct model **out, const settle_model *given, struct key_source source,
                        struct buf *error);
void model_free(struct model *model);

const struct target *model_target(const struct model *model);
const struct location *model_location(const struct model *model);
const struct access *model_access(const struct model *model);

#endif
