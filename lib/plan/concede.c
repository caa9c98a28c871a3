#include "plan/concede.h"

#include "json/json.h"

/* Servers write one name as tool_choice, toolChoice or "tool choice". */
static bool
starts_with_name(settle_str text, const char *name)
{
    for (size_t i = 0; *name && i < text.size; i++) {
        if (to_lower(text.data[i]) == *name)
            name++;
        else if (i == 0 || (text.data[i] != '_' && text.data[i] != ' '))
            return false;
    }
    return !*name;
}

/* Each name is in lower case, with nothing between its words. */
static bool
has_name(settle_str text, const char *const *names)
{
    for (; *names; names++)
        for (size_t i = 0; i < text.size; i++)
            if (starts_with_name(str_after(text, i), *names))
                return true;
    return false;
}

static bool
names_any(const struct fault *fault, const char *const *names)
{
    return has_name(str_of(fault->param), names) || has_name(str_of(fault->view.message), names);
}

/* Messages hold thinking too, and an error about that says where it is. */
static bool
names_effort(const struct fault *fault)
{
    if (names_any(fault, NAMES("messages.", "messages[", "input[", "contents[", "signature",
                               "passedback")))
        return false;
    return str_is(str_of(fault->param), "reasoning") || str_is(str_of(fault->param), "thinking") ||
           names_any(fault,
                     NAMES("effort", "thinking.", "thinking:", "reasoning.summary",
                           "reasoning:", "'thinking'", "'reasoning'", "\"thinking\"",
                           "\"reasoning\"", "budgettokens", "thinkingconfig", "thinkinglevel",
                           "thinkingbudget", "includethoughts", "adaptivethinking",
                           "supportthinking", "supportreasoning", "thinkingisnot", "thinkingmode",
                           "reasoningismandatory", "reasoningsummaries", "thinkvalue",
                           "enablethinking", "chattemplatekwargs",
                           "outputconfig:", "outputconfigfield", "reasoningconfig"));
}

/* The steps go from the one that keeps most of what was asked to the one that keeps none. */
static unsigned
concede_effort(const struct target *target, const struct fault *fault)
{
    bool is_none = target->asking.effort == SETTLE_EFFORT_NONE;
    bool is_in_words = !target_has_budgets(target);
    const struct {
        enum concession concession;
        bool helps;
    } steps[] = {
        {CONCEDE_SHOWING,
         !is_none && names_any(fault, NAMES("summar", "display", "includethoughts"))},
        {CONCEDE_THINKING, !is_none && is_in_words && names_any(fault, NAMES("functiontools"))},
        {CONCEDE_TEMPLATE, target_is_self_hosted(target) &&
                               names_any(fault, NAMES("chattemplatekwargs", "enablethinking"))},
        {CONCEDE_NONE, is_none && target->family.least_depth < DEPTH_LOW},
        {CONCEDE_FORM, !is_in_words},
        {CONCEDE_EFFORT, true},
    };

    if (target->asking.effort == SETTLE_EFFORT_UNSET || (target->family.quirks & QUIRK_NO_EFFORT) ||
        (target->asking.concessions & CONCEDE_EFFORT) || !names_effort(fault))
        return 0;
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        if (steps[i].helps && !(target->asking.concessions & steps[i].concession))
            return steps[i].concession;
    return 0;
}

static bool
names_choice(const struct target *target, const struct fault *fault)
{
    settle_tool_choice choice = target->asking.tool_choice;

    return choice != SETTLE_TOOL_CHOICE_UNSET &&
           !(choice_forces_call(choice) && (target->family.quirks & QUIRK_UNFORCED)) &&
           names_any(fault, NAMES("toolchoice", "toolconfig", "functioncallingconfig",
                                  "forcedfunction", "forcedtool", "allowedfunctionnames"));
}

/* Tools have schemas too. llama.cpp blames its samplers for a grammar that it cannot use. */
static bool
names_schema(const struct target *target, const struct fault *fault)
{
    return target->asking.schema.size > 0 &&
           (names_any(fault, NAMES("responseformat", "outputconfig.format", "outputconfig:",
                                   "outputconfigfield", "outputformat", "textformat", "text.format",
                                   "responsejsonschema", "responseschema", "responsemimetype",
                                   "structuredoutput", "initializesamplers")) ||
            (names_any(fault, NAMES("jsonschema", "grammar")) &&
             !names_any(fault, NAMES("tools.", "tools[", "inputschema", "parameters"))));
}

unsigned
concessions_for(const struct target *target, const struct fault *fault)
{
    unsigned made = target->asking.concessions;

    /* Where two settings clash, words can stand for one of these, and nothing can for effort. */
    if (!(made & CONCEDE_CHOICE) && names_choice(target, fault))
        return CONCEDE_CHOICE;
    if (!(made & CONCEDE_SCHEMA) && names_schema(target, fault))
        return CONCEDE_SCHEMA;
    return concede_effort(target, fault);
}
