#include "config/environment.h"

#include "dialect/dialect.h"

#include <stdlib.h>

static const char *
variable(const char *name)
{
    const char *value = getenv(name);

    return str_trim(str_of(value)).size > 0 ? value : NULL;
}

static bool
is_same_server(const struct url *base, const char *url, struct arena *scratch)
{
    struct url parsed;

    return url && !url_parse(str_of(url), scratch, &parsed) &&
           str_equal(parsed.server, base->server);
}

static const char *
provider_key(const struct endpoint *provider, const struct url *base, struct arena *scratch)
{
    if (is_same_server(base, provider->base_url, scratch) ||
        is_same_server(base, environment_url(provider), scratch))
        return variable(provider->key_variable);
    return NULL;
}

const char *
environment_key(const struct endpoint *provider, const struct url *base, const struct url *first,
                struct arena *scratch)
{
    const char *key = NULL;

    if (!first || str_equal(first->server, base->server))
        key = variable("SETTLE_API_KEY");
    if (!key)
        key = provider_key(provider, base, scratch);
    /* A provider may speak another's dialect too, as Gemini does. */
    FOR_EACH_DIALECT (dialect)
        if (!key)
            key = provider_key(endpoint_of_provider(dialect->id), base, scratch);
    return key;
}

const char *
environment_key_name(const struct url *base)
{
    FOR_EACH_DIALECT (dialect) {
        const struct endpoint *provider = endpoint_of_provider(dialect->id);

        if (str_has(str_of(provider->base_url), base->host.data))
            return provider->key_variable;
    }
    return "SETTLE_API_KEY";
}

const char *
environment_url(const struct endpoint *provider)
{
    return variable(provider->url_variable);
}
