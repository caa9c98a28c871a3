/* Which key may go to which server. */
#include "config/model.h"

#include "dialect/dialect.h"

#include <stdlib.h>

static const char *
variable(const char *name)
{
    const char *value = getenv(name);

    return str_trim(str_of(value)).size > 0 ? value : NULL;
}

static bool
is_server_of(struct model *model, const char *url)
{
    struct url parsed;

    return url && !url_parse(str_of(url), &model->arena, &parsed) &&
           str_equal(parsed.server, model->base.server);
}

static const char *
provider_key(struct model *model, const struct endpoint *provider)
{
    if (is_server_of(model, provider->base_url) ||
        is_server_of(model, variable(provider->url_variable)))
        return variable(provider->key_variable);
    return NULL;
}

const char *
environment_key(struct model *model, const struct model *first)
{
    const char *key = NULL;

    if (!first || str_equal(first->base.server, model->base.server))
        key = variable("SETTLE_API_KEY");
    if (!key)
        key = provider_key(model, model->provider);
    /* A provider may speak another's dialect too, as Gemini does. */
    FOR_EACH_DIALECT (dialect)
        if (!key)
            key = provider_key(model, endpoint_of_provider(dialect->id));
    return key;
}

const char *
environment_key_name(const struct model *model)
{
    FOR_EACH_DIALECT (dialect)
        if (str_has(str_of(endpoint_of_provider(dialect->id)->base_url), model->base.host.data))
            return endpoint_of_provider(dialect->id)->key_variable;
    return "SETTLE_API_KEY";
}

const char *
environment_url(const struct endpoint *provider)
{ return variable(provider->url_variable);
}
