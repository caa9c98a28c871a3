#include "plan/effort.h"

#include <assert.h>

settle_str
depth_word(enum depth depth)
{
    static const char *const words[] = {
        [DEPTH_OFF] = "none",        [DEPTH_BETWEEN_TOOLS] = "between_tools",
        [DEPTH_MINIMAL] = "minimal", [DEPTH_LOW] = "low",
        [DEPTH_MEDIUM] = "medium",   [DEPTH_HIGH] = "high"};

    return str_of(words[depth]);
}

static enum depth
nearest_depth(const struct plan *plan)
{
    static const enum depth wanted[] = {[SETTLE_EFFORT_NONE] = DEPTH_OFF,
                                        [SETTLE_EFFORT_LOW] = DEPTH_LOW,
                                        [SETTLE_EFFORT_MEDIUM] = DEPTH_MEDIUM,
                                        [SETTLE_EFFORT_HIGH] = DEPTH_HIGH};
    const struct target *target = plan->target;
    unsigned concessions = target->asking.concessions;
    enum depth depth = MAX(wanted[target->asking.effort], target->family.least_depth);

    if (concessions & CONCEDE_THINKING)
        return DEPTH_OFF;
    if (target->origin.dialect == SETTLE_DIALECT_OPENAI_CHAT && plan->setup.tool_count > 0 &&
        (target->traits & SERVER_IS_OPENAI) && (target->family.quirks & QUIRK_TOOLS_BAR_THINKING))
        return DEPTH_OFF;
    if ((concessions & CONCEDE_NONE) ||
        (depth == DEPTH_BETWEEN_TOOLS && !target_thinks_as_claude(target)))
        return MAX(depth, DEPTH_LOW);
    return depth;
}

/* The servers that copy Anthropic's dialect for other models know only its older form. */
static bool
takes_budget(const struct target *target)
{
    bool is_usual = (target->family.quirks & QUIRK_BUDGETED) ||
                    (target->family.lineage != LINEAGE_CLAUDE &&
                     target->origin.dialect == SETTLE_DIALECT_ANTHROPIC);

    return target_has_budgets(target) &&
           is_usual != ((target->asking.concessions & CONCEDE_FORM) != 0);
}

/* A quarter, a half or three quarters of the limit, up to sizes that every such model takes. */
static int64_t
budget_within(enum depth depth, int64_t limit)
{
    static const int64_t sizes[] = {4096, 12288, 24576};
    int64_t step = (int64_t)depth - DEPTH_LOW;

    assert(step >= 0);
    return limit > 0 ? MIN(sizes[step], limit * (step + 1) / 4) : sizes[step];
}

/* Another budget would lose the cache, so it follows the limit that is sent only when it must. */
static struct thinking
with_budget(struct thinking thinking, const struct target *target, int64_t max_tokens)
{
    int64_t least = MAX(target->family.least_budget, target->writer->least_budget);

    if (target->asking.effort > SETTLE_EFFORT_NONE)
        thinking.budget = budget_within(MAX(thinking.depth, DEPTH_LOW), target->max_tokens);
    if (max_tokens > 0 && thinking.budget > max_tokens - max_tokens / 8)
        thinking.budget = budget_within(MAX(thinking.depth, DEPTH_LOW), max_tokens);
    thinking.budget = MAX(thinking.budget, least);
    if (max_tokens > 0 && thinking.budget >= max_tokens)
        return (struct thinking){.is_said = target->family.least_depth == DEPTH_OFF};
    return thinking;
}

/* Claude rejects a forced call beside a budget, into which a gateway turns a word too. */
static bool
gives_way_to_call(const struct plan *plan)
{
    const struct target *target = plan->target;

    return choice_forces_call(plan->demands.tool_choice) &&
           (target_thinks_as_claude(target) ? takes_budget(target)
                                            : target->family.lineage == LINEAGE_CLAUDE &&
                                                  (target->family.quirks & QUIRK_BUDGETED));
}

struct thinking
effort_fit(const struct plan *plan, int64_t max_tokens)
{
    const struct target *target = plan->target;
    const struct asking *asking = &target->asking;
    struct thinking thinking = {.is_said = true};

    if (asking->effort == SETTLE_EFFORT_UNSET || (asking->concessions & CONCEDE_EFFORT) ||
        (target->family.quirks & QUIRK_NO_EFFORT))
        return (struct thinking){0};
    thinking.depth = nearest_depth(plan);
    if (thinking.depth == DEPTH_OFF)
        return thinking;
    if (gives_way_to_call(plan))
        return (struct thinking){0};
    thinking.asks_to_show = asking->effort > SETTLE_EFFORT_NONE &&
                            !(asking->concessions & CONCEDE_SHOWING) &&
                            !(target->family.quirks & QUIRK_SHOWS_THINKING);
    return takes_budget(target) ? with_budget(thinking, target, max_tokens) : thinking;
}
