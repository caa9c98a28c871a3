/* A caller's model, checked and made ready for requests. */
#ifndef CONFIG_MODEL_H
#define CONFIG_MODEL_H

#include "endpoint/endpoint.h"
#include "plan/target.h"

#include <settle/config.h>

struct model {
    struct target target;
    const struct endpoint *provider; /* The API of its dialect, which its server is or copies. */
    struct url base;
    bool has_own_url;
    settle_str url;        /* of the endpoint */
    settle_str key;        /* or empty */
    settle_str key_header; /* the line that carries it, up to the key */
    struct buf headers;    /* of `const char *`: all but the key's */
    struct buf secrets;    /* of settle_str: the key, and what else looks like one */
    struct arena arena;
};

/* Whence a missing URL or key may come. */
struct key_source {
    bool uses_environment;
    const struct model *first; /* NULL if this is the first model */
};

/* `model` is zeroed. Finish it even after a failure, of which `error` then has the cause. */
settle_status model_init(struct model *model, const settle_model *given, struct key_source source,
                         struct buf *error);
void model_fini(struct model *model);

/* Whether text can be a header's value, and nothing more. */
bool is_header_safe(settle_str text);

/* Whether the model is hosted, and has nothing that could be a key. */
static inline bool
model_lacks_key(const struct model *model)
{
    return (model->target.traits & SERVER_NEEDS_KEY) && model->secrets.size == 0;
}

/* The base URL that the environment has for a provider, or NULL. */
const char *environment_url(const struct endpoint *provider);

/* The key that the environment has for a model's server, or NULL. */
const char *environment_key(struct model *model, const struct model *first);

/* The variable that could hold it, for an error's words. */
const char *environment_key_name(const struct model *model);

#endif
