/* What went wrong with an attempt, and what is done about it. */
#ifndef SETTLE_FAULT_H
#define SETTLE_FAULT_H

#include <settle/message.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * Why an attempt or a turn has no answer. docs/recovery.md gives the decision for each kind. New
 * values are added only at the end.
 */
typedef enum settle_fault_kind {
    /** The server rejected the request because too many came too fast. A turn backs off. */
    SETTLE_FAULT_RATE_LIMIT,
    /** The server has no capacity just now. A turn backs off, and falls back if it lasts. */
    SETTLE_FAULT_OVERLOADED,
    /** The server failed, or sent an error that no other kind describes. A turn backs off. */
    SETTLE_FAULT_SERVER,
    /** The server timed out, or SETTLE_OPTION_ATTEMPT_TIMEOUT_MS passed. A turn backs off. */
    SETTLE_FAULT_TIMEOUT,
    /** No byte arrived within SETTLE_OPTION_STALL_TIMEOUT_MS. A turn backs off. */
    SETTLE_FAULT_STALL,
    /** The server's name was not found, or no connection could be made. A turn backs off. */
    SETTLE_FAULT_CONNECT,
    /** The connection broke before the response had ended. A turn backs off. */
    SETTLE_FAULT_RESET,
    /** The response ended before its last frame, with no error. A turn backs off. */
    SETTLE_FAULT_CUT,
    /** The response breaks the rules of HTTP, of JSON or of its dialect. A turn backs off. */
    SETTLE_FAULT_MALFORMED,
    /** The answer has no stop reason, or one that settle does not know. A turn backs off. */
    SETTLE_FAULT_UNKNOWN_STOP,
    /** The answer has nothing but blanks or thinking. A turn backs off. */
    SETTLE_FAULT_EMPTY,
    /** A tool call is missing, or lacks a name or a JSON object of arguments. A turn backs off. */
    SETTLE_FAULT_INVALID_CALL,
    /** The token limit cut the answer. A turn continues its text, or else raises the limit. */
    SETTLE_FAULT_MAX_TOKENS,
    /** The server paused its own tools' work on the answer. A turn asks it to continue. */
    SETTLE_FAULT_PAUSED,
    /** A refusal by the model or its filter took the answer's place. A turn falls back. */
    SETTLE_FAULT_FILTERED,
    /** The server has no such model, or nothing at that path. A turn falls back. */
    SETTLE_FAULT_UNKNOWN_MODEL,
    /** An allowance is spent, which a short wait will not restore. A turn falls back. */
    SETTLE_FAULT_QUOTA,
    /** The request is too large for the model's window or for its server. A turn compacts. */
    SETTLE_FAULT_OVERFLOW,
    /** The server rejected earlier reasoning or its signature. A turn leaves that out for good. */
    SETTLE_FAULT_STALE_REASONING,
    /** The server rejected the token limit, and named its highest. A turn lowers the limit. */
    SETTLE_FAULT_LIMIT_TOO_HIGH,
    /** The server rejected the key, or the key lacks a permission. A turn fails. */
    SETTLE_FAULT_AUTH,
    /** The account has no credit left, or cannot be charged. A turn fails. */
    SETTLE_FAULT_BILLING,
    /** The server's TLS certificate is not trusted, or the CA file is bad. A turn fails. */
    SETTLE_FAULT_CERTIFICATE,
    /** The server rejected the request for a reason that settle cannot remove. A turn fails. */
    SETTLE_FAULT_BAD_REQUEST,
    /** The response is in a form that settle cannot read, such as gzip or UTF-16. A turn fails. */
    SETTLE_FAULT_WRONG_FORMAT,
    /** The response is past one of settle's own limits, which the message names. A turn fails. */
    SETTLE_FAULT_TOO_LARGE,
    /** The host's validate hook returned false. With a note the model corrects it; else a turn
       fails. */
    SETTLE_FAULT_VETOED,
    /** The host cancelled the turn, or freed the client that ran it. The turn ends at once. */
    SETTLE_FAULT_CANCELLED,
    /** SETTLE_OPTION_TURN_TIMEOUT_MS has passed. The turn ends at once. */
    SETTLE_FAULT_DEADLINE,
    /** Another writer changed the conversation first. settle_turn_commit() can save the answer. */
    SETTLE_FAULT_CONFLICT,
    /** The history could not be read or written. settle_turn_commit() can save any answer. */
    SETTLE_FAULT_STORE,
    /** The turn sent nothing, for want of a model, a key, a prompt or a tool's result. */
    SETTLE_FAULT_USAGE,
    /** Memory ran out. The turn ends at once. */
    SETTLE_FAULT_NO_MEMORY,
    /** The model was stuck repeating a short phrase. A turn asks once more, then falls back. */
    SETTLE_FAULT_REPETITION,
    /**
     * A call names no tool or breaks its tool's schema, or the answer breaks the turn's schema or
     * its tool choice. A turn has the model correct it.
     */
    SETTLE_FAULT_INVALID_INPUT
} settle_fault_kind;

/**
 * What went wrong with an attempt or a turn. It lasts as long as what gave it, and may gain members
 * at its end. Its strings are valid UTF-8, but may hold a server's control characters.
 */
typedef struct settle_fault {
    /** The class of the fault, to branch on. */
    settle_fault_kind kind;
    /** The server's own words, with keys masked, or settle's if it gave none. It is never NULL. */
    const char *message;
    /** The server's code or type for the error, such as "overloaded_error"; "" if it gave none. */
    const char *code;
    /** The server's id for the request, to quote to its provider; "" if it gave none. */
    const char *request_id;
    /** The HTTP status of the response, or 0 if none arrived. */
    int status;
    /** The answer's stop reason, or SETTLE_STOP_NONE if none arrived. */
    settle_stop stop;
    /** The wait that the server asked for, in milliseconds, or SETTLE_UNREPORTED. */
    int64_t wait_ms;
    /** The byte of the response's body, from 0, at which it broke. */
    uint64_t offset;
    /** The frame (server-sent event), from 1, in or after which the body broke; 0 before any. */
    uint64_t event;
    /** Whether a server-run MCP call had begun, so that a retry may repeat its effects. */
    bool had_effects;
} settle_fault;

/** What a turn does after an attempt. New values are added only at the end. */
typedef enum settle_decision_kind {
    /** Take the answer as it is, and write it to the history. */
    SETTLE_DECISION_COMMIT,
    /** Wait, and then ask the same model again. */
    SETTLE_DECISION_BACKOFF,
    /** Start the answer over on the config's next model. */
    SETTLE_DECISION_FALLBACK,
    /** Ask again with a higher token limit. */
    SETTLE_DECISION_RAISE,
    /** Hold what arrived as a piece of the answer, and ask for the rest. */
    SETTLE_DECISION_CONTINUE,
    /** Summarise older turns or clip large results, and then ask again. */
    SETTLE_DECISION_COMPACT,
    /** Remove the cause that the server named, stale reasoning or a token limit, and ask again. */
    SETTLE_DECISION_REPAIR,
    /** End the turn without an answer, and leave the conversation as it was. */
    SETTLE_DECISION_FAIL,
    /**
     * Give the model its answer back with what is wrong, and ask again. None of its calls is run.
     */
    SETTLE_DECISION_CORRECT
} settle_decision_kind;

/**
 * What is done after an attempt, and why. It lasts as long as what gave it, and may gain members at
 * its end.
 */
typedef struct settle_decision {
    /** What the turn does next. */
    settle_decision_kind kind;
    /** The milliseconds that the turn waits before its next request; 0 for no wait. */
    int64_t wait_ms;
    /** Why it was decided, for a person. It is never NULL. */
    const char *reason;
} settle_decision;

/** What a repair or a compaction leaves out of requests. New values are added only at the end. */
typedef enum settle_loss_kind {
    /** Thinking, and the signatures that go with it. */
    SETTLE_LOSS_REASONING,
    /** A provider's own blocks in answers, such as those of a web search. */
    SETTLE_LOSS_SERVER_BLOCKS,
    /** Images, documents and other attachments. A note stands in the place of each. */
    SETTLE_LOSS_MEDIA,
    /** The middle of a long result, call input or prompt. */
    SETTLE_LOSS_CLIPPED,
    /** Tool results. A note stands in the place of each. */
    SETTLE_LOSS_WITHHELD,
    /** Older messages, for which a summary stands. */
    SETTLE_LOSS_SUMMARISED,
    /** Parts of older messages that not even their summary covers. */
    SETTLE_LOSS_DROPPED
} settle_loss_kind;

/**
 * Something that is left out of requests from now on. The history still has it. This struct will
 * not grow.
 */
typedef struct settle_loss {
    /** What sort of thing is left out. */
    settle_loss_kind kind;
    /** How much is left out, as one line for a person. */
    const char *message;
} settle_loss;

/** Receives a loss, which lasts until it returns. */
typedef void settle_loss_fn(const settle_loss *loss, void *user);

/**
 * One request of a turn and how it ended, which is also an entry of the journal. It lasts as long
 * as the turn or the callback that gave it, and may gain members at its end.
 */
typedef struct settle_attempt {
    /** The attempt's place in its turn, from 1. */
    int number;
    /** Whether it asked for a summary of older turns, and not for the answer. */
    bool is_summary;
    /** Whether what it produced was committed. If not, its tokens count as wasted. */
    bool is_kept;
    /** The dialect of the request; SETTLE_DIALECT_AUTO if a replayed response did not show one. */
    settle_dialect dialect;
    /** The name of the model that was asked; "" if that is not known. */
    const char *model;
    /** The server's id for the request, to quote to its provider; "" if it gave none. */
    const char *request_id;
    /** What went wrong with the attempt, or NULL if nothing has. */
    const settle_fault *fault;
    /** What was done after the attempt; NULL while its request is under way. */
    const settle_decision *decision;
    /** The tokens that the response reported, whether or not it was valid. */
    settle_usage usage;
    /** The Unix time, in milliseconds, at which it entered the journal; 0 before that. */
    int64_t time_ms;
    /**
     * The text of the prompt, in an attempt that was read from the journal and whose turn had a
     * fault, so that a failed turn does not lose it. Otherwise it is empty.
     */
    settle_str prompt;
    /**
     * The milliseconds from sending the request to the end of its response. It is SETTLE_UNREPORTED
     * until then, for a stream that the host ran itself, and in what version 0.1.0 journalled.
     */
    int64_t duration_ms;
    /**
     * The milliseconds from sending the request to the start of the answer's first block. It is
     * SETTLE_UNREPORTED if no block came, or if the attempt was not timed.
     */
    int64_t first_content_ms;
    /**
     * What the turn's repairs and compactions newly left out. Only the last attempt of a turn that
     * commits has any.
     */
    const settle_loss *losses;
    /** How many `losses` there are. */
    size_t loss_count;
    /**
     * The response's headers as "Name: value" lines, ended by NULL, with keys masked. It is NULL
     * until the response has ended, and in the journal, which does not keep them.
     */
    const char *const *headers;
} settle_attempt;

/** A fault's static name, such as "rate_limit", as the command prints it; NULL if it is unknown. */
SETTLE_API const char *settle_fault_kind_name(settle_fault_kind kind);

/** A loss's static name, such as "withheld", as the command prints it; NULL if it is unknown. */
SETTLE_API const char *settle_loss_kind_name(settle_loss_kind kind);

/** A decision's static name, such as "backoff", as the command prints it; NULL if it is unknown. */
SETTLE_API const char *settle_decision_kind_name(settle_decision_kind kind);

#ifdef __cplusplus
}
#endif

#endif
