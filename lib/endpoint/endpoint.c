#include "endpoint/endpoint.h"

#include "endpoint/family.h"

#define BEARER "authorization: Bearer "
#define ACCEPT_SSE "accept: text/event-stream, application/json"

enum {
    OPENAI = SERVER_COMPLETION_LIMIT | SERVER_TAKES_FREE_FORM | SERVER_IS_OPENAI,
    MISTRAL = SERVER_NO_STREAM_OPTIONS | SERVER_NINE_CHARACTER_IDS | SERVER_NO_PROMPT_AFTER_RESULTS
};

static void
write_messages_path(struct buf *url, settle_str base_path, settle_str model)
{
    (void)model;
    buf_add_text(url, str_ends(base_path, "/v1") ? "/messages" : "/v1/messages");
}

static void
write_chat_path(struct buf *url, settle_str base_path, settle_str model)
{
    (void)base_path, (void)model;
    buf_add_text(url, "/chat/completions");
}

static void
write_responses_path(struct buf *url, settle_str base_path, settle_str model)
{
    (void)base_path, (void)model;
    buf_add_text(url, "/responses");
}

static void
write_gemini_path(struct buf *url, settle_str base_path, settle_str model)
{
    /* A base for Vertex, or one with a version in it, goes as far as the models. */
    buf_add_text(url, str_has(base_path, "/v1") ? "/models/" : "/v1beta/models/");
    url_add_segment(url, str_without_prefix(model, "models/"));
    buf_add_text(url, ":streamGenerateContent?alt=sse");
}

static const struct route messages = {write_messages_path, "x-api-key: ", ACCEPT_SSE,
                                      "anthropic-version: 2023-06-01"};
static const struct route chat = {write_chat_path, BEARER, ACCEPT_SSE, NULL};
static const struct route responses = {write_responses_path, BEARER, ACCEPT_SSE, NULL};
static const struct route gemini = {write_gemini_path, "x-goog-api-key: ", ACCEPT_SSE, NULL};

/* Every hosted server that settle knows. Each needs a key. The first row for a host decides. */
static const struct endpoint endpoints[] = {
    /* clang-format off */
    {"api.anthropic.com", SERVER_CHECKS_THINKING | SERVER_IS_ANTHROPIC, NULL,
     SETTLE_DIALECT_ANTHROPIC, &messages, "https://api.anthropic.com",
     {"ANTHROPIC_BASE_URL"}, {"ANTHROPIC_API_KEY"}},
    {"api.openai.com", OPENAI, "",
     SETTLE_DIALECT_OPENAI_RESPONSES, &responses, "https://api.openai.com/v1",
     {"OPENAI_BASE_URL"}, {"OPENAI_API_KEY"}},
    {"api.openai.com", OPENAI, "",
     SETTLE_DIALECT_OPENAI_CHAT, &chat, "https://api.openai.com/v1",
     {"OPENAI_BASE_URL"}, {"OPENAI_API_KEY"}},
    {"googleapis.com", SERVER_SIGNS_CALLS, NULL,
     SETTLE_DIALECT_GEMINI, &gemini, "https://generativelanguage.googleapis.com",
     {"GOOGLE_GEMINI_BASE_URL", "GEMINI_BASE_URL"}, {"GOOGLE_API_KEY", "GEMINI_API_KEY"}},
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

const struct endpoint *
endpoint_of_provider(settle_dialect dialect)
{
    for (size_t i = 0; dialect != SETTLE_DIALECT_AUTO && i < COUNT_OF(endpoints); i++)
        if (endpoints[i].dialect == dialect)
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
        if (is_within(host, endpoints[i].domain))
            return &endpoints[i];
    return NULL;
}

unsigned
endpoint_traits(settle_str host, settle_str model)
{
    const struct endpoint *endpoint = find_endpoint(host);

    return family_of(model).traits | (endpoint ? SERVER_NEEDS_KEY | endpoint->traits : 0);
}

/* A base URL with a path is a compatible server's; without one it is a provider's, or stands in. */
settle_dialect
endpoint_guess_dialect(const struct url *base, settle_str model)
{
    settle_dialect by_name = family_dialect(model);
    const struct endpoint *endpoint = base ? find_endpoint(base->host) : NULL;

    if (!base)
        return by_name;
    if (str_ends(base->path, "/anthropic"))
        return SETTLE_DIALECT_ANTHROPIC;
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

void
endpoint_write_url(struct buf *url, const struct route *route, const struct url *base,
                   settle_str model)
{
    buf_add(url, base->root);
    buf_add(url, base->path);
    route->write_path(url, base->path, model);
    if (base->query.size > 1) {
        buf_add_char(url, str_has(buf_str(url), "?") ? '&' : '?');
        buf_add(url, str_after(base->query, 1));
    }
}
