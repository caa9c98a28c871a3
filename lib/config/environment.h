/* What the environment supplies, and which of its keys may go to which server. */
#ifndef CONFIG_ENVIRONMENT_H
#define CONFIG_ENVIRONMENT_H

#include "endpoint/endpoint.h"

/* The base URL that the environment has for a provider, or NULL. */
const char *environment_url(const struct endpoint *provider);

/* The variable that has it, for an error's words. */
const char *environment_url_name(const struct endpoint *provider);

/*
 * The key for the server at `base`, which speaks this provider's dialect; or NULL. `first` is the
 * base of the config's first model, or NULL for that model itself. `scratch` has any failure.
 */
const char *environment_key(const struct endpoint *provider, const struct url *base,
                            const struct url *first, struct arena *scratch);

/* The variable that could hold that key, for an error's words. */
const char *environment_key_name(const struct url *base);

#endif
