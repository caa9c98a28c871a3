#include "endpoint/family.h"

#include "endpoint/traits.h"

enum { OPENAI_REASONING = SERVER_COMPLETION_LIMIT | SERVER_ENCRYPTS_REASONING };

/* The first row whose prefix starts the name decides. */
static const struct family {
    const char *prefix;
    settle_dialect dialect;
    unsigned traits;
} families[] = {
    {"claude", SETTLE_DIALECT_ANTHROPIC, SERVER_CHECKS_THINKING},
    {"gemini-1", SETTLE_DIALECT_GEMINI, SERVER_LEAVES_CALLS_UNSIGNED | SERVER_TEXT_RESULTS},
    {"gemini-2", SETTLE_DIALECT_GEMINI, SERVER_LEAVES_CALLS_UNSIGNED | SERVER_TEXT_RESULTS},
    {"gemini", SETTLE_DIALECT_GEMINI, 0},
    {"gpt-oss", SETTLE_DIALECT_AUTO, 0},
    {"gpt-3", SETTLE_DIALECT_OPENAI_RESPONSES, SERVER_ONLY_FUNCTIONS},
    {"gpt-4", SETTLE_DIALECT_OPENAI_RESPONSES, SERVER_ONLY_FUNCTIONS},
    {"gpt-", SETTLE_DIALECT_OPENAI_RESPONSES, OPENAI_REASONING},
    {"o1", SETTLE_DIALECT_OPENAI_RESPONSES, OPENAI_REASONING | SERVER_ONLY_FUNCTIONS},
    {"o3", SETTLE_DIALECT_OPENAI_RESPONSES, OPENAI_REASONING | SERVER_ONLY_FUNCTIONS},
    {"o4", SETTLE_DIALECT_OPENAI_RESPONSES, OPENAI_REASONING | SERVER_ONLY_FUNCTIONS},
    {"grok", SETTLE_DIALECT_AUTO, SERVER_ENCRYPTS_REASONING},
    {"", SETTLE_DIALECT_AUTO, 0},
};

static const struct family *
find_family(settle_str model)
{
    const struct family *row = families;

    while (!str_starts(model, row->prefix))
        row++;
    return row;
}

unsigned
family_traits(settle_str model)
{
    unsigned traits = find_family(model)->traits;

    if (str_has(model, "-chat") || str_has(model, "non-reasoning"))
        traits &= ~(unsigned)SERVER_ENCRYPTS_REASONING;
    if (str_has_nocase(model, "claude"))
        traits |= SERVER_CHECKS_THINKING;
    return traits;
}

settle_dialect
family_dialect(settle_str model)
{
    return find_family(model)->dialect;
}
