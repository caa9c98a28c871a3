/* What the environment supplies, and which of its keys may go to which server. */
#ifndef CONFIG_ENVIRONMENT_H
#define CONFIG_ENVIRONMENT_H

#include "endpoint/endpoint.h"

/* Zeroed, it has no variables at all. */
struct environment {
    bool is_used;
    const char *const *lines; /* "NAME=value", ended by NULL; or NULL for the process's own. */
};

/* The value of the first of these variables that is not blank, or NULL. NULL ends the list. */
const char *environment_get(struct environment environment, const char *const *names);

/* For an error's words: the variable that has that value, or else the last. */
const char *environment_name(struct environment environment, const char *const *names);

/* Whether the server at `base` is an API's own, or the one that its variable names. */
bool environment_trusts(struct environment environment, const struct endpoint *api,
                        const struct url *base, struct arena *scratch);

/*
 * The key for the server at `base`, which is or copies `api`; or NULL. `first` is the base of the
 * config's first model, or NULL for that model itself. `scratch` has any failure.
 */
const char *environment_key(struct environment environment, const struct endpoint *api,
                            const struct url *base, const struct url *first, struct arena *scratch);

/* The variables that could hold that key, for an error's words. */
const char *environment_key_name(struct environment environment, const struct endpoint *api,
                                 const struct url *base);

/* What AWS's variables hold. Each member that they lack is NULL. */
settle_aws_credentials environment_aws_credentials(struct environment environment);

#endif
