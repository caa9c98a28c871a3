#include "endpoint/family.h"

#include "endpoint/traits.h"

/* Versions compare as numbers. A name without one has the latest. */
#define UP_TO(major, minor) ((major)*100 + (minor))
#define LATEST UP_TO(99, 99)

/* A row's family, from its least depth, its quirks and any other members. */
/* clang-format off */
#define CLAUDE(...) {LINEAGE_CLAUDE, __VA_ARGS__, .traits = SERVER_CHECKS_THINKING}
#define OLD_GEMINI(...) \
    {LINEAGE_GEMINI, __VA_ARGS__, .traits = SERVER_LEAVES_CALLS_UNSIGNED | SERVER_TEXT_RESULTS}
#define GPT(...) {LINEAGE_GPT, __VA_ARGS__, .traits = OPENAI_REASONING}
#define OLD_GPT(own) {LINEAGE_GPT, .quirks = QUIRK_NO_EFFORT | QUIRK_CACHE_RETENTION, .traits = (own)}
#define O_SERIES {LINEAGE_GPT, DEPTH_LOW, QUIRK_CACHE_RETENTION, .traits = O_TRAITS}
/* clang-format on */

enum { OLDEST_CLAUDE = 3 }; /* A lower number in a name is not its version. */

enum {
    OLD_CLAUDE = QUIRK_BUDGETED | QUIRK_SHOWS_THINKING,
    OPENAI_REASONING = SERVER_COMPLETION_LIMIT | SERVER_ENCRYPTS_REASONING,
    O_TRAITS = OPENAI_REASONING | SERVER_ONLY_FUNCTIONS,
    GEMINI_2_5 = QUIRK_BUDGETED | QUIRK_SCHEMA_BARS_TOOLS
};

/* The first row that a name fits decides. Those of a stem stay together, and the last fits all. */
static const struct row {
    const char *stem;    /* It starts the name, or follows a prefix. */
    const char *variant; /* The rest of the name has it somewhere. */
    int last_version;
    struct family family;
} rows[] = {
    /* clang-format off */
    {"claude",  "",        UP_TO(3, 0), CLAUDE(DEPTH_OFF, QUIRK_NO_EFFORT, .most_output = 4096)},
    {"claude",  "",        UP_TO(3, 5), CLAUDE(DEPTH_OFF, QUIRK_NO_EFFORT, .most_output = 8192)},
    {"claude",  "opus",    UP_TO(4, 1), CLAUDE(DEPTH_OFF, OLD_CLAUDE, .most_output = 32000)},
    {"claude",  "",        UP_TO(4, 5), CLAUDE(DEPTH_OFF, OLD_CLAUDE)},
    {"claude",  "",        UP_TO(4, 6), CLAUDE(DEPTH_OFF, QUIRK_SHOWS_THINKING)},
    {"claude",  "fable",   UP_TO(5, 0), CLAUDE(DEPTH_LOW)},
    {"claude",  "mythos",  UP_TO(5, 0), CLAUDE(DEPTH_LOW)},
    {"claude",  "",        UP_TO(5, 0), CLAUDE(DEPTH_OFF)},
    {"claude",  "haiku",   UP_TO(5, 5), CLAUDE(DEPTH_OFF)},
    {"claude",  "sonnet",  UP_TO(5, 5), CLAUDE(DEPTH_BETWEEN_TOOLS, QUIRK_UNFORCED)},
    {"claude",  "",        LATEST,      CLAUDE(DEPTH_LOW, QUIRK_UNFORCED)},

    {"gemini",  "",        UP_TO(2, 0), OLD_GEMINI(DEPTH_OFF, QUIRK_NO_EFFORT | QUIRK_SCHEMA_BARS_TOOLS)},
    {"gemini",  "pro",     UP_TO(2, 5), OLD_GEMINI(DEPTH_LOW, GEMINI_2_5, .least_budget = 128)},
    {"gemini",  "",        UP_TO(2, 5), OLD_GEMINI(DEPTH_OFF, GEMINI_2_5, .least_budget = 512)},
    {"gemini",  "flash",   UP_TO(3, 6), {LINEAGE_GEMINI, .least_depth = DEPTH_MINIMAL}},
    {"gemini",  "",        LATEST,      {LINEAGE_GEMINI, .least_depth = DEPTH_LOW}},

    {"gpt-oss", "",        LATEST,      {.least_depth = DEPTH_LOW}},
    {"gpt-35",  "",        LATEST,      OLD_GPT(SERVER_ONLY_FUNCTIONS)},
    {"gpt-",    "",        UP_TO(4, 9), OLD_GPT(SERVER_ONLY_FUNCTIONS)},
    {"gpt-",    "-chat",   UP_TO(5, 5), OLD_GPT(SERVER_COMPLETION_LIMIT)},
    {"gpt-",    "-chat",   LATEST,      {LINEAGE_GPT, .quirks = QUIRK_NO_EFFORT, .traits = SERVER_COMPLETION_LIMIT}},
    {"gpt-",    "-pro",    UP_TO(5, 0), GPT(DEPTH_HIGH, QUIRK_CACHE_RETENTION)},
    {"gpt-",    "-pro",    UP_TO(5, 5), GPT(DEPTH_MEDIUM, QUIRK_CACHE_RETENTION)},
    {"gpt-",    "-pro",    LATEST,      GPT(DEPTH_MEDIUM)},
    {"gpt-",    "",        UP_TO(5, 0), GPT(DEPTH_MINIMAL, QUIRK_CACHE_RETENTION)},
    {"gpt-",    "",        UP_TO(5, 3), GPT(DEPTH_OFF, QUIRK_CACHE_RETENTION)},
    {"gpt-",    "",        UP_TO(5, 5), GPT(DEPTH_OFF, QUIRK_TOOLS_BAR_THINKING | QUIRK_CACHE_RETENTION)},
    {"gpt-",    "",        UP_TO(5, 6), GPT(DEPTH_OFF, QUIRK_TOOLS_BAR_THINKING)},
    {"gpt-",    "6-luna",  UP_TO(6, 0), GPT(DEPTH_OFF, QUIRK_TOOLS_BAR_THINKING)},
    {"gpt-",    "6-sol",   UP_TO(6, 0), GPT(DEPTH_OFF, QUIRK_TOOLS_BAR_THINKING)},
    {"gpt-",    "1-terra", UP_TO(6, 1), GPT(DEPTH_OFF, QUIRK_TOOLS_BAR_THINKING)},
    {"gpt-",    "",        LATEST,      GPT(DEPTH_LOW)},
    {"o1",      "",        LATEST,      O_SERIES},
    {"o3",      "",        LATEST,      O_SERIES},
    {"o4",      "",        LATEST,      O_SERIES},

    {"grok",    "non-reasoning", LATEST, {.quirks = QUIRK_NO_EFFORT}},
    {"grok",    "",        LATEST,      {.traits = SERVER_ENCRYPTS_REASONING}},
    /* clang-format on */
};

static bool
starts_stem(const struct row *row)
{
    return row == rows || strcmp(row->stem, row[-1].stem) != 0;
}

/* What follows the stem, or a string without data. "Claude" is distinct enough for any place. */
static settle_str
after_stem(settle_str model, const char *stem)
{
    size_t size = strlen(stem);

    for (size_t at = 0; at + size <= model.size; at++)
        if (to_lower(model.data[at]) == stem[0] &&
            (at == 0 || strchr("/.:", model.data[at - 1]) || str_is(str_of(stem), "claude")) &&
            str_is_nocase((settle_str){model.data + at, size}, stem))
            return str_between(model.data + at + size, model.data + model.size);
    return (settle_str){0};
}

/* Takes a number off `text`. It is -1 if there is none, or if it is long enough to be a date. */
static int
take_version_part(settle_str *text)
{
    size_t size = text->size;
    int64_t number = str_take_number(text);

    return size - text->size <= 2 ? (int)number : -1;
}

/* Claude's may be written 4-5 or 4.5. In other names, what follows a hyphen is a date or a size. */
static int
version_in(settle_str rest, enum lineage lineage)
{
    int major, minor = -1;

    /* Claude's may also follow its variant. */
    while (lineage == LINEAGE_CLAUDE && rest.size > 1 &&
           !(rest.data[0] == '-' && is_digit(rest.data[1])))
        rest = str_after(rest, 1);
    rest = str_without_prefix(rest, "-");
    major = take_version_part(&rest);
    if (str_starts(rest, ".") || (lineage == LINEAGE_CLAUDE && str_starts(rest, "-"))) {
        rest = str_after(rest, 1);
        minor = take_version_part(&rest);
    }
    return major < (lineage == LINEAGE_CLAUDE ? OLDEST_CLAUDE : 0) ? LATEST
                                                                   : UP_TO(major, MAX(minor, 0));
}

/* Also says whether the name has a prefix before its stem. */
static struct family
find_family(settle_str model, bool *has_prefix)
{
    settle_str rest = {0};

    for (const struct row *row = rows; row < rows + COUNT_OF(rows); row++) {
        if (starts_stem(row))
            rest = after_stem(model, row->stem);
        if (rest.data && version_in(rest, row->family.lineage) <= row->last_version &&
            (!*row->variant || str_has_nocase(rest, row->variant))) {
            *has_prefix = !str_starts(model, row->stem);
            return row->family;
        }
    }
    *has_prefix = false;
    return (struct family){0};
}

struct family
family_of(settle_str model)
{
    bool has_prefix;
    struct family family = find_family(model, &has_prefix);

    /* A gateway that has its own names for models has its own name for the limit too. */
    if (has_prefix)
        family.traits &= ~(unsigned)SERVER_COMPLETION_LIMIT;
    return family;
}

enum lineage
family_lineage(settle_str model)
{
    for (const struct row *row = rows; row < rows + COUNT_OF(rows); row++)
        if (starts_stem(row) && after_stem(model, row->stem).data)
            return row->family.lineage;
    return LINEAGE_OTHER;
}

settle_dialect
family_dialect(settle_str model)
{
    static const settle_dialect dialects[] = {[LINEAGE_OTHER] = SETTLE_DIALECT_AUTO,
                                              [LINEAGE_CLAUDE] = SETTLE_DIALECT_ANTHROPIC,
                                              [LINEAGE_GPT] = SETTLE_DIALECT_OPENAI_RESPONSES,
                                              [LINEAGE_GEMINI] = SETTLE_DIALECT_GEMINI};
    bool has_prefix;
    struct family family = find_family(model, &has_prefix);

    return has_prefix ? SETTLE_DIALECT_AUTO : dialects[family.lineage];
}
