#include "config/model.h"

#include "base/utf8.h"
#include "config/header.h"
#include "config/params.h"
#include "config/reject.h"
#include "dialect/dialect.h"

#include <stdlib.h>

enum { ANTHROPIC_DEFAULT_LIMIT = 64000 };

struct model {
    struct target target;
    struct location location;
    struct access access;
    struct arena arena;
};

static settle_status
check_members(const settle_model *given, struct buf *error)
{
    if (str_of(given->name).size == 0 || !utf8_is_valid(str_of(given->name)) ||
        !is_header_safe(str_of(given->name)))
        return REJECT(error, "a model needs a name, in UTF-8 and without control characters");
    if (given->max_tokens < 0 || given->max_tokens > INT32_MAX)
        return REJECT(error, "the token limit is out of range");
    if (given->context_window < 0 || given->context_window > INT32_MAX)
        return REJECT(error, "the context window is out of range");
    if (!str_is_made_of(str_of(given->limit_field), "_") ||
        !str_is_made_of(str_of(given->reasoning_field), "_"))
        return REJECT(error, "the name of a field may have only letters, digits and _");
    return SETTLE_OK;
}

static int64_t
default_limit(const struct target *target)
{
    int64_t limit = target->writer->default_max_tokens;

    if (target->writer->limits_only_claude && target->family.lineage != LINEAGE_CLAUDE)
        return 0;
    if (limit > 0 && (target->traits & SERVER_IS_ANTHROPIC))
        limit = ANTHROPIC_DEFAULT_LIMIT;
    return target->family.most_output > 0 ? MIN(limit, target->family.most_output) : limit;
}

static void
describe_target(struct model *model, const settle_model *given)
{
    const struct location *location = &model->location;
    struct target *target = &model->target;

    target->origin = (struct origin){.dialect = location->api->dialect,
                                     .server = location->base.server,
                                     .model = arena_copy(&model->arena, str_of(given->name))};
    target->writer = dialect_of(target->origin.dialect)->writer;
    target->body_version = str_of(location->api->route->body_version);
    target->traits = endpoint_traits(location->api, location->base.host, target->origin.model);
    target->family = family_of(target->origin.model);
    /* An ARN need not name its model. */
    if ((target->traits & SERVER_ONLY_CLAUDE) && target->family.lineage != LINEAGE_CLAUDE)
        target->family = family_of(STR("claude"));
    target->max_tokens = given->max_tokens > 0 ? given->max_tokens : default_limit(target);
    target->context_window = given->context_window;
    target->limit_field = arena_copy(&model->arena, str_of(given->limit_field));
    if (given->reasoning_field)
        target->reasoning_field = arena_copy(&model->arena, str_of(given->reasoning_field));
}

static settle_status
init(struct model *model, const settle_model *given, struct key_source source, struct buf *error)
{
    struct arena *arena = &model->arena;
    settle_status status = check_members(given, error);
    settle_str header_params;

    if (status == SETTLE_OK)
        status = location_find(&model->location, given, source.environment, arena, error);
    if (status == SETTLE_OK)
        status = access_init(&model->access, given, &model->location, source, arena, error);
    if (status != SETTLE_OK)
        return status;
    describe_target(model, given);
    header_params = access_params(&model->access, arena);
    if (header_params.size > 0)
        status = params_add(&model->target, header_params, arena, error);
    if (status == SETTLE_OK && given->params)
        status = params_add(&model->target, str_of(given->params), arena, error);
    return arena->failed ? SETTLE_ERR_NOMEM : status;
}

settle_status
model_new(struct model **out, const settle_model *given, struct key_source source,
          struct buf *error)
{
    settle_model whole = {0};

    *out = NULL;
    /* A program may have been compiled before the struct grew. */
    if (given->size != sizeof whole && given->size != offsetof(settle_model, context_window))
        return REJECT(error, "the settle_model has an unknown size");
    memcpy(&whole, given, given->size);
    *out = calloc(1, sizeof **out);
    return *out ? init(*out, &whole, source, error) : SETTLE_ERR_NOMEM;
}

void
model_free(struct model *model)
{
    if (!model)
        return;
    access_fini(&model->access);
    arena_fini(&model->arena);
    free(model);
}

const struct target *
model_target(const struct model *model)
{
    return &model->target;
}

const struct location *
model_location(const struct model *model)
{
    return &model->location;
}

const struct access *
model_access(const struct model *model)
{
    return &model->access;
}
