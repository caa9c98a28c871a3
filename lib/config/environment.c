#include "config/environment.h"

#include "dialect/dialect.h"

#include <stdlib.h>

static const char *
variable(const char *name)
{
    const char *value = getenv(name);

    return str_trim(str_of(value)).size > 0 ? value : NULL;
}

/* The first of these that is set, or else the last. */
static const char *
choose_name(const char *const *names)
{
    while (names[1] && !variable(*names))
        names++;
    return *names;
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
    bool is_own = is_same_server(base, provider->base_url, scratch);

    for (const char *const *name = provider->url_variables; *name && !is_own; name++)
        is_own = is_same_server(base, variable(*name), scratch);
    return is_own ? variable(choose_name(provider->key_variables)) : NULL;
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
            return choose_name(provider->key_variables);
    }
    return "SETTLE_API_KEY";
}

const char *
environment_url(const struct endpoint *provider)
{
    return variable(environment_url_name(provider));
}

const char *
environment_url_name(const struct endpoint *provider)
{
    return choose_name(provider->url_variables);
}
