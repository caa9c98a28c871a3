/* Status codes, strings and dialects, which the whole API shares. settle.h has its rules. */
#ifndef SETTLE_BASE_H
#define SETTLE_BASE_H

#include <settle/names.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(_WIN32) && defined(SETTLE_BUILDING_DLL)
/** Marks a function that the library exports. */
#define SETTLE_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
/** Marks a function that the library exports. */
#define SETTLE_API __attribute__((visibility("default")))
#else
#define SETTLE_API
#endif

#if defined(__GNUC__)
/** Makes the compiler warn if a function's status is ignored. */
#define SETTLE_MUST_USE __attribute__((warn_unused_result))
#else
#define SETTLE_MUST_USE
#endif

/** How a call ended. New values are added only at the end. settle_status_text() describes each. */
typedef enum settle_status {
    /** The call succeeded. */
    SETTLE_OK,
    /** The call is not allowed in the handle's state, or with one of its arguments. */
    SETTLE_ERR_USAGE,
    /** Memory ran out. Any call that returns a status may return this. */
    SETTLE_ERR_NOMEM,
    /** There is no valid answer. The stream's or the turn's settle_fault says why. */
    SETTLE_ERR_FAULT,
    /** Data that the caller gave, such as JSON or an image, is malformed. */
    SETTLE_ERR_INPUT,
    /** Data that the caller gave is larger, or nested more deeply, than is allowed. */
    SETTLE_ERR_LIMIT,
    /** The history, conversation, turn or value that was asked for does not exist. */
    SETTLE_ERR_NOT_FOUND,
    /** Another writer changed the conversation first, or a new conversation's name is taken. */
    SETTLE_ERR_CONFLICT,
    /** The history stayed locked or out of reach for its whole timeout. Try the call again. */
    SETTLE_ERR_BUSY,
    /** The history is damaged, full, read-only or not settle's. settle_history_error() says how. */
    SETTLE_ERR_STORE,
    /** The turn was cancelled, and its conversation is as it was. */
    SETTLE_ERR_CANCELLED,
    /** This build of the library lacks libcurl or libpq, which the call needs. */
    SETTLE_ERR_UNSUPPORTED,
    /** A call to the operating system failed, as for want of file descriptors. */
    SETTLE_ERR_SYSTEM
} settle_status;

/** Borrowed bytes with their length, passed by value. This struct will not grow. */
typedef struct settle_str {
    /** The bytes, which may include NULs. It is never NULL in a string from the library. */
    const char *data;
    /** How many bytes `data` has, without any terminating NUL. */
    size_t size;
} settle_str;

/** The wire format of a model's requests and responses. New values are added only at the end. */
typedef enum settle_dialect {
    /** In an argument, this asks settle to detect the dialect. In a result, it is not known. */
    SETTLE_DIALECT_AUTO,
    /** Anthropic's Messages API. */
    SETTLE_DIALECT_ANTHROPIC,
    /** OpenAI's Chat Completions API, which most compatible servers speak. */
    SETTLE_DIALECT_OPENAI_CHAT,
    /** OpenAI's Responses API. */
    SETTLE_DIALECT_OPENAI_RESPONSES,
    /** The generateContent API of Google's Gemini. */
    SETTLE_DIALECT_GEMINI,
    /** The Converse API of AWS Bedrock. */
    SETTLE_DIALECT_BEDROCK
} settle_dialect;

/** The version of the library that is loaded, such as "1.2.3". The string is static. */
SETTLE_API const char *settle_version(void);

/** A few words that describe a status, for a person. The string is static, and never NULL. */
SETTLE_API const char *settle_status_text(settle_status status);

/**
 * Look up a dialect by its name: "anthropic", "openai-chat", "openai-responses", "gemini" or
 * "bedrock".
 * @retval SETTLE_ERR_USAGE No dialect has that name.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_dialect_from_name(const char *name,
                                                                  settle_dialect *out);

/** A dialect's static name, such as "gemini"; NULL for SETTLE_DIALECT_AUTO or an unknown value. */
SETTLE_API const char *settle_dialect_name(settle_dialect dialect);

/**
 * Write `size` bytes of text as a JSON string, quotes included. Bad UTF-8 becomes U+FFFD.
 * @param[out] json      NUL-terminated; the caller releases it with settle_free().
 * @param[out] json_size Its bytes, without the NUL.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_json_quote(const char *text, size_t size,
                                                           char **json, size_t *json_size);

/** Release a string or a settle_value that the library gave to the caller. NULL is harmless. */
SETTLE_API void settle_free(void *memory);

#ifdef __cplusplus
}
#endif

#endif
