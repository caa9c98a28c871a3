/* What a turn asks of whichever model it has. Each dialect spells it in its own way. */
#ifndef PLAN_ASKING_H
#define PLAN_ASKING_H

#include "base/str.h"

#include <settle/settings.h>

/* A setting that a server has rejected as it was spelt, so that it gets the nearest instead. */
enum concession {
    CONCEDE_SHOWING = 1 << 0,  /* Thinking is not asked to be shown. */
    CONCEDE_TEMPLATE = 1 << 1, /* The effort is not told to a chat template too. */
    CONCEDE_NONE = 1 << 2,     /* A low effort stands for none. */
    CONCEDE_FORM = 1 << 3,     /* A budget stands for a word, or a word for a budget. */
    CONCEDE_THINKING = 1 << 4, /* Thinking is turned off, so that there can be tools. */
    CONCEDE_EFFORT = 1 << 5,   /* Nothing is said of effort. */
    CONCEDE_CHOICE = 1 << 6,   /* The tool choice is asked for in words. */
    CONCEDE_SCHEMA = 1 << 7    /* The schema is asked for in words. */
};

/* Zeroed, it asks for nothing, and for no caching either. */
struct asking {
    settle_effort effort;
    settle_tool_choice tool_choice;
    settle_str tool;   /* The caller's name for it. */
    settle_str schema; /* A compact JSON object, or empty. */
    settle_caching caching;
    settle_str cache_key; /* It is stable for the conversation, or empty. */
    unsigned concessions;
};

static inline bool
choice_forces_call(settle_tool_choice choice)
{
    return choice == SETTLE_TOOL_CHOICE_REQUIRED || choice == SETTLE_TOOL_CHOICE_NAMED;
}

static inline bool
asking_forces_call(const struct asking *asking)
{
    return choice_forces_call(asking->tool_choice);
}

#endif
