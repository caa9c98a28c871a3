#include "config/access.h"

#include "base/utf8.h"
#include "config/header.h"
#include "config/reject.h"
#include "config/secrets.h"
#include "json/write.h"

static const char *
signing_service(const struct access *access)
{
    const struct cloud *cloud = access->location->api->cloud;

    return cloud ? cloud->signing_service : NULL;
}

static settle_status
take_key(struct access *access, const char *key, struct arena *arena, struct buf *error)
{
    /* A key that was read from a file may end in a line break. */
    access->key = arena_copy(arena, str_trim(str_of(key)));
    if (!is_header_safe(access->key))
        return REJECT(error, "the key has a line break or another control character in it");
    secrets_add(&access->secrets, access->key);
    return SETTLE_OK;
}

static settle_status
take_credentials(struct aws_credentials *out, const settle_aws_credentials *given,
                 struct buf *secrets, struct arena *arena, struct buf *error)
{
    const char *flaw = aws_credentials_copy(out, given, arena);

    if (flaw)
        return REJECT(error, "%s", flaw);
    secrets_add(secrets, out->key_id);
    secrets_add(secrets, out->secret);
    secrets_add(secrets, out->token);
    return SETTLE_OK;
}

/* Whatever the caller gives keeps the environment's keys and credentials out. */
static settle_status
take_proof(struct access *access, const settle_model *given, struct key_source source,
           struct arena *arena, struct buf *error)
{
    const struct location *location = access->location;
    const settle_aws_credentials *credentials = given->aws_credentials;
    const char *key = given->key;
    bool is_trusted = environment_trusts(source.environment, location->api, &location->base, arena);
    settle_aws_credentials inherited;
    settle_status status;

    if (!key && !credentials)
        key = environment_key(source.environment, location->api, &location->base,
                              source.first ? &source.first->base : NULL, arena);
    if (!key && !credentials && is_trusted && signing_service(access)) {
        inherited = environment_aws_credentials(source.environment);
        credentials = inherited.access_key_id && inherited.secret_access_key ? &inherited : NULL;
    }
    /* A cloud's variable names one of its private endpoints, or something that stands for one. */
    access->needs_key =
        (endpoint_traits(location->api, location->base.host, STR("")) & SERVER_NEEDS_KEY) ||
        (is_trusted && location->api->cloud);
    status = take_key(access, key, arena, error);
    if (status == SETTLE_OK && credentials)
        status =
            take_credentials(&access->credentials, credentials, &access->secrets, arena, error);
    return status;
}

/* A cloud's own header is taken as the key, so that a decide hook can renew it. */
static bool
carries_key(const struct access *access, const char *line)
{
    if (headers_share_name(line, access->key_header.data))
        return true;
    return access->key.size == 0 &&
           (headers_share_name(line, "authorization") || headers_share_name(line, "api-key"));
}

static void
take_betas(struct access *access, settle_str list, struct arena *arena)
{
    while (list.size > 0) {
        settle_str beta = str_trim(url_take_item(&list, ","));

        if (beta.size > 0)
            JSON_WRITE(&access->betas, "%s", utf8_copy_mended(arena, beta));
    }
}

/* An error quotes no part of a header, since any may be a key. */
static settle_status
take_header(struct access *access, const char *given, size_t number, struct arena *arena,
            struct buf *error)
{
    const char *line = arena_copy(arena, str_of(given)).data, *flaw = header_find_flaw(line);
    settle_str credential = header_credential(line);

    if (arena->failed)
        return SETTLE_ERR_NOMEM;
    if (flaw)
        return REJECT(error, "header %zu %s", number, flaw);
    secrets_find_in_header(&access->secrets, line);
    if (carries_key(access, line)) {
        access->key_header = arena_copy(arena, str_between(line, credential.data));
        access->key = arena_copy(arena, credential);
    } else if (access->location->api->route->betas_pattern &&
               headers_share_name(line, "anthropic-beta")) {
        take_betas(access, header_value(line), arena);
    } else {
        headers_add_line(&access->headers, line);
    }
    return SETTLE_OK;
}

static settle_status
take_headers(struct access *access, const char *const *given, struct arena *arena,
             struct buf *error)
{
    const struct route *route = access->location->api->route;
    const char *const usual[] = {"content-type: application/json", route->accept_header,
                                 "user-agent: settle/" SETTLE_VERSION, route->version_header};
    settle_status status = SETTLE_OK;

    for (size_t i = 0; given && given[i] && status == SETTLE_OK; i++)
        status = take_header(access, given[i], i + 1, arena, error);
    for (size_t i = 0; i < COUNT_OF(usual); i++)
        if (usual[i] && !headers_have(&access->headers, usual[i]))
            headers_add_line(&access->headers, usual[i]);
    return status;
}

settle_status
access_init(struct access *access, const settle_model *given, const struct location *location,
            struct key_source source, struct arena *arena, struct buf *error)
{
    settle_status status;

    access->location = location;
    access->model = arena_copy(arena, str_of(given->name)).data;
    access->environment = source.environment;
    access->key_header = str_of(location->api->route->key_header);
    secrets_find_in_query(&access->secrets, location->base.query, arena);
    status = take_proof(access, given, source, arena, error);
    if (status == SETTLE_OK)
        status = take_headers(access, given->headers, arena, error);
    access->may_have_key = access->secrets.size > 0;
    secrets_find_in_proxies(&access->secrets, source.environment, arena);
    return arena->failed || access->headers.failed || access->secrets.failed || access->betas.failed
               ? SETTLE_ERR_NOMEM
               : status;
}

void
access_fini(struct access *access)
{
    buf_fini(&access->headers);
    buf_fini(&access->secrets);
    buf_fini(&access->betas);
}

settle_str
access_params(const struct access *access, struct arena *arena)
{
    struct buf params = {0};

    if (access->betas.size == 0)
        return STR("");
    JSON_WRITE(&params, access->location->api->route->betas_pattern, buf_str(&access->betas));
    return arena_adopt(arena, &params);
}

static settle_status
check_location(const struct access *access, bool is_signed, struct buf *error)
{
    const struct endpoint *api = access->location->api;
    enum gap gap = location_find_gap(access->location, is_signed);

    if (gap == GAP_NONE)
        return SETTLE_OK;
    buf_printf(error, "there is no %s for %s at %s", gap == GAP_REGION ? "region" : "project",
               access->model, api->cloud->title);
    if (access->environment.is_used)
        buf_printf(error, ": give one, or set %s",
                   (gap == GAP_REGION ? api->region_variables : api->project_variables)[0]);
    return SETTLE_ERR_USAGE;
}

static settle_status
check_key(const struct access *access, struct buf *error)
{
    const struct location *location = access->location;

    if (!access->needs_key || access->may_have_key)
        return SETTLE_OK;
    buf_printf(error, "there %s for %s at %s",
               signing_service(access) ? "are no credentials" : "is no key", access->model,
               location->base.host.data);
    if (access->environment.is_used)
        buf_printf(error, ": set %s",
                   environment_key_name(access->environment, location->api, &location->base));
    return SETTLE_ERR_USAGE;
}

settle_status
access_check(const struct access *access, bool has_hook, struct buf *error)
{
    bool is_signed = !has_hook && access->key.size == 0 && access->credentials.key_id.size > 0;
    settle_status status = check_location(access, is_signed, error);

    return status != SETTLE_OK || has_hook ? status : check_key(access, error);
}

void
access_open(const struct access *access, settle_str fresh_key, struct pass *pass,
            struct arena *arena)
{
    settle_str key = fresh_key.size > 0 ? fresh_key : access->key;

    buf_add(&pass->headers, buf_str(&access->headers));
    buf_add(&pass->secrets, buf_str(&access->secrets));
    secrets_add(&pass->secrets, fresh_key);
    if (key.size > 0)
        headers_add_line(&pass->headers,
                         arena_printf(arena, "%s%s", access->key_header.data, key.data).data);
}

static settle_status
add_hook_headers(const char *const *lines, struct pass *pass, struct arena *arena,
                 struct buf *error)
{
    for (size_t i = 0; lines && lines[i]; i++) {
        const char *flaw = header_find_flaw(lines[i]);

        if (flaw)
            return REJECT(error, "the request hook's header %zu %s", i + 1, flaw);
        headers_remove(&pass->headers, lines[i]);
    }
    for (; lines && *lines; lines++) {
        const char *line = arena_copy(arena, str_of(*lines)).data;

        headers_add_line(&pass->headers, line);
        secrets_find_in_header(&pass->secrets, line);
    }
    return SETTLE_OK;
}

settle_status
access_complete(const struct access *access, const settle_hook_answer *answer,
                const settle_request *request, int64_t unix_ms, struct pass *pass,
                struct arena *arena, struct buf *error)
{
    struct sigv4_terms terms = {.credentials = access->credentials,
                                .region = access->location->region.data,
                                .service = signing_service(access),
                                .unix_ms = unix_ms,
                                .method = "POST",
                                .authority = str_of(request->authority),
                                .target = str_of(request->target),
                                .body = request->body};
    settle_status status = SETTLE_OK;

    if (terms.service && answer->aws_credentials) {
        status = take_credentials(&terms.credentials, answer->aws_credentials, &pass->secrets,
                                  arena, error);
        headers_remove(&pass->headers, "authorization");
    }
    if (status == SETTLE_OK)
        status = add_hook_headers(answer->headers, pass, arena, error);
    if (status != SETTLE_OK || arena->failed || pass->secrets.failed)
        return status;
    /* A hook that was to bring a cloud's credentials has brought nothing like them. */
    if (access->location->api->cloud && pass->secrets.size == access->secrets.size)
        status = check_key(access, error);
    if (status != SETTLE_OK || terms.credentials.key_id.size == 0 ||
        headers_have(&pass->headers, "authorization"))
        return status;
    status = check_location(access, true, error);
    if (status == SETTLE_OK)
        secrets_add(&pass->secrets, sigv4_sign(&pass->headers, &terms, arena));
    return status;
}
