#include "endpoint/endpoint.h"

#include "endpoint/family.h"

enum {
    OPENAI = SERVER_COMPLETION_LIMIT | SERVER_TAKES_FREE_FORM | SERVER_IS_OPENAI,
    CLAUDE_AT_CLOUD = SERVER_CHECKS_THINKING | SERVER_NEEDS_BYTES | SERVER_ONLY_CLAUDE,
    MISTRAL = SERVER_NO_STREAM_OPTIONS | SERVER_NINE_CHARACTER_IDS | SERVER_NO_PROMPT_AFTER_RESULTS
};

#define AT_BEDROCK                                                          \
    .url_variables = {"AWS_ENDPOINT_URL_BEDROCK_RUNTIME"},                  \
    .key_variables = {"AWS_BEARER_TOKEN_BEDROCK"}, .cloud = &bedrock_cloud, \
    .region_variables = {"AWS_REGION", "AWS_DEFAULT_REGION"}

/* Every hosted server that settle knows. Each needs a key. The first row for a host decides. */
static const struct endpoint endpoints[] = {
    /* clang-format off */
    {"api.anthropic.com", SERVER_CHECKS_THINKING | SERVER_IS_ANTHROPIC, NULL,
     SETTLE_DIALECT_ANTHROPIC, &messages_route, "https://api.anthropic.com",
     {"ANTHROPIC_BASE_URL"}, .key_variables = {"ANTHROPIC_API_KEY"}},
    {"api.openai.com", OPENAI, "",
     SETTLE_DIALECT_OPENAI_RESPONSES, &responses_route, "https://api.openai.com/v1",
     {"OPENAI_BASE_URL"}, .key_variables = {"OPENAI_API_KEY"}},
    {"api.openai.com", OPENAI, "",
     SETTLE_DIALECT_OPENAI_CHAT, &chat_route, "https://api.openai.com/v1",
     {"OPENAI_BASE_URL"}, .key_variables = {"OPENAI_API_KEY"}},
    {"googleapis.com", SERVER_SIGNS_CALLS, NULL,
     SETTLE_DIALECT_GEMINI, &gemini_route, "https://generativelanguage.googleapis.com",
     {"GOOGLE_GEMINI_BASE_URL", "GEMINI_BASE_URL"}, .key_variables = {"GOOGLE_API_KEY", "GEMINI_API_KEY"}},

    {.traits = SERVER_VETS_MARKS_FIRST,
     .dialect = SETTLE_DIALECT_BEDROCK, .route = &converse_route, AT_BEDROCK},
    {.traits = CLAUDE_AT_CLOUD | SERVER_STREAMS_UNASKED | SERVER_VETS_MARKS_FIRST,
     .dialect = SETTLE_DIALECT_ANTHROPIC, .route = &invoke_route, AT_BEDROCK},
    {.traits = CLAUDE_AT_CLOUD,
     .dialect = SETTLE_DIALECT_ANTHROPIC, .route = &vertex_claude_route,
     .url_variables = {"ANTHROPIC_VERTEX_BASE_URL"}, .cloud = &vertex_cloud,
     .region_variables = {"CLOUD_ML_REGION", "GOOGLE_CLOUD_LOCATION"},
     .project_variables = {"ANTHROPIC_VERTEX_PROJECT_ID", "GOOGLE_CLOUD_PROJECT"}},
    {.traits = SERVER_SIGNS_CALLS,
     .dialect = SETTLE_DIALECT_GEMINI, .route = &vertex_gemini_route,
     .url_variables = {"GOOGLE_VERTEX_BASE_URL"}, .cloud = &vertex_cloud,
     .region_variables = {"GOOGLE_CLOUD_LOCATION"}, .project_variables = {"GOOGLE_CLOUD_PROJECT"}},
    /* clang-format on */
    {"openai.azure.com", SERVER_COMPLETION_LIMIT, .responses_path = "/openai/v1"},
    {"services.ai.azure.com", SERVER_COMPLETION_LIMIT, .responses_path = "/openai/v1"},
    {"cognitiveservices.azure.com", SERVER_COMPLETION_LIMIT, .responses_path = "/openai/v1"},
    {"api.x.ai", .traits = SERVER_COMPLETION_LIMIT},
    {"api.deepseek.com", .traits = SERVER_NEEDS_REASONING},
    {"api.moonshot.ai", .traits = SERVER_NEEDS_REASONING},
    {"api.moonshot.cn", .traits = SERVER_NEEDS_REASONING},
    {"api.kimi.com", .traits = SERVER_NEEDS_REASONING},
    {"mistral.ai", .traits = MISTRAL},
    {"aliyuncs.com", .traits = SERVER_QUOTA_IS_RATE},
    {"openrouter.ai", .traits = SERVER_NESTS_EFFORT},
    {.domain = "api.groq.com"},
    {.domain = "api.together.xyz"},
    {.domain = "api.cerebras.ai"},
    {.domain = "api.perplexity.ai"},
    {.domain = "api.z.ai"},
    {.domain = "api.minimax.io"},
    {.domain = "api.aws"},
};

/* A dialect's first row is its own provider's. */
const struct endpoint *
endpoint_of(const struct cloud *cloud, settle_dialect dialect)
{
    for (size_t i = 0; dialect != SETTLE_DIALECT_AUTO && i < COUNT_OF(endpoints); i++)
        if (endpoints[i].dialect == dialect && (!cloud || endpoints[i].cloud == cloud))
            return &endpoints[i];
    return NULL;
}

static bool
is_within(settle_str host, const char *domain)
{
    return str_ends(host, domain) &&
           (host.size == strlen(domain) || host.data[host.size - strlen(domain) - 1] == '.');
}

static const struct endpoint *
find_endpoint(settle_str host)
{
    for (size_t i = 0; i < COUNT_OF(endpoints); i++)
        if (endpoints[i].domain && is_within(host, endpoints[i].domain))
            return &endpoints[i];
    return NULL;
}

static unsigned
server_traits(const struct endpoint *api, settle_str host)
{
    const struct endpoint *endpoint = find_endpoint(host);

    /* A gateway to a cloud passes requests on as they are, though it may bring the key. */
    if (api->cloud)
        return api->traits | (cloud_owns(api->cloud, host) ? SERVER_NEEDS_KEY : 0);
    return endpoint ? SERVER_NEEDS_KEY | endpoint->traits : 0;
}

unsigned
endpoint_traits(const struct endpoint *api, settle_str host, settle_str model)
{
    return server_traits(api, host) | family_of(model).traits |
           (api->route->model_traits ? api->route->model_traits(model) : 0);
}

/*
 * Both clouds have other APIs under paths of their own. Gemini at Vertex is never guessed, since
 * the same URL may be meant for an API key, which goes in another header than a token.
 */
const struct cloud *
endpoint_guess_cloud(const struct url *base, settle_dialect dialect, settle_str model)
{
    bool is_claude = dialect == SETTLE_DIALECT_ANTHROPIC || family_lineage(model) == LINEAGE_CLAUDE;

    if (dialect != SETTLE_DIALECT_AUTO && dialect != SETTLE_DIALECT_ANTHROPIC)
        return NULL;
    if (cloud_owns(&bedrock_cloud, base->host) && base->path.size == 0)
        return &bedrock_cloud;
    if (str_ends(base->path, "/publishers/anthropic") ||
        (is_claude && cloud_owns(&vertex_cloud, base->host) && !str_has(base->path, "/endpoints/")))
        return &vertex_cloud;
    return NULL;
}

/* A base URL with a path is a compatible server's; without one it is a provider's, or stands in. */
settle_dialect
endpoint_guess_dialect(const struct cloud *cloud, const struct url *base, settle_str model)
{
    settle_dialect by_name = family_dialect(model);
    const struct endpoint *endpoint = base ? find_endpoint(base->host) : NULL;

    if (base && str_ends(base->path, "/anthropic"))
        return SETTLE_DIALECT_ANTHROPIC;
    if (cloud)
        return family_lineage(model) == LINEAGE_CLAUDE ? cloud->claude_dialect
                                                       : cloud->other_dialect;
    if (!base)
        return by_name;
    if (endpoint && endpoint->responses_path && str_ends(base->path, endpoint->responses_path))
        return SETTLE_DIALECT_OPENAI_RESPONSES;
    /* Google serves OpenAI's dialect too, under these paths. */
    if (endpoint && endpoint->dialect == SETTLE_DIALECT_GEMINI &&
        (str_has(base->path, "/openai") || str_has(base->path, "/openapi")))
        return SETTLE_DIALECT_OPENAI_CHAT;
    if (endpoint && endpoint->base_url &&
        (endpoint->dialect == SETTLE_DIALECT_GEMINI || str_is(base->host, endpoint->domain)))
        return endpoint->dialect;
    if (base->path.size == 0 &&
        (by_name == SETTLE_DIALECT_ANTHROPIC || by_name == SETTLE_DIALECT_GEMINI))
        return by_name;
    return SETTLE_DIALECT_OPENAI_CHAT;
}
