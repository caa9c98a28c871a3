/** Status codes, strings and names that the whole API shares. See settle.h for its rules. */
#ifndef SETTLE_BASE_H
#define SETTLE_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__GNUC__)
#define SETTLE_API __attribute__((visibility("default")))
#define SETTLE_MUST_USE __attribute__((warn_unused_result))
#else
#define SETTLE_API
#define SETTLE_MUST_USE
#endif

/** Each status with its text. The list only grows at its end. */
#define SETTLE_STATUSES(X)                                                 \
    X(SETTLE_OK, "success")                                                \
    X(SETTLE_ERR_USAGE, "the call or one of its arguments is not allowed") \
    X(SETTLE_ERR_NOMEM, "out of memory")                                   \
    X(SETTLE_ERR_FAULT, "the answer was discarded")                        \
    X(SETTLE_ERR_INPUT, "the input is malformed")                          \
    X(SETTLE_ERR_LIMIT, "the input is past a limit")                       \
    X(SETTLE_ERR_NOT_FOUND, "not found")                                   \
    X(SETTLE_ERR_CONFLICT, "another writer changed the conversation")      \
    X(SETTLE_ERR_BUSY, "the history is locked or out of reach")            \
    X(SETTLE_ERR_STORE, "the history cannot be read or written")           \
    X(SETTLE_ERR_CANCELLED, "cancelled")                                   \
    X(SETTLE_ERR_UNSUPPORTED, "left out of this build")                    \
    X(SETTLE_ERR_SYSTEM, "the system refused a resource")

#define SETTLE_ENUMERATOR(enumerator, text) enumerator,

typedef enum settle_status { SETTLE_STATUSES(SETTLE_ENUMERATOR) } settle_status;

/** Bytes with their length. `data` is never NULL in what the library returns; it may hold NULs. */
typedef struct settle_str {
    const char *data;
    size_t size;
} settle_str;

typedef enum settle_dialect {
    SETTLE_DIALECT_AUTO, /**< to be detected; as a result, not known */
    SETTLE_DIALECT_ANTHROPIC,
    SETTLE_DIALECT_OPENAI_CHAT,
    SETTLE_DIALECT_OPENAI_RESPONSES,
    SETTLE_DIALECT_GEMINI
} settle_dialect;

/** The library's version, as "1.2.3". Static. */
SETTLE_API const char *settle_version(void);

/** A short description of a status. Static. */
SETTLE_API const char *settle_status_text(settle_status status);

/**
 * Look up "anthropic", "openai-chat", "openai-responses" or "gemini".
 * @retval SETTLE_ERR_USAGE No dialect has that name.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_dialect_from_name(const char *name,
                                                                  settle_dialect *out);

/** A dialect's name, static; NULL for SETTLE_DIALECT_AUTO and past the last dialect. */
SETTLE_API const char *settle_dialect_name(settle_dialect dialect);

/**
 * Write text as a JSON string, quotes included. Bad UTF-8 becomes U+FFFD.
 * @param[out] json NUL-terminated; the caller releases it with settle_free().
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_json_quote(const char *text, size_t size,
                                                           char **json, size_t *json_size);

/** Release memory that a call says to release this way. */
SETTLE_API void settle_free(void *memory);

#ifdef __cplusplus
}
#endif

#endif
