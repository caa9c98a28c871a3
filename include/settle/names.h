/*
 * The enums that have names, as lists from which a program or a binding can make its own tables.
 * The enums themselves are written out in their headers, so that each value has its own comment.
 */
#ifndef SETTLE_NAMES_H
#define SETTLE_NAMES_H

#include <stddef.h>

/** An X for the lists of names.h, which gives just the enumerators, each with a comma. */
#define SETTLE_ENUMERATOR(enumerator, text) enumerator,

/** Expands to X(enumerator, text) for each settle_status in order, with its description. */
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
    X(SETTLE_ERR_SYSTEM, "the system denied a resource")

/** Expands to X(enumerator, text) for each settle_cloud in order, with its name, or NULL. */
#define SETTLE_CLOUDS(X)               \
    X(SETTLE_CLOUD_AUTO, NULL)         \
    X(SETTLE_CLOUD_BEDROCK, "bedrock") \
    X(SETTLE_CLOUD_VERTEX, "vertex")

/** Expands to X(enumerator, text) for each settle_role in order, with its name. */
#define SETTLE_ROLES(X)                     \
    X(SETTLE_ROLE_USER, "user")             \
    X(SETTLE_ROLE_ASSISTANT, "assistant")   \
    X(SETTLE_ROLE_TOOL, "tool")             \
    X(SETTLE_ROLE_SYSTEM, "system")         \
    X(SETTLE_ROLE_COMPACTION, "compaction") \
    X(SETTLE_ROLE_REPAIR, "repair")

/** Expands to X(enumerator, text) for each settle_block_kind in order, with its name. */
#define SETTLE_BLOCK_KINDS(X)            \
    X(SETTLE_BLOCK_TEXT, "text")         \
    X(SETTLE_BLOCK_THINKING, "thinking") \
    X(SETTLE_BLOCK_CALL, "call")         \
    X(SETTLE_BLOCK_RESULT, "result")     \
    X(SETTLE_BLOCK_IMAGE, "image")       \
    X(SETTLE_BLOCK_TOOL, "tool")         \
    X(SETTLE_BLOCK_OTHER, "other")       \
    X(SETTLE_BLOCK_DOCUMENT, "document")

/** Expands to X(enumerator, text) for each settle_stop in order, with its name, or NULL. */
#define SETTLE_STOPS(X)                             \
    X(SETTLE_STOP_NONE, NULL)                       \
    X(SETTLE_STOP_END, "end")                       \
    X(SETTLE_STOP_TOOL_USE, "tool_use")             \
    X(SETTLE_STOP_MAX_TOKENS, "max_tokens")         \
    X(SETTLE_STOP_SEQUENCE, "stop_sequence")        \
    X(SETTLE_STOP_PAUSE, "pause")                   \
    X(SETTLE_STOP_REFUSAL, "refusal")               \
    X(SETTLE_STOP_CONTEXT_WINDOW, "context_window") \
    X(SETTLE_STOP_INTERRUPTED, "interrupted")

/** Expands to X(enumerator, text) for each settle_fault_kind in order, with its name. */
#define SETTLE_FAULT_KINDS(X)                          \
    X(SETTLE_FAULT_RATE_LIMIT, "rate_limit")           \
    X(SETTLE_FAULT_OVERLOADED, "overloaded")           \
    X(SETTLE_FAULT_SERVER, "server_error")             \
    X(SETTLE_FAULT_TIMEOUT, "timeout")                 \
    X(SETTLE_FAULT_STALL, "stall")                     \
    X(SETTLE_FAULT_CONNECT, "connect")                 \
    X(SETTLE_FAULT_RESET, "reset")                     \
    X(SETTLE_FAULT_CUT, "cut")                         \
    X(SETTLE_FAULT_MALFORMED, "malformed")             \
    X(SETTLE_FAULT_UNKNOWN_STOP, "unknown_stop")       \
    X(SETTLE_FAULT_EMPTY, "empty")                     \
    X(SETTLE_FAULT_INVALID_CALL, "invalid_call")       \
    X(SETTLE_FAULT_MAX_TOKENS, "max_tokens")           \
    X(SETTLE_FAULT_PAUSED, "paused")                   \
    X(SETTLE_FAULT_FILTERED, "filtered")               \
    X(SETTLE_FAULT_UNKNOWN_MODEL, "unknown_model")     \
    X(SETTLE_FAULT_QUOTA, "quota")                     \
    X(SETTLE_FAULT_OVERFLOW, "overflow")               \
    X(SETTLE_FAULT_STALE_REASONING, "stale_reasoning") \
    X(SETTLE_FAULT_LIMIT_TOO_HIGH, "limit_too_high")   \
    X(SETTLE_FAULT_AUTH, "auth")                       \
    X(SETTLE_FAULT_BILLING, "billing")                 \
    X(SETTLE_FAULT_CERTIFICATE, "certificate")         \
    X(SETTLE_FAULT_BAD_REQUEST, "bad_request")         \
    X(SETTLE_FAULT_WRONG_FORMAT, "wrong_format")       \
    X(SETTLE_FAULT_TOO_LARGE, "too_large")             \
    X(SETTLE_FAULT_VETOED, "vetoed")                   \
    X(SETTLE_FAULT_CANCELLED, "cancelled")             \
    X(SETTLE_FAULT_DEADLINE, "deadline")               \
    X(SETTLE_FAULT_CONFLICT, "conflict")               \
    X(SETTLE_FAULT_STORE, "store")                     \
    X(SETTLE_FAULT_USAGE, "usage")                     \
    X(SETTLE_FAULT_NO_MEMORY, "no_memory")             \
    X(SETTLE_FAULT_REPETITION, "repetition")           \
    X(SETTLE_FAULT_INVALID_INPUT, "invalid_input")

/** Expands to X(enumerator, text) for each settle_decision_kind in order, with its name. */
#define SETTLE_DECISION_KINDS(X)            \
    X(SETTLE_DECISION_COMMIT, "commit")     \
    X(SETTLE_DECISION_BACKOFF, "backoff")   \
    X(SETTLE_DECISION_FALLBACK, "fallback") \
    X(SETTLE_DECISION_RAISE, "raise")       \
    X(SETTLE_DECISION_CONTINUE, "continue") \
    X(SETTLE_DECISION_COMPACT, "compact")   \
    X(SETTLE_DECISION_REPAIR, "repair")     \
    X(SETTLE_DECISION_FAIL, "fail")         \
    X(SETTLE_DECISION_CORRECT, "correct")

/** Expands to X(enumerator, text) for each settle_loss_kind in order, with its name. */
#define SETTLE_LOSS_KINDS(X)                      \
    X(SETTLE_LOSS_REASONING, "reasoning")         \
    X(SETTLE_LOSS_SERVER_BLOCKS, "server_blocks") \
    X(SETTLE_LOSS_MEDIA, "media")                 \
    X(SETTLE_LOSS_CLIPPED, "clipped")             \
    X(SETTLE_LOSS_WITHHELD, "withheld")           \
    X(SETTLE_LOSS_SUMMARISED, "summarised")       \
    X(SETTLE_LOSS_DROPPED, "dropped")

#endif
