#include "classify/classes.h"

#include "classify/plain.h"
#include "classify/vocabulary.h"

/* A limit that lifts this soon is a rate limit, whatever it is called. */
enum { SHORT_WAIT_MS = 5 * 60 * 1000 };

/* What the hints show. */
enum sign {
    SIGN_THROTTLED = 1 << 0,
    SIGN_UNPAID = 1 << 1,
    SIGN_DENIED = 1 << 2,
    SIGN_SERVER_FAILED = 1 << 3,
    SIGN_SHORT_WAIT = 1 << 4,
    SIGN_HIGHEST_LIMIT = 1 << 5, /* A highest token limit is named. */
    SIGN_PAST_WINDOW = 1 << 6,   /* The counts that are named do not fit the window. */
    SIGN_ACCOUNT = SIGN_THROTTLED | SIGN_UNPAID | SIGN_DENIED
};

enum { MOST_CLASSES = 3 };

struct rule {
    settle_fault_kind kind;
    const char *together[MOST_CLASSES]; /* One sentence has a phrase of each of these. */
    const char *unless;                 /* No sentence has any of these. */
    unsigned with, without;             /* The error has all of these signs, and none of those. */
};

#define PASSING WORDS_RATE "|" WORDS_BRIEF
#define OTHER_SIZE PASSING "|" WORDS_PART
#define NOT_THE_PROMPT OTHER_SIZE "|max tokens in request"

/*
 * The first rule that holds decides. A wrong kind is worse than none, since a turn finds its own
 * way past a rejection that nothing explains. So a rule gives way at any hint of another meaning.
 */
/* clang-format off */
static const struct rule rules[] = {
    {SETTLE_FAULT_BILLING, {WORDS_SPENDING, WORDS_SPENT},
        .unless = WORDS_BRIEF "|" WORDS_PART},
    {SETTLE_FAULT_QUOTA, {WORDS_LONG_PERIOD, WORDS_ALLOWANCE, WORDS_SPENT},
        .unless = WORDS_BRIEF},
    {SETTLE_FAULT_QUOTA, {WORDS_PLAN, WORDS_SPENT},
        .unless = WORDS_BRIEF},
    {SETTLE_FAULT_QUOTA, {WORDS_HOURS, WORDS_SPENT},
        .unless = WORDS_BRIEF, .without = SIGN_SHORT_WAIT},
    {SETTLE_FAULT_BILLING, {WORDS_MONEY, WORDS_LACKING},
        .unless = WORDS_BRIEF},
    {SETTLE_FAULT_BILLING, {WORDS_UNPAID},
        .unless = PASSING},
    {SETTLE_FAULT_QUOTA, {WORDS_NO_QUOTA "|" WORDS_RENEWAL},
        .unless = WORDS_BRIEF, .without = SIGN_SHORT_WAIT},
    {SETTLE_FAULT_QUOTA, {"quota", WORDS_SPENT},
        .unless = PASSING, .without = SIGN_THROTTLED | SIGN_SERVER_FAILED | SIGN_SHORT_WAIT},

    /* Throttling may speak of paying and of tokens, so it comes before the words for those. */
    {SETTLE_FAULT_RATE_LIMIT, {WORDS_THROTTLED},
        .without = SIGN_UNPAID},
    {SETTLE_FAULT_RATE_LIMIT, {PASSING, WORDS_SPENT},
        .unless = WORDS_PART, .without = SIGN_UNPAID},
    {SETTLE_FAULT_BILLING, {WORDS_PAY},
        .unless = PASSING, .without = SIGN_THROTTLED | SIGN_SERVER_FAILED},

    /* An overflow may advise a lower token limit, so its surest words come before those of one. */
    {SETTLE_FAULT_OVERFLOW, {WORDS_WINDOW, WORDS_EXCESS},
        .unless = PASSING, .without = SIGN_UNPAID},
    {SETTLE_FAULT_OVERFLOW, {WORDS_WINDOW},
        .unless = PASSING, .with = SIGN_PAST_WINDOW, .without = SIGN_UNPAID},
    {SETTLE_FAULT_OVERFLOW, {WORDS_PROMPT_SIZE, WORDS_EXCESS "|" WORDS_BOUND},
        .unless = NOT_THE_PROMPT, .without = SIGN_ACCOUNT},
    {SETTLE_FAULT_OVERFLOW, {WORDS_PROMPT_SIZE},
        .unless = NOT_THE_PROMPT, .with = SIGN_PAST_WINDOW, .without = SIGN_ACCOUNT},
    {SETTLE_FAULT_LIMIT_TOO_HIGH, {WORDS_TOKEN_LIMIT},
        .unless = OTHER_SIZE, .with = SIGN_HIGHEST_LIMIT, .without = SIGN_ACCOUNT},
    {SETTLE_FAULT_OVERFLOW, {WORDS_OVERFLOW},
        .unless = NOT_THE_PROMPT, .without = SIGN_ACCOUNT},
    {SETTLE_FAULT_OVERFLOW, {WORDS_WINDOW, WORDS_TOKENS, WORDS_BOUND},
        .unless = PASSING, .without = SIGN_ACCOUNT},
    {SETTLE_FAULT_OVERFLOW, {WORDS_PROMPT "|total", WORDS_TOKENS, WORDS_EXCESS "|" WORDS_BOUND},
        .unless = OTHER_SIZE "|" WORDS_TOKEN_LIMIT, .without = SIGN_ACCOUNT},

    {SETTLE_FAULT_STALE_REASONING, {WORDS_SEALED, WORDS_UNREADABLE},
        .unless = WORDS_SEARCH, .without = SIGN_THROTTLED},
    {SETTLE_FAULT_FILTERED, {WORDS_FILTER},
        .unless = WORDS_ACCOUNT "|" WORDS_BROKEN, .without = SIGN_THROTTLED | SIGN_UNPAID},
    {SETTLE_FAULT_AUTH, {WORDS_BAD_KEY},
        .without = SIGN_THROTTLED | SIGN_SERVER_FAILED},
    {SETTLE_FAULT_UNKNOWN_MODEL, {WORDS_NO_MODEL},
        .without = SIGN_THROTTLED | SIGN_UNPAID},
    {SETTLE_FAULT_UNKNOWN_MODEL, {"model", WORDS_GONE},
        .unless = WORDS_PART, .without = SIGN_THROTTLED | SIGN_UNPAID},
    {SETTLE_FAULT_OVERLOADED, {WORDS_BUSY},
        .without = SIGN_ACCOUNT},
};
/* clang-format on */

static unsigned
sign_of_kind(settle_fault_kind kind)
{
    switch (kind) {
    case SETTLE_FAULT_RATE_LIMIT:
        return SIGN_THROTTLED;
    case SETTLE_FAULT_BILLING:
        return SIGN_UNPAID;
    case SETTLE_FAULT_AUTH:
        return SIGN_DENIED;
    case SETTLE_FAULT_SERVER:
    case SETTLE_FAULT_OVERLOADED:
    case SETTLE_FAULT_TIMEOUT:
        return SIGN_SERVER_FAILED;
    default:
        return 0;
    }
}

static unsigned
signs_of(const struct class_hints *hints)
{
    const struct figures *figures = &hints->figures;
    unsigned signs = sign_of_kind(hints->kind);

    if (hints->wait_ms > 0 && hints->wait_ms <= SHORT_WAIT_MS)
        signs |= SIGN_SHORT_WAIT;
    if (figures->highest_limit > 0)
        signs |= SIGN_HIGHEST_LIMIT;
    if (figures->window > 0 &&
        MAX(figures->total, figures->input + figures->output) > figures->window)
        signs |= SIGN_PAST_WINDOW;
    return signs;
}

static bool
has_each(settle_str plain, const struct rule *rule)
{
    for (size_t i = 0; i < MOST_CLASSES && rule->together[i]; i++)
        if (!plain_has(plain, rule->together[i]))
            return false;
    return true;
}

static bool
holds(const struct rule *rule, settle_str plain, unsigned signs)
{
    if ((rule->with & ~signs) || (rule->without & signs) || !has_each(plain, rule) ||
        (rule->unless && plain_has(plain, rule->unless)))
        return false;
    while (plain.size > 0)
        if (has_each(plain_take_sentence(&plain), rule))
            return true;
    return false;
}

settle_fault_kind
class_of_words(settle_str plain, const struct class_hints *hints)
{
    unsigned signs = signs_of(hints);

    for (const struct rule *rule = rules; rule < rules + COUNT_OF(rules); rule++)
        if (holds(rule, plain, signs))
            return rule->kind;
    return hints->kind;
}

bool
class_blames_output(settle_str plain)
{
    return plain_has(plain, WORDS_OUTPUT) && !plain_has(plain, WORDS_PROMPT "|inputs");
}
