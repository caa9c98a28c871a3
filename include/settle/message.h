/** Reading a message. All that it returns is NUL-terminated, valid UTF-8 and lasts as long as it.
 */
#ifndef SETTLE_MESSAGE_H
#define SETTLE_MESSAGE_H

#include <settle/base.h>

#ifdef __cplusplus
extern "C" {
#endif

/** A message never changes once it is handed out, so any number of threads may read it. */
typedef struct settle_message settle_message;
typedef struct settle_block settle_block;

#define SETTLE_ROLES(X)                                                                    \
    X(SETTLE_ROLE_USER, "user")                                                            \
    X(SETTLE_ROLE_ASSISTANT, "assistant")                                                  \
    X(SETTLE_ROLE_TOOL, "tool")             /* results of calls */                         \
    X(SETTLE_ROLE_SYSTEM, "system")         /* the system prompt and tools from here on */ \
    X(SETTLE_ROLE_COMPACTION, "compaction") /* its text, if any, stands for older turns */ \
    X(SETTLE_ROLE_REPAIR, "repair")         /* earlier reasoning is left out from here on */

typedef enum settle_role { SETTLE_ROLES(SETTLE_ENUMERATOR) } settle_role;

#define SETTLE_BLOCK_KINDS(X)                                                                    \
    X(SETTLE_BLOCK_TEXT, "text")                                                                 \
    X(SETTLE_BLOCK_THINKING, "thinking") /* empty where it is redacted or encrypted */           \
    X(SETTLE_BLOCK_CALL, "call")         /* for the client to run; the text is a JSON object */  \
    X(SETTLE_BLOCK_RESULT, "result")     /* the id is its call's */                              \
    X(SETTLE_BLOCK_IMAGE, "image")       /* base64 named by its media type, or an unnamed URL */ \
    X(SETTLE_BLOCK_TOOL, "tool")         /* a declaration; the text is its description */        \
    X(SETTLE_BLOCK_OTHER, "other")       /* a server's tool, media, or unknown: its own JSON */ \
    X(SETTLE_BLOCK_DOCUMENT, "document") /* such as a PDF; it reads as an image does */

typedef enum settle_block_kind { SETTLE_BLOCK_KINDS(SETTLE_ENUMERATOR) } settle_block_kind;

#define SETTLE_STOPS(X)                      \
    X(SETTLE_STOP_NONE, NULL)                \
    X(SETTLE_STOP_END, "end")                \
    X(SETTLE_STOP_TOOL_USE, "tool_use")      \
    X(SETTLE_STOP_MAX_TOKENS, "max_tokens")  \
    X(SETTLE_STOP_SEQUENCE, "stop_sequence") \
    X(SETTLE_STOP_PAUSE, "pause")            \
    X(SETTLE_STOP_REFUSAL, "refusal")        \
    X(SETTLE_STOP_CONTEXT_WINDOW, "context_window")

typedef enum settle_stop { SETTLE_STOPS(SETTLE_ENUMERATOR) } settle_stop;

/** The value of a count or a wait that the server did not give, which differs from zero. */
#define SETTLE_UNREPORTED (-1)

/** Token counts, which mean the same in every dialect. This struct will not grow. */
typedef struct settle_usage {
    int64_t input;       /**< the whole prompt, cached or not */
    int64_t output;      /**< thinking included */
    int64_t cache_read;  /**< part of `input` */
    int64_t cache_write; /**< part of `input` */
    int64_t thinking;    /**< part of `output` */
} settle_usage;

/** Static names, as the command prints them; NULL for SETTLE_STOP_NONE and unknown values. */
SETTLE_API const char *settle_role_name(settle_role role);
SETTLE_API const char *settle_block_kind_name(settle_block_kind kind);
SETTLE_API const char *settle_stop_name(settle_stop stop);

SETTLE_API settle_role settle_message_role(const settle_message *message);
SETTLE_API settle_stop settle_message_stop(const settle_message *message);
SETTLE_API const settle_usage *settle_message_usage(const settle_message *message);

/** Where an answer came from: SETTLE_DIALECT_AUTO and "" where that is not known. */
SETTLE_API settle_dialect settle_message_dialect(const settle_message *message);
SETTLE_API const char *settle_message_model(const settle_message *message);

/** The turn, from 1, of a message that settle_history_messages() gave. */
SETTLE_API int64_t settle_message_turn(const settle_message *message);

/**
 * The number that names a stored message in its history, and in every fork that shares it. No other
 * message ever gets it. It is 0 for a message that is not stored, and may need all 63 bits.
 */
SETTLE_API int64_t settle_message_id(const settle_message *message);

/** The Unix time, in milliseconds, at which a message was stored; 0 if that is not known. */
SETTLE_API int64_t settle_message_time_ms(const settle_message *message);

/** The JSON that the host stored with a message, without its white space; empty if none. */
SETTLE_API settle_str settle_message_metadata(const settle_message *message);

/** All text blocks, or all thinking blocks, joined with nothing between. */
SETTLE_API settle_str settle_message_text(const settle_message *message);
SETTLE_API settle_str settle_message_thinking(const settle_message *message);

/** The blocks in order; NULL past the last. */
SETTLE_API size_t settle_message_block_count(const settle_message *message);
SETTLE_API const settle_block *settle_message_block(const settle_message *message, size_t index);

/** Only the blocks that are calls for the client to run; NULL past the last. */
SETTLE_API size_t settle_message_call_count(const settle_message *message);
SETTLE_API const settle_block *settle_message_call(const settle_message *message, size_t index);

/**
 * An answer as its provider's JSON, on one line, with signatures and unknown fields.
 * @param[out] json NUL-terminated; the caller releases it with settle_free().
 * @retval SETTLE_ERR_USAGE The message is not an answer.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_message_json(const settle_message *message,
                                                             char **json, size_t *size);

/** Release a message that a call says the caller owns. */
SETTLE_API void settle_message_free(settle_message *message);

SETTLE_API settle_block_kind settle_block_kind_of(const settle_block *block);
SETTLE_API settle_str settle_block_text(const settle_block *block);

/** The id of a call, or of the call that a result answers; else "". */
SETTLE_API const char *settle_block_id(const settle_block *block);

/** A tool's name, an image's media type, or the provider's type for SETTLE_BLOCK_OTHER; else "". */
SETTLE_API const char *settle_block_name(const settle_block *block);

/** Whether a result reports that its tool failed. */
SETTLE_API bool settle_block_is_error(const settle_block *block);

typedef enum settle_value_type {
    SETTLE_VALUE_NULL,
    SETTLE_VALUE_BOOL,
    SETTLE_VALUE_NUMBER,
    SETTLE_VALUE_STRING,
    SETTLE_VALUE_ARRAY,
    SETTLE_VALUE_OBJECT
} settle_value_type;

typedef struct settle_value {
    settle_value_type type;
    settle_str text; /**< a string decoded; any other value as JSON */
    double number;   /**< a number's value; 1 for true */
    size_t count;    /**< an array's elements, or an object's members */
} settle_value;

/**
 * Find one of a call's arguments by JSON Pointer (RFC 6901), such as "/files/0/path".
 * @param[out] out The caller releases it, text and all, with settle_free().
 * @retval SETTLE_ERR_NOT_FOUND The arguments have no such value.
 * @retval SETTLE_ERR_USAGE     The block is no call, or `pointer` is no JSON Pointer.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_block_argument(const settle_block *call,
                                                               const char *pointer,
                                                               settle_value **out);

#ifdef __cplusplus
}
#endif

#endif
