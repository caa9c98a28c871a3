/* Where a request goes, apart from the dialect that it is written in. A new server is a row. */
#ifndef ENDPOINT_ENDPOINT_H
#define ENDPOINT_ENDPOINT_H

#include "endpoint/cloud.h"
#include "endpoint/route.h"
#include "endpoint/traits.h"

struct endpoint {
    const char
        *domain; /* Its subdomains count too. It is NULL at a cloud, which knows its hosts. */
    unsigned traits;
    const char *responses_path; /* A base URL that ends so is for openai-responses. May be NULL. */
    /* The rest is set only for a provider's or a cloud's own API, which other servers copy. */
    settle_dialect dialect;
    const struct route *route;
    const char *base_url; /* It is NULL at a cloud. */
    /* In each list the first that is set counts. It ends at NULL. */
    const char *url_variables[3], *key_variables[3];
    const struct cloud *cloud;
    const char *region_variables[3], *project_variables[3];
};

/*
 * A dialect's API at a cloud, or with no cloud at the dialect's own provider. NULL if it has none.
 */
const struct endpoint *endpoint_of(const struct cloud *cloud, settle_dialect dialect);

/* For a server at `host` that is or copies `api`. Gateways pass on what a model's name asks for. */
unsigned endpoint_traits(const struct endpoint *api, settle_str host, settle_str model);

/* The cloud, or NULL, where the caller names none. The dialect may be AUTO. */
const struct cloud *endpoint_guess_cloud(const struct url *base, settle_dialect dialect,
                                         settle_str model);

/* The dialect where the caller names none. `cloud` and `base` may be NULL, and the guess AUTO. */
settle_dialect endpoint_guess_dialect(const struct cloud *cloud, const struct url *base,
                                      settle_str model);

#endif
