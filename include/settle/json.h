/*
 * The library's values as JSON that is the same in every dialect. The command prints this form, and
 * the packages for other languages read it. docs/command.md lists the members.
 *
 * Each function writes one JSON value in valid UTF-8, with no line break. `*json` is
 * NUL-terminated, and the caller releases it with settle_free(); `*size` is its bytes, without the
 * NUL. Each fails only with SETTLE_ERR_NOMEM, unless it says otherwise.
 *
 * What was not reported is null. An id is a string, since many readers of JSON round a number past
 * 2^53. Objects may gain members.
 */
#ifndef SETTLE_JSON_H
#define SETTLE_JSON_H

#include <settle/turn.h>

#ifdef __cplusplus
extern "C" {
#endif

/** How much of a value its JSON has. */
typedef enum settle_json_detail {
    /** What the command prints. */
    SETTLE_JSON_BRIEF,
    /**
     * Also all else that the accessors give, for a host that keeps only the JSON. A message gains
     * `text`, `thinking` and `tool_calls`; a result's media its `data` in base64; a fault `stop`,
     * `wait_ms` and `had_effects`; and an attempt its `headers`, as [name, value] pairs.
     */
    SETTLE_JSON_FULL,
    /** As in full, but a committed answer lacks `blocks` and `message`, which repeat its text. */
    SETTLE_JSON_LEAN
} settle_json_detail;

/** Write a message as an object with its `role` and its `blocks`, and an answer with its origin. */
SETTLE_API SETTLE_MUST_USE settle_status settle_json_message(const settle_message *message,
                                                             settle_json_detail detail, char **json,
                                                             size_t *size);

/** Write a message's tool calls as an array of objects, each with `id`, `name` and `input`. */
SETTLE_API SETTLE_MUST_USE settle_status settle_json_calls(const settle_message *message,
                                                           char **json, size_t *size);

/** Write token counts as an object, with null for each that was not reported. */
SETTLE_API SETTLE_MUST_USE settle_status settle_json_usage(const settle_usage *usage, char **json,
                                                           size_t *size);

/** Write a fault as an object with its `kind`, its `message`, and what the server said of it. */
SETTLE_API SETTLE_MUST_USE settle_status settle_json_fault(const settle_fault *fault,
                                                           settle_json_detail detail, char **json,
                                                           size_t *size);

/** Write a decision as an object with `kind`, `reason` and `wait_ms`. */
SETTLE_API SETTLE_MUST_USE settle_status settle_json_decision(const settle_decision *decision,
                                                              char **json, size_t *size);

/** Write a loss as an object with `kind` and `message`. */
SETTLE_API SETTLE_MUST_USE settle_status settle_json_loss(const settle_loss *loss, char **json,
                                                          size_t *size);

/** Write an attempt as an object, with its fault as `error` and its `decision` if it has them. */
SETTLE_API SETTLE_MUST_USE settle_status settle_json_attempt(const settle_attempt *attempt,
                                                             settle_json_detail detail, char **json,
                                                             size_t *size);

/** Write an entry of a history's list as an object with `name`, `turns`, `time_ms` and metadata. */
SETTLE_API SETTLE_MUST_USE settle_status
settle_json_conversation(const settle_conversation *conversation, char **json, size_t *size);

/** Write what an import found as an object with `kind`, `index` and `message`. */
SETTLE_API SETTLE_MUST_USE settle_status settle_json_finding(const settle_finding *finding,
                                                             char **json, size_t *size);

/**
 * Write an event as an object whose `type` is "start", "text", "thinking", "input", "end",
 * "retract", "request", "decision", "loss", "commit" or "fail".
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_json_event(const settle_event *event,
                                                           settle_json_detail detail, char **json,
                                                           size_t *size);

/**
 * Write a valid answer as an object whose `outcome` is "committed", with its provider's JSON as
 * `message`. In full it also has all the members of settle_json_message().
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_json_committed(const settle_message *answer,
                                                               settle_json_detail detail,
                                                               char **json, size_t *size);

/** Write a failure as an object whose `outcome` is "discarded", with `error` and `decision`. */
SETTLE_API SETTLE_MUST_USE settle_status settle_json_discarded(
    settle_dialect dialect, const settle_usage *usage, const settle_fault *fault,
    const settle_decision *decision, settle_json_detail detail, char **json, size_t *size);

/**
 * Write how a response ended, as settle_json_committed() or settle_json_discarded() does.
 * @retval SETTLE_ERR_USAGE The stream has not ended.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_json_stream_outcome(const settle_stream *stream,
                                                                    settle_json_detail detail,
                                                                    char **json, size_t *size);

/**
 * Write how a turn ended, as settle_json_stream_outcome() does, with its `losses` and `attempts`.
 * In full, an answer that the history rejected is the message `unstored`.
 * @retval SETTLE_ERR_USAGE The turn has not ended.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_json_turn_outcome(const settle_turn *turn,
                                                                  settle_json_detail detail,
                                                                  char **json, size_t *size);

#ifdef __cplusplus
}
#endif

#endif
