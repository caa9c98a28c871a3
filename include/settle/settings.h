/* What is asked of a model, said once for every dialect. */
#ifndef SETTLE_SETTINGS_H
#define SETTLE_SETTINGS_H

#include <settle/base.h>

#ifdef __cplusplus
extern "C" {
#endif

/** How much a model is to think. A model that lacks a level gets the nearest that it has. */
typedef enum settle_effort {
    /** Nothing is said, so the model thinks as it does by itself. */
    SETTLE_EFFORT_UNSET,
    /** No thinking, or the least that the model allows. */
    SETTLE_EFFORT_NONE,
    /** A little thinking. */
    SETTLE_EFFORT_LOW,
    /** A moderate amount of thinking. */
    SETTLE_EFFORT_MEDIUM,
    /** Much thinking. */
    SETTLE_EFFORT_HIGH
} settle_effort;

/** Whether a model is to call tools. One that cannot be forced to is asked in words. */
typedef enum settle_tool_choice {
    /** Nothing is said, so the model chooses. */
    SETTLE_TOOL_CHOICE_UNSET,
    /** The model chooses. A turn needs this only to overrule its config. */
    SETTLE_TOOL_CHOICE_AUTO,
    /** The model must call no tool. */
    SETTLE_TOOL_CHOICE_NONE,
    /** The model must call at least one tool. */
    SETTLE_TOOL_CHOICE_REQUIRED,
    /** The model must call the tool that settle_settings names. */
    SETTLE_TOOL_CHOICE_NAMED
} settle_tool_choice;

/** Whether a provider is asked to cache prompts, where it has to be asked. */
typedef enum settle_caching {
    /** Nothing is said, which is SETTLE_CACHING_SHORT. */
    SETTLE_CACHING_UNSET,
    /** Requests get no cache marks and no cache key. */
    SETTLE_CACHING_OFF,
    /** For the provider's usual time, which for Claude is five minutes from the last use. */
    SETTLE_CACHING_SHORT,
    /** For an hour, at a higher price for writing to the cache. */
    SETTLE_CACHING_LONG
} settle_caching;

/** Whether calls and structured answers are held to their JSON Schemas before they commit. */
typedef enum settle_checking {
    /** Nothing is said, which is SETTLE_CHECKING_ON. */
    SETTLE_CHECKING_UNSET,
    /** Any well-formed call or answer commits. */
    SETTLE_CHECKING_OFF,
    /** A breach is SETTLE_FAULT_INVALID_INPUT, and the model is asked to correct it. */
    SETTLE_CHECKING_ON
} settle_checking;

/**
 * The settings of a config or of one turn. They hold for every model, so they survive a fallback.
 * Leave a member zero to say nothing of it: a turn then has its config's.
 */
typedef struct settle_settings {
    /** Set this to sizeof (settle_settings), so that the struct can grow. */
    size_t size;
    /** How much the model is to think. */
    settle_effort effort;
    /** Whether the model is to call tools. */
    settle_tool_choice tool_choice;
    /** The tool's name for SETTLE_TOOL_CHOICE_NAMED, and otherwise NULL. */
    const char *tool;
    /** The JSON Schema that an answer without calls must fit, as a JSON object. */
    settle_str schema;
    /** Whether prompts are cached. */
    settle_caching caching;
    /** Whether calls and structured answers are checked. */
    settle_checking checking;
} settle_settings;

#ifdef __cplusplus
}
#endif

#endif
