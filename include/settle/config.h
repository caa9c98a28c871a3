/** What turns have in common: models, system prompt, tools, budgets and hooks. */
#ifndef SETTLE_CONFIG_H
#define SETTLE_CONFIG_H

#include <settle/stream.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * Turns borrow a config, and it must not change while they do; then any number of threads may share
 * it. A setter that fails changes nothing, and settle_config_error() says why.
 */
typedef struct settle_config settle_config;

/** A model and its server. Only `size` and `name` are needed; leave the rest zero for defaults. */
typedef struct settle_model {
    size_t size; /**< sizeof (settle_model) */
    const char *name;
    settle_dialect dialect; /**< SETTLE_DIALECT_AUTO tells it from `url` and `name` */
    const char *url;        /**< the base URL, as the official SDKs take it */
    const char *key;
    int64_t max_tokens; /**< with 0, none is sent, or 32,000 where the dialect needs one */
    /** A JSON object, merged into each request: objects member by member, arrays end to end, and
     * null takes a member out. */
    const char *params;
    /** "Name: value" lines, ended by NULL. One replaces a header of settle's with its name. Without
     * a `key`, an Authorization or api-key header is the key. */
    const char *const *headers;
    /** openai-chat: the member that carries the token limit. */
    const char *limit_field;
    /** openai-chat: the member in which the model gets its reasoning back; "" for none. */
    const char *reasoning_field;
} settle_model;

/** Budgets count in one turn. A timeout of 0 is off. */
typedef enum settle_option {
    SETTLE_OPTION_REQUESTS,           /**< the cap over all paths and hooks: 16 */
    SETTLE_OPTION_BACKOFFS,           /**< for each model: 4 */
    SETTLE_OPTION_RAISES,             /**< 2 */
    SETTLE_OPTION_CONTINUES,          /**< 3 */
    SETTLE_OPTION_PAUSES,             /**< 8 */
    SETTLE_OPTION_COMPACTIONS,        /**< 3 */
    SETTLE_OPTION_REPAIRS,            /**< for each cause: 1 */
    SETTLE_OPTION_BACKOFF_BASE_MS,    /**< the first wait, and the most jitter: 1,000 */
    SETTLE_OPTION_MAX_WAIT_MS,        /**< the longest wait that a server may ask for: 5 minutes */
    SETTLE_OPTION_CONNECT_TIMEOUT_MS, /**< 30 s; only settle_client can see it pass */
    SETTLE_OPTION_STALL_TIMEOUT_MS,   /**< for silence, which any byte ends: 5 minutes */
    SETTLE_OPTION_ATTEMPT_TIMEOUT_MS, /**< 2 hours */
    SETTLE_OPTION_TURN_TIMEOUT_MS     /**< off */
} settle_option;

/** What settle itself says to a model. */
typedef enum settle_wording {
    SETTLE_WORDING_CONTINUE,  /**< asks for the rest of a cut answer */
    SETTLE_WORDING_SUMMARISE, /**< follows a transcript, and asks for its summary */
    SETTLE_WORDING_CARRY_ON   /**< goes before a summary, and says that the work goes on */
} settle_wording;

/** What a decide hook may change. Its strings are copied when the hook returns. */
typedef struct settle_choice {
    settle_decision_kind kind; /**< one that does not fit the fault is ignored */
    int64_t wait_ms;
    const char *reason; /**< NULL at first */
    const char *key;    /**< NULL at first; replaces this model's key for the rest of the turn */
} settle_choice;

/** Each may be NULL. A hook gets its turn's `user`, and may call only settle_turn_cancel(). */
typedef struct settle_hooks {
    size_t size; /**< sizeof (settle_hooks) */
    /**
     * Sees a valid answer before it commits, so must not run its calls. Returning false makes the
     * fault SETTLE_FAULT_VETOED. If decide then retries, the model is told `*note`, if it was set.
     */
    bool (*validate)(const settle_message *answer, const char **note, void *user);
    /** Sees each fault of an attempt, with the default decision in `choice`. */
    void (*decide)(const settle_fault *fault, settle_choice *choice, void *user);
    /** Returns the summary of a transcript, which is copied; or NULL to have the model write it. */
    const char *(*compact)(settle_str transcript, void *user);
} settle_hooks;

SETTLE_API SETTLE_MUST_USE settle_status settle_config_new(settle_config **out);
SETTLE_API void settle_config_free(settle_config *config);

/** Why the last setter failed, until the next one. It holds no key. */
SETTLE_API const char *settle_config_error(const settle_config *config);

/**
 * Let models added from now on take a missing URL or key from the environment.
 * SETTLE_API_KEY goes to the first model's server and to no other. ANTHROPIC_API_KEY,
 * OPENAI_API_KEY and GEMINI_API_KEY go only to that provider's host, or to the one in its own
 * ANTHROPIC_BASE_URL, OPENAI_BASE_URL or GEMINI_BASE_URL.
 */
SETTLE_API void settle_config_use_environment(settle_config *config);

/**
 * Add a model, copying all of it. Turns start on the first; the others are its fallbacks, in order.
 * @retval SETTLE_ERR_USAGE One of its members is malformed.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_config_add_model(settle_config *config,
                                                                 const settle_model *model);

/**
 * Set the system prompt; a size of 0 removes it. Unless this is called, a conversation keeps the
 * one that it has.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_config_set_system(settle_config *config,
                                                                  const char *text, size_t size);

/**
 * Set the tools, a JSON array of {name, description, input_schema}. Unless this is called, a
 * conversation keeps those that it has. A provider's hosted tools go in a model's `params`.
 * @retval SETTLE_ERR_INPUT It is not such an array.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_config_set_tools(settle_config *config,
                                                                 const char *json, size_t size);

/** @retval SETTLE_ERR_USAGE The value is out of range. */
SETTLE_API SETTLE_MUST_USE settle_status settle_config_set_option(settle_config *config,
                                                                  settle_option option,
                                                                  int64_t value);

/** As settle_stream_set_limit(), for every response. */
SETTLE_API SETTLE_MUST_USE settle_status settle_config_set_limit(settle_config *config,
                                                                 settle_limit limit, int64_t value);

/** @retval SETTLE_ERR_USAGE The text is blank. */
SETTLE_API SETTLE_MUST_USE settle_status settle_config_set_wording(settle_config *config,
                                                                   settle_wording wording,
                                                                   const char *text);

/** Copies `hooks`. @retval SETTLE_ERR_USAGE It has an unknown size. */
SETTLE_API SETTLE_MUST_USE settle_status settle_config_set_hooks(settle_config *config,
                                                                 const settle_hooks *hooks);

#ifdef __cplusplus
}
#endif

#endif
