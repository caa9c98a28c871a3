/* Reading a message and its blocks. */
#ifndef SETTLE_MESSAGE_H
#define SETTLE_MESSAGE_H

#include <settle/base.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * A prompt, an answer, results, or a record of settle's own: a role and a list of blocks. It never
 * changes once it is handed out, so any number of threads may read it. Every string that is read
 * from it is valid UTF-8, is NUL-terminated, and lasts as long as the message.
 */
typedef struct settle_message settle_message;

/**
 * One part of a message, such as a text or a tool call. It belongs to its message. Every string
 * that is read from it is valid UTF-8, is NUL-terminated, and lasts as long as that message.
 */
typedef struct settle_block settle_block;

/** Whose a message is, or what kind of record. New values are added only at the end. */
typedef enum settle_role {
    /** A prompt from the user, or a hook's note to the model. */
    SETTLE_ROLE_USER,
    /** An answer from a model. */
    SETTLE_ROLE_ASSISTANT,
    /** The results of tool calls, as SETTLE_BLOCK_RESULT blocks. */
    SETTLE_ROLE_TOOL,
    /** The system prompt and the tools, which hold from this message on. */
    SETTLE_ROLE_SYSTEM,
    /** A record that shortens later requests. Its text, if it has any, stands for older turns. */
    SETTLE_ROLE_COMPACTION,
    /** A record that leaves earlier reasoning, which a server rejected, out of later requests. */
    SETTLE_ROLE_REPAIR
} settle_role;

/** What a block holds. New values are added only at the end. */
typedef enum settle_block_kind {
    /** Plain text, which settle_block_text() gives. */
    SETTLE_BLOCK_TEXT,
    /** A model's reasoning. Its text is empty where the provider has redacted or encrypted it. */
    SETTLE_BLOCK_THINKING,
    /**
     * A tool call for the host to run, with an id and a name. Its text is a JSON object, which for
     * a free-form tool is {"input": TEXT}.
     */
    SETTLE_BLOCK_CALL,
    /** A tool's result. Its id is its call's, and settle_block_media() gives its media. */
    SETTLE_BLOCK_RESULT,
    /** An image. Its text is base64 named by its media type, or an unnamed URL or file id. */
    SETTLE_BLOCK_IMAGE,
    /** The declaration of a tool, in a system message. Its text is the tool's description. */
    SETTLE_BLOCK_TOOL,
    /** A server's own tool, other media, or anything unknown. Its text is the provider's JSON. */
    SETTLE_BLOCK_OTHER,
    /** A PDF or the like. Its text is base64 named by its media type, or an unnamed URL or id. */
    SETTLE_BLOCK_DOCUMENT
} settle_block_kind;

/** Why a model stopped, in the same terms for every dialect. New values come only at the end. */
typedef enum settle_stop {
    /** There is no stop reason: none arrived, or the message is not an answer. */
    SETTLE_STOP_NONE,
    /** The model finished its answer. */
    SETTLE_STOP_END,
    /** The answer has tool calls, and the model waits for their results. */
    SETTLE_STOP_TOOL_USE,
    /** The token limit cut the answer. If it is committed, no more could be asked for. */
    SETTLE_STOP_MAX_TOKENS,
    /** The model wrote one of the request's stop sequences. */
    SETTLE_STOP_SEQUENCE,
    /** The server paused its own tools' work, and goes on when it is asked to. */
    SETTLE_STOP_PAUSE,
    /** The model, or its filter, declined to answer. */
    SETTLE_STOP_REFUSAL,
    /** The model's context window filled up while it was answering. */
    SETTLE_STOP_CONTEXT_WINDOW,
    /**
     * The host called settle_turn_interrupt(). The answer has the text that had come, and no more.
     */
    SETTLE_STOP_INTERRUPTED
} settle_stop;

/** The value of a count or a time that was not given or not measured, which differs from zero. */
#define SETTLE_UNREPORTED (-1)

/** Token counts, which mean the same in every dialect. This struct will not grow. */
typedef struct settle_usage {
    /** The tokens of the whole request, cached or not; or SETTLE_UNREPORTED. */
    int64_t input;
    /** The tokens that the model wrote, its thinking included; or SETTLE_UNREPORTED. */
    int64_t output;
    /** The input tokens that were read from the provider's cache; or SETTLE_UNREPORTED. */
    int64_t cache_read;
    /** The input tokens that were written to the provider's cache; or SETTLE_UNREPORTED. */
    int64_t cache_write;
    /** The output tokens that were spent on thinking; or SETTLE_UNREPORTED. */
    int64_t thinking;
} settle_usage;

/** A role's static name, such as "user", as the command prints it; NULL if it is unknown. */
SETTLE_API const char *settle_role_name(settle_role role);

/** A block kind's static name, such as "call", as the command prints it; NULL if it is unknown. */
SETTLE_API const char *settle_block_kind_name(settle_block_kind kind);

/** A stop reason's static name, such as "end"; NULL for SETTLE_STOP_NONE or an unknown value. */
SETTLE_API const char *settle_stop_name(settle_stop stop);

/** Whose a message is, or which of settle's own records. */
SETTLE_API settle_role settle_message_role(const settle_message *message);

/** Whether a message has the user's role, but is a note from the host or from settle itself. */
SETTLE_API bool settle_message_is_note(const settle_message *message);

/**
 * Whether a message is an answer that its model was asked to correct, or the reply that asked for
 * that. Its calls were never run, and it is no part of the turn's answer.
 */
SETTLE_API bool settle_message_is_corrected(const settle_message *message);

/** Why the model stopped writing an answer; SETTLE_STOP_NONE if the message has no stop reason. */
SETTLE_API settle_stop settle_message_stop(const settle_message *message);

/**
 * The tokens that an answer took, without its discarded attempts. A count that is not known is
 * SETTLE_UNREPORTED. It is never NULL, and lasts as long as the message.
 */
SETTLE_API const settle_usage *settle_message_usage(const settle_message *message);

/** The dialect that an answer came in; SETTLE_DIALECT_AUTO if that is not known. */
SETTLE_API settle_dialect settle_message_dialect(const settle_message *message);

/** The model that wrote an answer; "" if that is not known. It lasts as long as the message. */
SETTLE_API const char *settle_message_model(const settle_message *message);

/**
 * The number, from 1, of the turn that a message read from a history belongs to. A turn is one
 * answer with its input, but a result that was handed in has the number of its call's turn.
 */
SETTLE_API int64_t settle_message_turn(const settle_message *message);

/**
 * The number that names a stored message in its history, and in every fork that shares it. No other
 * message ever gets it. It is 0 for a message that is not stored, and may need all 63 bits.
 */
SETTLE_API int64_t settle_message_id(const settle_message *message);

/** The Unix time, in milliseconds, at which a message was stored; 0 if that is not known. */
SETTLE_API int64_t settle_message_time_ms(const settle_message *message);

/**
 * The JSON that the host stored with a message, without its white space; empty if there is none. It
 * is NUL-terminated, and lasts as long as the message.
 */
SETTLE_API settle_str settle_message_metadata(const settle_message *message);

/**
 * All of a message's text blocks, joined with nothing between; empty if it has none. But a model's
 * commentary on its work is set off by a blank line, and is no part of structured output. It is
 * NUL-terminated, and lasts as long as the message.
 */
SETTLE_API settle_str settle_message_text(const settle_message *message);

/**
 * All of a message's thinking blocks, joined with nothing between; empty if it has none. It is
 * NUL-terminated, and lasts as long as the message.
 */
SETTLE_API settle_str settle_message_thinking(const settle_message *message);

/** How many blocks a message has, of every kind. settle_message_block() gives each. */
SETTLE_API size_t settle_message_block_count(const settle_message *message);

/** A message's block at `index`, from 0; NULL past the last. It lasts as long as the message. */
SETTLE_API const settle_block *settle_message_block(const settle_message *message, size_t index);

/** How many tool calls a message has for the host to run. settle_message_call() gives each. */
SETTLE_API size_t settle_message_call_count(const settle_message *message);

/**
 * A message's tool call at `index`, from 0 among its calls; NULL past the last. It lasts as long as
 * the message. Run a call only from a message that is committed.
 */
SETTLE_API const settle_block *settle_message_call(const settle_message *message, size_t index);

/**
 * Write an answer as its provider's JSON, on one line, with its signatures and unknown members.
 * @param[out] json NUL-terminated; the caller releases it with settle_free().
 * @param[out] size Its bytes, without the NUL.
 * @retval SETTLE_ERR_USAGE The message is not an answer.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_message_json(const settle_message *message,
                                                             char **json, size_t *size);

/**
 * Release a message that the caller owns, as from settle_history_open_calls(), and never one that
 * is const. NULL is harmless.
 */
SETTLE_API void settle_message_free(settle_message *message);

/** What a block holds, which says what its text, its name and its id mean. */
SETTLE_API settle_block_kind settle_block_kind_of(const settle_block *block);

/**
 * A block's content: the words of a text, a thinking or a result; a call's arguments as a JSON
 * object; media as base64 or a URL; a tool's description; or the provider's JSON for
 * SETTLE_BLOCK_OTHER. It is NUL-terminated, and lasts as long as the block's message.
 */
SETTLE_API settle_str settle_block_text(const settle_block *block);

/**
 * The id of a call, or of the call that a result answers; "" for any other block. It lasts as long
 * as the block's message.
 */
SETTLE_API const char *settle_block_id(const settle_block *block);

/**
 * The name of the tool that a block calls or declares, the media type of its base64, or the
 * provider's type for SETTLE_BLOCK_OTHER; else "". It lasts as long as the block's message.
 */
SETTLE_API const char *settle_block_name(const settle_block *block);

/** Whether a block is a result that reports that its tool failed. */
SETTLE_API bool settle_block_is_error(const settle_block *block);

/** The JSON type of a value in a call's arguments. */
typedef enum settle_value_type {
    /** JSON's null. */
    SETTLE_VALUE_NULL,
    /** JSON's true or false. A settle_value has it in `number`, as 1 or 0. */
    SETTLE_VALUE_BOOL,
    /** A JSON number. Its text has its exact digits, which a double may not hold. */
    SETTLE_VALUE_NUMBER,
    /** A JSON string. Its text is decoded, and has no quotes. */
    SETTLE_VALUE_STRING,
    /** A JSON array. Its text is JSON, and a longer JSON Pointer reaches its elements. */
    SETTLE_VALUE_ARRAY,
    /** A JSON object. Its text is JSON, and a longer JSON Pointer reaches its members. */
    SETTLE_VALUE_OBJECT
} settle_value_type;

/**
 * One value in a call's arguments, from settle_block_argument(). The caller releases it, text and
 * all, with settle_free(). It may gain members at its end.
 */
typedef struct settle_value {
    /** The value's type in JSON. */
    settle_value_type type;
    /** A string decoded, or any other value as JSON. It is NUL-terminated. */
    settle_str text;
    /** The nearest double to a number, 1 for true, and 0 for any other value. */
    double number;
    /** How many elements an array has, or how many members an object; 0 for any other value. */
    size_t count;
} settle_value;

/**
 * Find one of a call's arguments by JSON Pointer (RFC 6901), such as "/files/0/path".
 * @param[out] out The caller releases it, text and all, with settle_free(). It is NULL on failure.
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
