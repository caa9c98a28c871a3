#include "config/environment.h"

#include "dialect/dialect.h"

#include <stdlib.h>

static const char *
look_up(const char *const *lines, const char *name)
{
    for (; *lines; lines++)
        if (str_starts(str_of(*lines), name) && (*lines)[strlen(name)] == '=')
            return *lines + strlen(name) + 1;
    return NULL;
}

static const char *
variable(struct environment environment, const char *name)
{
    const char *value = NULL;

    if (environment.is_used && name)
        value = environment.lines ? look_up(environment.lines, name) : getenv(name);
    return str_trim(str_of(value)).size > 0 ? value : NULL;
}

const char *
environment_name(struct environment environment, const char *const *names)
{
    while (*names && names[1] && !variable(environment, *names))
        names++;
    return *names;
}

const char *
environment_get(struct environment environment, const char *const *names)
{
    return variable(environment, environment_name(environment, names));
}

static bool
is_same_server(const struct url *base, const char *url, struct arena *scratch)
{
    struct url parsed;

    return url && !url_parse(str_of(url), scratch, &parsed) &&
           str_equal(parsed.server, base->server);
}

bool
environment_trusts(struct environment environment, const struct endpoint *api,
                   const struct url *base, struct arena *scratch)
{
    bool is_own = is_same_server(base, api->base_url, scratch) ||
                  (base->is_tls && cloud_owns(api->cloud, base->host));

    for (const char *const *name = api->url_variables; *name && !is_own; name++)
        is_own = is_same_server(base, variable(environment, *name), scratch);
    return is_own;
}

static const char *
own_key(struct environment environment, const struct endpoint *api, const struct url *base,
        struct arena *scratch)
{
    return environment_trusts(environment, api, base, scratch)
               ? environment_get(environment, api->key_variables)
               : NULL;
}

const char *
environment_key(struct environment environment, const struct endpoint *api, const struct url *base,
                const struct url *first, struct arena *scratch)
{
    const char *key = NULL;

    if (!first || str_equal(first->server, base->server))
        key = variable(environment, "SETTLE_API_KEY");
    if (!key)
        key = own_key(environment, api, base, scratch);
    /* A provider may speak another's dialect, as Gemini does. A cloud takes only its own keys. */
    FOR_EACH_DIALECT (dialect)
        if (!key && !api->cloud)
            key = own_key(environment, endpoint_of(NULL, dialect->id), base, scratch);
    return key;
}

const char *
environment_key_name(struct environment environment, const struct endpoint *api,
                     const struct url *base)
{
    if (api->cloud && api->cloud->signing_service)
        return "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_BEARER_TOKEN_BEDROCK";
    FOR_EACH_DIALECT (dialect) {
        const struct endpoint *provider = endpoint_of(NULL, dialect->id);

        if (str_has(str_of(provider->base_url), base->host.data))
            return environment_name(environment, provider->key_variables);
    }
    return "SETTLE_API_KEY";
}

settle_aws_credentials
environment_aws_credentials(struct environment environment)
{
    return (settle_aws_credentials){variable(environment, "AWS_ACCESS_KEY_ID"),
                                    variable(environment, "AWS_SECRET_ACCESS_KEY"),
                                    variable(environment, "AWS_SESSION_TOKEN")};
}
