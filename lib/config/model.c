#include "config/model.h"

#include "base/utf8.h"
#include "config/environment.h"
#include "config/params.h"
#include "config/secrets.h"
#include "dialect/dialect.h"

#include <stdlib.h>

#define REJECT(error, ...) (buf_printf(error, __VA_ARGS__), SETTLE_ERR_USAGE)

enum { ANTHROPIC_DEFAULT_LIMIT = 64000 };

struct model {
    struct target target;
    const struct endpoint *provider; /* The API of its dialect, which its server is or copies. */
    struct url base;
    bool has_own_url;
    settle_str url;        /* Where requests are posted. */
    settle_str key;        /* Empty if it has none. */
    settle_str key_header; /* The line that carries it, up to the key. */
    struct buf headers;    /* Of `const char *`: all but the key's. */
    struct buf secrets;    /* Of settle_str: the key, and what else looks like one. */
    bool may_have_key;     /* Its requests carry something that looks like one. */
    struct arena arena;
};

static settle_status
parse_base(struct model *model, const char *url, const char *what, struct buf *error)
{
    const char *problem = url_parse(str_of(url), &model->arena, &model->base);

    if (model->arena.failed)
        return SETTLE_ERR_NOMEM;
    return problem ? REJECT(error, "%s %s", what, problem) : SETTLE_OK;
}

static settle_status
locate(struct model *model, const settle_model *given, bool uses_environment, struct buf *error)
{
    struct target *target = &model->target;
    settle_status status = given->url ? parse_base(model, given->url, "the URL", error) : SETTLE_OK;
    const char *inherited;

    if (status != SETTLE_OK)
        return status;
    model->has_own_url = given->url != NULL;
    target->origin.dialect =
        given->dialect != SETTLE_DIALECT_AUTO
            ? given->dialect
            : endpoint_guess_dialect(given->url ? &model->base : NULL, target->origin.model);
    model->provider = endpoint_of_provider(target->origin.dialect);
    if (!model->provider)
        return REJECT(error, "the dialect of the model %s is not known: name one, or a URL",
                      given->name);
    if (given->url)
        return SETTLE_OK;
    inherited = uses_environment ? environment_url(model->provider) : NULL;
    model->has_own_url = inherited != NULL;
    return parse_base(model, inherited ? inherited : model->provider->base_url,
                      environment_url_name(model->provider), error);
}

static bool
has_header(const struct model *model, const char *line)
{
    for (size_t i = 0; i < BUF_COUNT(&model->headers, const char *); i++)
        if (headers_share_name(BUF_ITEMS(&model->headers, const char *)[i], line))
            return true;
    return false;
}

/* A cloud's own header is taken as the key, so that a decide hook can renew it. */
static bool
carries_key(const struct model *model, const char *line)
{
    if (headers_share_name(line, model->key_header.data))
        return true;
    return model->key.size == 0 &&
           (headers_share_name(line, "authorization") || headers_share_name(line, "api-key"));
}

static void
add_header(struct model *model, const char *line)
{
    BUF_APPEND(&model->headers, const char *, line);
}

/* An error quotes no part of a header, since any may be a key. */
static settle_status
take_header(struct model *model, const char *given, size_t number, struct buf *error)
{
    const char *line = arena_copy(&model->arena, str_of(given)).data,
               *flaw = header_find_flaw(line);
    settle_str credential = header_credential(line);

    if (model->arena.failed)
        return SETTLE_ERR_NOMEM;
    if (flaw)
        return REJECT(error, "header %zu %s", number, flaw);
    secrets_find_in_header(&model->secrets, line);
    if (carries_key(model, line)) {
        model->key_header = arena_copy(&model->arena, str_between(line, credential.data));
        model->key = arena_copy(&model->arena, credential);
    } else {
        add_header(model, line);
    }
    return SETTLE_OK;
}

static settle_status
take_headers(struct model *model, const char *const *given, struct buf *error)
{
    const struct route *route = model->provider->route;
    const char *const usual[] = {"content-type: application/json", route->accept_header,
                                 "user-agent: settle/" SETTLE_VERSION, route->version_header};
    settle_status status = SETTLE_OK;

    for (size_t i = 0; given && given[i] && status == SETTLE_OK; i++)
        status = take_header(model, given[i], i + 1, error);

    for (size_t i = 0; i < COUNT_OF(usual); i++)
        if (usual[i] && !has_header(model, usual[i]))
            add_header(model, usual[i]);
    return status;
}

static settle_status
take_key(struct model *model, const char *key, struct buf *error)
{
    /* A key that was read from a file may end in a line break. */
    model->key = arena_copy(&model->arena, str_trim(str_of(key)));
    if (!is_header_safe(model->key))
        return REJECT(error, "the key has a line break or another control character in it");
    secrets_add(&model->secrets, model->key);
    return SETTLE_OK;
}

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

    if (limit > 0 && (target->traits & SERVER_IS_ANTHROPIC))
        limit = ANTHROPIC_DEFAULT_LIMIT;
    return target->family.most_output > 0 ? MIN(limit, target->family.most_output) : limit;
}

static settle_status
init(struct model *model, const settle_model *given, struct key_source source, struct buf *error)
{
    struct target *target = &model->target;
    settle_status status = check_members(given, error);
    struct buf url = {0};

    if (status != SETTLE_OK)
        return status;
    target->origin.model = arena_copy(&model->arena, str_of(given->name));
    status = model->arena.failed ? SETTLE_ERR_NOMEM
                                 : locate(model, given, source.uses_environment, error);
    if (status != SETTLE_OK)
        return status;
    target->writer = dialect_of(target->origin.dialect)->writer;
    target->origin.server = model->base.server;
    target->traits = endpoint_traits(model->base.host, target->origin.model);
    target->family = family_of(target->origin.model);
    target->max_tokens = given->max_tokens > 0 ? given->max_tokens : default_limit(target);
    target->context_window = given->context_window;
    target->limit_field = arena_copy(&model->arena, str_of(given->limit_field));
    if (given->reasoning_field)
        target->reasoning_field = arena_copy(&model->arena, str_of(given->reasoning_field));
    endpoint_write_url(&url, model->provider->route, &model->base, target->origin.model);
    model->url = arena_adopt(&model->arena, &url);
    secrets_find_in_query(&model->secrets, model->base.query, &model->arena);
    model->key_header = str_of(model->provider->route->key_header);
    status =
        take_key(model,
                 given->key || !source.uses_environment
                     ? given->key
                     : environment_key(model->provider, &model->base,
                                       source.first ? &source.first->base : NULL, &model->arena),
                 error);
    if (status == SETTLE_OK)
        status = take_headers(model, given->headers, error);
    model->may_have_key = model->secrets.size > 0;
    secrets_find_in_proxies(&model->secrets, &model->arena);
    if (status == SETTLE_OK && given->params)
        status = params_add(target, str_of(given->params), &model->arena, error);
    return model->arena.failed || model->headers.failed || model->secrets.failed ? SETTLE_ERR_NOMEM
                                                                                 : status;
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
    buf_fini(&model->headers);
    buf_fini(&model->secrets);
    arena_fini(&model->arena);
    free(model);
}

const struct target *
model_target(const struct model *model)
{
    return &model->target;
}

bool
model_has_own_url(const struct model *model)
{
    return model->has_own_url;
}

const char *
model_find_problem(const struct model *model, bool uses_environment, struct arena *arena)
{
    if (!(model->target.traits & SERVER_NEEDS_KEY) || model->may_have_key)
        return NULL;
    return arena_printf(arena, "there is no key for %s at %s%s%s", model->target.origin.model.data,
                        model->base.host.data, uses_environment ? ": set " : "",
                        uses_environment ? environment_key_name(&model->base) : "")
        .data;
}

/* A copy of a list, with zeroed room for `extra` bytes after it. */
static void *
extend(struct arena *arena, const struct buf *list, size_t extra)
{
    char *copy = arena_alloc(arena, list->size + extra);

    if (copy) {
        memcpy(copy, buf_str(list).data, list->size);
        memset(copy + list->size, 0, extra);
    }
    return copy;
}

void
model_address(const struct model *model, settle_str fresh_key, struct arena *arena,
              settle_request *request, struct buf *secrets)
{
    settle_str key = fresh_key.size > 0 ? fresh_key : model->key;
    const char **headers = extend(arena, &model->headers, 2 * sizeof *headers);

    buf_add(secrets, buf_str(&model->secrets));
    secrets_add(secrets, key);
    if (headers && key.size > 0)
        headers[BUF_COUNT(&model->headers, const char *)] =
            arena_printf(arena, "%s%s", model->key_header.data, key.data).data;
    *request = (settle_request){
        .url = model->url.data,
        .is_tls = model->base.is_tls,
        .host = model->base.host.data,
        .port = model->base.port.data,
        .target = model->url.data + model->base.root.size,
        .headers = headers,
        .authority = model->base.authority.data,
    };
}
