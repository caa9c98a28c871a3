/** What went wrong with an attempt, and what is done about it. */
#ifndef SETTLE_FAULT_H
#define SETTLE_FAULT_H

#include <settle/message.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The list only grows at its end. docs/recovery.md gives the decision for each. */
#define SETTLE_FAULT_KINDS(X)                                                          \
    X(SETTLE_FAULT_RATE_LIMIT, "rate_limit")                                           \
    X(SETTLE_FAULT_OVERLOADED, "overloaded")                                           \
    X(SETTLE_FAULT_SERVER, "server_error")                                             \
    X(SETTLE_FAULT_TIMEOUT, "timeout")                                                 \
    X(SETTLE_FAULT_STALL, "stall")                                                     \
    X(SETTLE_FAULT_CONNECT, "connect")                                                 \
    X(SETTLE_FAULT_RESET, "reset")                                                     \
    X(SETTLE_FAULT_CUT, "cut")                                                         \
    X(SETTLE_FAULT_MALFORMED, "malformed")                                             \
    X(SETTLE_FAULT_UNKNOWN_STOP, "unknown_stop")                                       \
    X(SETTLE_FAULT_EMPTY, "empty")                                                     \
    X(SETTLE_FAULT_INVALID_CALL, "invalid_call")                                       \
    X(SETTLE_FAULT_MAX_TOKENS, "max_tokens")                                           \
    X(SETTLE_FAULT_PAUSED, "paused")                                                   \
    X(SETTLE_FAULT_FILTERED, "filtered")                                               \
    X(SETTLE_FAULT_UNKNOWN_MODEL, "unknown_model")                                     \
    X(SETTLE_FAULT_QUOTA, "quota")                                                     \
    X(SETTLE_FAULT_OVERFLOW, "overflow")                                               \
    X(SETTLE_FAULT_STALE_REASONING, "stale_reasoning")                                 \
    X(SETTLE_FAULT_LIMIT_TOO_HIGH, "limit_too_high")                                   \
    X(SETTLE_FAULT_AUTH, "auth")                                                       \
    X(SETTLE_FAULT_BILLING, "billing")                                                 \
    X(SETTLE_FAULT_CERTIFICATE, "certificate")                                         \
    X(SETTLE_FAULT_BAD_REQUEST, "bad_request")                                         \
    X(SETTLE_FAULT_WRONG_FORMAT, "wrong_format") /* gzip, UTF-16, another dialect */   \
    X(SETTLE_FAULT_TOO_LARGE, "too_large")       /* past one of settle's own limits */ \
    X(SETTLE_FAULT_VETOED, "vetoed")                                                   \
    X(SETTLE_FAULT_CANCELLED, "cancelled")                                             \
    X(SETTLE_FAULT_DEADLINE, "deadline") /* the whole turn's timeout */                \
    X(SETTLE_FAULT_CONFLICT, "conflict")                                               \
    X(SETTLE_FAULT_STORE, "store")                                                     \
    X(SETTLE_FAULT_USAGE, "usage")                                                     \
    X(SETTLE_FAULT_NO_MEMORY, "no_memory")

typedef enum settle_fault_kind { SETTLE_FAULT_KINDS(SETTLE_ENUMERATOR) } settle_fault_kind;

/** Its strings are valid UTF-8 and never NULL. They may hold a server's control characters. */
typedef struct settle_fault {
    settle_fault_kind kind;
    const char *message;    /**< the server's own words where it gave any, with keys masked */
    const char *code;       /**< the server's code or type for the error, or "" */
    const char *request_id; /**< or "" */
    int status;             /**< HTTP's, or 0 where none arrived */
    settle_stop stop;       /**< the stop reason, if one arrived */
    int64_t wait_ms;        /**< the wait that the server asked for, or SETTLE_UNREPORTED */
    uint64_t offset;        /**< the byte of the body at which it broke */
    uint64_t event;         /**< the event, from 1, in or after which it broke; 0 before any */
    bool had_effects;       /**< a server-run MCP call had begun, so a retry may repeat it */
} settle_fault;

#define SETTLE_DECISION_KINDS(X)                                                         \
    X(SETTLE_DECISION_COMMIT, "commit")     /* take the answer as it is */               \
    X(SETTLE_DECISION_BACKOFF, "backoff")   /* wait, then ask again */                   \
    X(SETTLE_DECISION_FALLBACK, "fallback") /* start over on the next model */           \
    X(SETTLE_DECISION_RAISE, "raise")       /* ask again with a higher token limit */    \
    X(SETTLE_DECISION_CONTINUE, "continue") /* hold the piece, and ask for the rest */   \
    X(SETTLE_DECISION_COMPACT, "compact")   /* summarise or clip, then ask again */      \
    X(SETTLE_DECISION_REPAIR, "repair")     /* remove the cause that the server named */ \
    X(SETTLE_DECISION_FAIL, "fail")

typedef enum settle_decision_kind { SETTLE_DECISION_KINDS(SETTLE_ENUMERATOR) } settle_decision_kind;

typedef struct settle_decision {
    settle_decision_kind kind;
    int64_t wait_ms;    /**< before the next request */
    const char *reason; /**< never NULL */
} settle_decision;

/** One request and how it ended: an entry of the journal. */
typedef struct settle_attempt {
    int number;      /**< from 1 in each turn */
    bool is_summary; /**< it asked for a summary, not for the answer */
    bool is_kept;    /**< what it produced is in the history; else its tokens were wasted */
    settle_dialect dialect;
    const char *model;
    const char *request_id;          /**< or "" */
    const settle_fault *fault;       /**< NULL if there was none */
    const settle_decision *decision; /**< NULL while the request is under way */
    settle_usage usage;
    int64_t time_ms;   /**< Unix time at which it was journalled; 0 before that */
    settle_str prompt; /**< from the journal, of a turn that had a fault: its prompt's text */
    /** Milliseconds from sending the request to the end of its response, or SETTLE_UNREPORTED. */
    int64_t duration_ms;
    /** Milliseconds from sending the request to its first block, or SETTLE_UNREPORTED. */
    int64_t first_content_ms;
} settle_attempt;

/** Static names, as the command prints them; NULL for unknown values. */
SETTLE_API const char *settle_fault_kind_name(settle_fault_kind kind);
SETTLE_API const char *settle_decision_kind_name(settle_decision_kind kind);

#ifdef __cplusplus
}
#endif

#endif
