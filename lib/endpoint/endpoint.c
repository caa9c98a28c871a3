#include "endpoint/endpoint.h"

enum {
    OPENAI_REASONING = SERVER_COMPLETION_LIMIT | SERVER_ENCRYPTS_REASONING,
    MISTRAL = SERVER_NO_STREAM_OPTIONS | SERVER_NINE_CHARACTER_IDS | SERVER_NO_PROMPT_AFTER_RESULTS
};

/* Hosted providers, each with its subdomains. */
static const struct {
    const char *domain;
    unsigned traits;
} hosts[] = {
    {"api.anthropic.com", SERVER_CHECKS_THINKING},
    {"api.openai.com", SERVER_COMPLETION_LIMIT},
    {"openai.azure.com", SERVER_COMPLETION_LIMIT},
    {"services.ai.azure.com", SERVER_COMPLETION_LIMIT},
    {"cognitiveservices.azure.com", SERVER_COMPLETION_LIMIT},
    {"googleapis.com", SERVER_SIGNS_CALLS},
    {"api.x.ai", SERVER_COMPLETION_LIMIT},
    {"api.deepseek.com", SERVER_NEEDS_REASONING},
    {"api.moonshot.ai", SERVER_NEEDS_REASONING},
    {"api.moonshot.cn", SERVER_NEEDS_REASONING},
    {"api.kimi.com", SERVER_NEEDS_REASONING},
    {"mistral.ai", MISTRAL},
    {"aliyuncs.com", SERVER_QUOTA_IS_RATE},
    {"openrouter.ai", 0},
    {"api.groq.com", 0},
    {"api.together.xyz", 0},
    {"api.cerebras.ai", 0},
    {"api.perplexity.ai", 0},
    {"api.z.ai", 0},
    {"api.minimax.io", 0},
    {"api.aws", 0},
};

/* The first row whose prefix starts the name decides. */
static const struct model_row {
    const char *prefix;
    settle_dialect dialect;
    unsigned traits;
} models[] = {
    {"claude", SETTLE_DIALECT_ANTHROPIC, SERVER_CHECKS_THINKING},
    {"gemini-1", SETTLE_DIALECT_GEMINI, SERVER_LEAVES_CALLS_UNSIGNED},
    {"gemini-2", SETTLE_DIALECT_GEMINI, SERVER_LEAVES_CALLS_UNSIGNED},
    {"gemini", SETTLE_DIALECT_GEMINI, 0},
    {"gpt-oss", SETTLE_DIALECT_AUTO, 0},
    {"gpt-3", SETTLE_DIALECT_OPENAI_RESPONSES, 0},
    {"gpt-4", SETTLE_DIALECT_OPENAI_RESPONSES, 0},
    {"gpt-", SETTLE_DIALECT_OPENAI_RESPONSES, OPENAI_REASONING},
    {"o1", SETTLE_DIALECT_OPENAI_RESPONSES, OPENAI_REASONING},
    {"o3", SETTLE_DIALECT_OPENAI_RESPONSES, OPENAI_REASONING},
    {"o4", SETTLE_DIALECT_OPENAI_RESPONSES, OPENAI_REASONING},
    {"grok", SETTLE_DIALECT_AUTO, SERVER_ENCRYPTS_REASONING},
    {"", SETTLE_DIALECT_AUTO, 0},
};

static const struct model_row *
find_model(settle_str model)
{
    const struct model_row *row = models;

    while (!str_starts(model, row->prefix))
        row++;
    return row;
}

static bool
is_within(settle_str host, const char *domain)
{
    return str_ends(host, domain) &&
           (host.size == strlen(domain) || host.data[host.size - strlen(domain) - 1] == '.');
}

unsigned
server_traits(settle_str host, settle_str model)
{
    unsigned traits = find_model(model)->traits;

    if (str_has(model, "-chat") || str_has(model, "non-reasoning"))
        traits &= ~(unsigned)SERVER_ENCRYPTS_REASONING;
    if (str_has_nocase(model, "claude"))
        traits |= SERVER_CHECKS_THINKING;
    for (size_t i = 0; i < COUNT_OF(hosts); i++)
        if (is_within(host, hosts[i].domain))
            traits |= SERVER_NEEDS_KEY | hosts[i].traits;
    return traits;
}

settle_dialect
dialect_of_model(settle_str model)
{
    return find_model(model)->dialect;
}
