/* What a turn asks of whichever model it has. Each dialect spells it in its own way. */
#ifndef PLAN_ASKING_H
#define PLAN_ASKING_H

#include "base/str.h"

#include <settle/settings.h>

/* A setting that a server has rejected as it was spelt, so that it gets the nearest instead. */
enum concession {
    CONCEDE_EFFORT = 1 << 0,   /* The least effort stands for none. */
    CONCEDE_THINKING = 1 << 1, /* Nothing is said of effort. */
    CONCEDE_FORCING = 1 << 2,  /* The tool choice is asked for in words. */
    CONCEDE_SCHEMA = 1 << 3    /* The schema is asked for in words. */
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
asking_forces_call(const struct asking *asking)
{
    return asking->tool_choice == SETTLE_TOOL_CHOICE_REQUIRED ||
           asking->tool_choice == SETTLE_TOOL_CHOICE_NAMED;
}

#endif
