/* A model on a server, as requests need it. */
#ifndef PLAN_TARGET_H
#define PLAN_TARGET_H

#include "endpoint/family.h"
#include "endpoint/traits.h"
#include "plan/asking.h"
#include "plan/writer.h"

/* What a caller's parameters set, and settle would otherwise. */
enum preset {
    PRESET_EFFORT = 1 << 0,
    PRESET_TOOL_CHOICE = 1 << 1,
    PRESET_SYSTEM = 1 << 2,
    PRESET_CACHE_KEY = 1 << 3,
    PRESET_CACHE_TIME = 1 << 4,
    PRESET_CONTAINER = 1 << 5,
    PRESET_CONTAINER_OPTIONS = 1 << 6 /* They have it as an object, into which an id can go. */
};

struct target {
    const struct dialect_writer *writer;
    struct origin origin;
    struct family family;
    unsigned traits, presets;
    settle_str body_version; /* A cloud wants this in place of the model's name; or it is empty. */
    int64_t max_tokens;      /* 0 if no limit is sent. */
    int64_t context_window;  /* 0 unless the caller gave it. */
    settle_str params;       /* A JSON object, or empty. */
    /* The same, for a summary of a transcript, and for one that repeats the cached prefix. */
    settle_str transcript_params, prefix_params;
    settle_str limit_field; /* Empty for the server's own. */
    /* Without data, each piece of thinking goes back in the field that it came in. */
    settle_str reasoning_field;
    struct asking asking; /* Only a turn's copy of a target has any. */
    bool has_structured_output;
    bool has_server_tools; /* Its parameters may let the server run a call by itself. */
};

/* Whether it is likely to be llama.cpp or its like, which ignore the settings that they lack. */
static inline bool
target_is_self_hosted(const struct target *target)
{
    return target->family.lineage == LINEAGE_OTHER && !(target->traits & SERVER_NEEDS_KEY);
}

/* Whether it is asked to think in Anthropic's words, which Converse passes on to Claude. */
static inline bool
target_thinks_as_claude(const struct target *target)
{
    return target->origin.dialect == SETTLE_DIALECT_ANTHROPIC ||
           (target->origin.dialect == SETTLE_DIALECT_BEDROCK &&
            target->family.lineage == LINEAGE_CLAUDE);
}

/* Whether its effort could be spelt as a number of tokens. */
static inline bool
target_has_budgets(const struct target *target)
{
    return target->writer->least_budget > 0 &&
           (target->origin.dialect != SETTLE_DIALECT_BEDROCK || target_thinks_as_claude(target));
}

/* Here and below, what is not known of an origin is taken to agree. */
static inline bool
target_is_at(const struct target *target, const struct origin *origin)
{
    const struct origin *own = &target->origin;

    return own->dialect == origin->dialect && (origin->server.size == 0 || own->server.size == 0 ||
                                               str_equal(own->server, origin->server));
}

/* Whether it is that very model, as repairs, windows and counts of tokens need. */
static inline bool
target_is_origin(const struct target *target, const struct origin *origin)
{
    return target_is_at(target, origin) &&
           (origin->model.size == 0 || str_equal(target->origin.model, origin->model));
}

/* Whether an answer may go back as it came. These lineages read each other's reasoning. */
static inline bool
target_takes_back(const struct target *target, const struct origin *origin)
{
    enum lineage lineage = target->family.lineage;

    return target_is_origin(target, origin) ||
           ((lineage == LINEAGE_CLAUDE || lineage == LINEAGE_GPT) && target_is_at(target, origin) &&
            family_lineage(origin->model) == lineage);
}

#endif
