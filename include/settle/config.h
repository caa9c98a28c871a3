/* What turns have in common: models, system prompt, tools, budgets and hooks. */
#ifndef SETTLE_CONFIG_H
#define SETTLE_CONFIG_H

#include <settle/settings.h>
#include <settle/stream.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * The models, system prompt, tools, budgets and hooks of any number of turns. Turns borrow it, and
 * it must not change while they do; then any number of threads may share it. A setter that fails
 * changes nothing, and settle_config_error() says why.
 */
typedef struct settle_config settle_config;

/**
 * A cloud that serves other makers' models under its own paths. New values are added at the end.
 */
typedef enum settle_cloud {
    /** There is none, unless the model's URL or its dialect tells one. */
    SETTLE_CLOUD_AUTO,
    /** AWS Bedrock: Claude in the dialect anthropic, or any model in the dialect bedrock. */
    SETTLE_CLOUD_BEDROCK,
    /** Google's Vertex AI: Claude in the dialect anthropic, or Gemini in its own. */
    SETTLE_CLOUD_VERTEX
} settle_cloud;

/** What signs requests to AWS Bedrock. All of it is masked as keys are. This will not grow. */
typedef struct settle_aws_credentials {
    /** The access key's id, as in AWS_ACCESS_KEY_ID. It is needed. */
    const char *access_key_id;
    /** The access key's secret, as in AWS_SECRET_ACCESS_KEY. It is needed, and is never sent. */
    const char *secret_access_key;
    /** The token of temporary credentials, as in AWS_SESSION_TOKEN; or NULL. */
    const char *session_token;
} settle_aws_credentials;

/**
 * A model and its server, for settle_config_add_model(), which copies all of it. Only `size` and
 * `name` are needed: leave the other members zero for their defaults.
 */
typedef struct settle_model {
    /** Set this to sizeof (settle_model), so that the struct can grow. */
    size_t size;
    /** The server's name for the model, such as "claude-sonnet-5-6", in UTF-8. It is needed. */
    const char *name;
    /**
     * The server's wire format. SETTLE_DIALECT_AUTO, the default, tells it by `url` and `name`.
     * OpenAI's hosts, the regional ones too, and Azure's /openai/v1 get openai-responses.
     */
    settle_dialect dialect;
    /**
     * The server's base URL, as the official SDKs take it. With NULL it is the provider's own, or
     * the environment's after settle_config_use_environment().
     */
    const char *url;
    /**
     * The API key, which is masked wherever a server echoes it. With NULL there is none, or the
     * environment's after settle_config_use_environment().
     */
    const char *key;
    /**
     * The most tokens that a response may have, up to INT32_MAX; recovery may change it. With 0 no
     * limit is sent, unless the dialect needs one: then it is 64,000 at Anthropic's own API and
     * 32,000 elsewhere, or less for a model that takes less.
     */
    int64_t max_tokens;
    /**
     * NULL, or a JSON object that is merged into each request's body: objects member by member and
     * arrays end to end, while null takes a member out.
     */
    const char *params;
    /**
     * NULL, or "Name: value" lines for each request, ended by NULL. One replaces settle's own
     * header of that name. Without a `key`, an Authorization or api-key header is the key.
     */
    const char *const *headers;
    /**
     * In openai-chat, the request's member for the token limit. With NULL, the server and the model
     * decide between "max_tokens" and "max_completion_tokens".
     */
    const char *limit_field;
    /**
     * In openai-chat, the member in which the model gets its reasoning back, or "" for none. With
     * NULL it is the member that the reasoning came in.
     */
    const char *reasoning_field;
    /**
     * The tokens that the model's context window holds. A turn compacts before its request would
     * pass 85% of them. With 0 it goes by the window that an overflow has named, if any has.
     */
    int64_t context_window;
    /**
     * The cloud that serves the model. At Bedrock and at Vertex, `key` is a bearer token. Without a
     * `dialect`, Claude gets anthropic there, and any other model bedrock or gemini.
     */
    settle_cloud cloud;
    /**
     * The cloud's region, such as "eu-north-1" at Bedrock, or "europe-west1" or "global" at Vertex.
     * With NULL it is the URL's, or the environment's after settle_config_use_environment().
     */
    const char *region;
    /** At Vertex, the project's id, unless `url` has it. With NULL it may be the environment's. */
    const char *project;
    /**
     * At Bedrock, what signs each request of a model that has no `key`. With NULL it may be the
     * environment's. For credentials that expire, see settle_hook_answer.
     */
    const settle_aws_credentials *aws_credentials;
} settle_model;

/**
 * The budgets and timeouts of settle_config_set_option(). A budget counts within one turn, and is
 * at most 10,000. A time is in milliseconds, and at most INT32_MAX.
 */
typedef enum settle_option {
    /** The most requests in a turn, over all recovery and hooks: 16 by default, and at least 1. */
    SETTLE_OPTION_REQUESTS,
    /** How often a turn may wait and ask the same model again: by default 4 times a model. */
    SETTLE_OPTION_BACKOFFS,
    /** How often a turn may ask again with a higher token limit: twice by default. */
    SETTLE_OPTION_RAISES,
    /** How often a turn may ask for the rest of text that the token limit cut: 3 by default. */
    SETTLE_OPTION_CONTINUES,
    /** How often a turn may resume an answer that the server paused: 8 times by default. */
    SETTLE_OPTION_PAUSES,
    /** How often a turn may summarise or clip a request that does not fit: 3 times a model. */
    SETTLE_OPTION_COMPACTIONS,
    /** How often a turn may repair each cause that a server names: by default once a model. */
    SETTLE_OPTION_REPAIRS,
    /**
     * The wait of the first backoff, in milliseconds: 1,000 by default. It doubles with each later
     * one, up to 64 times this, and each wait gets up to this much jitter.
     */
    SETTLE_OPTION_BACKOFF_BASE_MS,
    /**
     * The longest wait that a server may ask for, in milliseconds: 5 minutes by default. Asked for
     * more, a turn falls back or fails.
     */
    SETTLE_OPTION_MAX_WAIT_MS,
    /**
     * The milliseconds that settle_client may take to connect, before SETTLE_FAULT_CONNECT: 30
     * seconds by default, and 0 is off. A host with its own I/O finds it in each settle_request.
     */
    SETTLE_OPTION_CONNECT_TIMEOUT_MS,
    /**
     * The milliseconds for which a server may send no byte, before SETTLE_FAULT_STALL: 5 minutes by
     * default, and 0 is off.
     */
    SETTLE_OPTION_STALL_TIMEOUT_MS,
    /**
     * The milliseconds that one request and its response may take, before SETTLE_FAULT_TIMEOUT: 2
     * hours by default, and 0 is off.
     */
    SETTLE_OPTION_ATTEMPT_TIMEOUT_MS,
    /**
     * The milliseconds that a whole turn may take, waits included, before SETTLE_FAULT_DEADLINE. By
     * default it is 0, which is off.
     */
    SETTLE_OPTION_TURN_TIMEOUT_MS,
    /**
     * The milliseconds for which a response may bring no new content, though keep-alives come,
     * before SETTLE_FAULT_STALL: 30 minutes by default, and 0 is off.
     */
    SETTLE_OPTION_IDLE_TIMEOUT_MS,
    /**
     * How many steps a turn may take in search of a plainer request, after a rejection that no rule
     * explains: 12 by default. With 0 such a rejection fails the turn, and nothing is left out.
     */
    SETTLE_OPTION_SEARCH_STEPS,
    /** How often a turn may have a model correct a breach or a veto: twice by default. */
    SETTLE_OPTION_CORRECTIONS,
    /**
     * The most tokens of output in all of a turn's attempts, up to INT32_MAX. No request's limit is
     * above what is left. Output that is not reported is estimated. By default it is 0, which is
     * off.
     */
    SETTLE_OPTION_TURN_TOKENS
} settle_option;

/** The things that settle itself says to a model, which settle_config_set_wording() can replace. */
typedef enum settle_wording {
    /** The user message that asks for the rest of an answer that the token limit cut. */
    SETTLE_WORDING_CONTINUE,
    /** The instruction that follows a transcript, and asks for its summary. */
    SETTLE_WORDING_SUMMARISE,
    /** The introduction to a summary in later requests, which says that the work goes on. */
    SETTLE_WORDING_CARRY_ON
} settle_wording;

/** What is to be done about a fault. The decide hook gets settle's choice, and may change it. */
typedef struct settle_choice {
    /**
     * What to do. It may pass its budget, but not SETTLE_OPTION_REQUESTS. If it does not fit the
     * fault, settle's own decision stands, with its wait and its reason.
     */
    settle_decision_kind kind;
    /** The milliseconds to wait before the next request. A commit or a failure ignores it. */
    int64_t wait_ms;
    /** NULL at first. The hook may set a reason for the journal, which is copied as it returns. */
    const char *reason;
    /**
     * NULL at first. The hook may set an API key, which is copied as it returns, to replace this
     * model's for the rest of the turn.
     */
    const char *key;
} settle_choice;

/**
 * An HTTP POST for the host to send. It belongs to its turn, and may gain members at its end. Its
 * headers hold the API key, so do not log them.
 */
typedef struct settle_request {
    /** The whole URL. Its parts are also in `is_tls`, `host`, `port` and `target`. */
    const char *url;
    /** Whether the URL's scheme is https. */
    bool is_tls;
    /** The URL's host name or address. An IPv6 address has no brackets. */
    const char *host;
    /** The URL's port in decimal, or that of its scheme if it names none. */
    const char *port;
    /** The URL's path and query, as the request line has them. */
    const char *target;
    /** "Name: value" lines with the API key, ended by NULL. Add Host and Content-Length. */
    const char *const *headers;
    /** The JSON to send as the request's body. */
    settle_str body;
    /** How long the host is to wait for a connection, in milliseconds; 0 for no limit. */
    int64_t connect_timeout_ms;
    /** The value of the Host header, which a signature covers: no port if it is the scheme's. */
    const char *authority;
} settle_request;

/**
 * The host's say in a turn, for settle_config_set_hooks(). Each hook may be NULL. It runs on the
 * turn's thread with the `user` of settle_turn_on_event(), and what it is given lasts until it
 * returns. On the turn it may call only settle_turn_cancel(), settle_turn_interrupt(), and
 * settle_turn_defer() to answer later.
 */
typedef struct settle_hooks {
    /** Set this to sizeof (settle_hooks), so that the struct can grow. */
    size_t size;
    /**
     * Sees each valid answer before it commits, so it must not run the answer's calls. Returning
     * false gives SETTLE_FAULT_VETOED. If it has set `*note`, which is copied, the model is told
     * that and corrects its answer. A veto of an interrupted answer commits the prompt alone.
     */
    bool (*validate)(const settle_message *answer, const char **note, void *user);
    /**
     * Sees the fault of each attempt, with settle's decision in `choice`, which it may change.
     */
    void (*decide)(const settle_fault *fault, settle_choice *choice, void *user);
    /**
     * Returns a summary of the transcript of older turns, which is copied; or NULL, to have the
     * model write one.
     */
    const char *(*compact)(settle_str transcript, void *user);
    /**
     * Sees each request just before it is sent. Returns NULL, or "Name: value" lines ended by NULL,
     * which are copied and added to it; one replaces any of its name. A value that looks like a key
     * is masked as one. With this hook a hosted model needs no key of its own. A request to Bedrock
     * is signed after the hook, unless it then has an Authorization header.
     */
    const char *const *(*request)(const settle_request *request, void *user);
} settle_hooks;

/**
 * Make a config with the default budgets and limits, and no model yet.
 * @param[out] out The caller releases it with settle_config_free(). It is NULL on failure.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_config_new(settle_config **out);

/** Release a config, after every turn that borrows it has been freed. NULL is harmless. */
SETTLE_API void settle_config_free(settle_config *config);

/** Why the config's last setter failed, or "". It lasts until the next setter, and holds no key. */
SETTLE_API const char *settle_config_error(const settle_config *config);

/**
 * Let models added from now on take a missing URL or key from the environment.
 * SETTLE_API_KEY goes to the first model's server and to no other. ANTHROPIC_API_KEY,
 * OPENAI_API_KEY and GOOGLE_API_KEY (or else GEMINI_API_KEY) go only to that provider's host, or to
 * the one in its own ANTHROPIC_BASE_URL, OPENAI_BASE_URL or GOOGLE_GEMINI_BASE_URL (or else
 * GEMINI_BASE_URL). AWS_BEARER_TOKEN_BEDROCK, or else AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and
 * AWS_SESSION_TOKEN, go only to Bedrock's hosts, or to the one in AWS_ENDPOINT_URL_BEDROCK_RUNTIME.
 * A cloud's region and project come from its usual variables, which docs/clouds.md lists.
 */
SETTLE_API void settle_config_use_environment(settle_config *config);

/**
 * As settle_config_use_environment(), for a host whose variables getenv() does not see.
 * @param lines "NAME=value" lines, ended by NULL, which are copied. No other variable counts.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_config_use_variables(settle_config *config,
                                                                     const char *const *lines);

/** A cloud's static name, such as "vertex"; NULL for SETTLE_CLOUD_AUTO or an unknown value. */
SETTLE_API const char *settle_cloud_name(settle_cloud cloud);

/**
 * Add a model, copying all of it. Turns start on the first; the others are its fallbacks, in order.
 * @retval SETTLE_ERR_USAGE One of its members is malformed; settle_config_error() says which.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_config_add_model(settle_config *config,
                                                                 const settle_model *model);

/**
 * Set the system prompt, which each turn's conversation has from then on. The text is copied, and
 * blank text removes the prompt. Unless this is called, a conversation keeps the one that it has.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_config_set_system(settle_config *config,
                                                                  const char *text, size_t size);

/**
 * Set the tools, which each turn's conversation has from then on. Unless this is called, a
 * conversation keeps those that it has. A provider's hosted tools go in a model's `params`.
 * A name that a server would reject is mapped there and back.
 * @param json An array, or {"tools": array}, which is copied; `[]` for no tools. A function is
 *             {name, description, input_schema}, or in OpenAI's or MCP's spelling. A free-form tool
 *             is {name, description, format} or {"type": "apply_patch"}; see docs/tools.md.
 * @retval SETTLE_ERR_INPUT It is not such an array, or two tools have one name.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_config_set_tools(settle_config *config,
                                                                 const char *json, size_t size);

/**
 * Replace the settings that the config's turns have unless they set their own. All is copied.
 * @retval SETTLE_ERR_INPUT The schema is not a JSON object.
 * @retval SETTLE_ERR_USAGE A member has an unknown value, or contradicts another.
 */
SETTLE_API SETTLE_MUST_USE settle_status
settle_config_set_settings(settle_config *config, const settle_settings *settings);

/**
 * Change a budget, to at most 10,000, or a time, to at most INT32_MAX milliseconds.
 * @retval SETTLE_ERR_USAGE The option is unknown, or the value is negative or out of range.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_config_set_option(settle_config *config,
                                                                  settle_option option,
                                                                  int64_t value);

/**
 * Change a limit on the size of every response that the config's turns read.
 * @retval SETTLE_ERR_USAGE The limit is unknown, or the value is under 1 or past its maximum.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_config_set_limit(settle_config *config,
                                                                 settle_limit limit, int64_t value);

/**
 * Replace one of the things that settle itself says to a model. The text is copied.
 * @retval SETTLE_ERR_USAGE The wording is unknown, or the text is blank.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_config_set_wording(settle_config *config,
                                                                   settle_wording wording,
                                                                   const char *text);

/**
 * Replace all of the config's hooks with a copy of `hooks`.
 * @retval SETTLE_ERR_USAGE `hooks` has an unknown size.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_config_set_hooks(settle_config *config,
                                                                 const settle_hooks *hooks);

#ifdef __cplusplus
}
#endif

#endif
