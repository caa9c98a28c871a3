/** Events: an answer as it arrives, all of it provisional until SETTLE_EVENT_COMMIT. */
#ifndef SETTLE_EVENT_H
#define SETTLE_EVENT_H

#include <settle/fault.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum settle_event_kind {
    SETTLE_EVENT_BLOCK_START, /**< `text` is the tool's name or the block's type, if known yet */
    SETTLE_EVENT_DELTA,     /**< `text` is more of the block: whole UTF-8 characters, never none */
    SETTLE_EVENT_BLOCK_END, /**< no more deltas; the block can still be retracted */
    SETTLE_EVENT_RETRACT,   /**< take back all that was shown of the block; `text` is all of it */
    /* Only a turn gives these: */
    SETTLE_EVENT_REQUEST,  /**< `attempt` is about to be sent */
    SETTLE_EVENT_DECISION, /**< `attempt` had a fault, and has its decision */
    SETTLE_EVENT_COMMIT,   /**< the turn is on disk; settle_turn_message() has the answer */
    SETTLE_EVENT_FAIL      /**< the turn is over, with `fault`, and every block was retracted */
} settle_event_kind;

/** It and all that it points to last until the callback returns. */
typedef struct settle_event {
    settle_event_kind kind;
    settle_block_kind block_kind;
    uint64_t block;  /**< from 1, never reused in a stream or a turn; 0 if not about a block */
    settle_str text; /**< not NUL-terminated */
    const settle_attempt *attempt;
    const settle_fault *fault;
    void *internal;
} settle_event;

typedef void settle_event_fn(const settle_event *event, void *user);

/** One finished top-level member of a call's arguments. This struct will not grow. */
typedef struct settle_preview_member {
    settle_str name;
    settle_value_type type;
    settle_str text; /**< a string decoded; any other value as JSON */
} settle_preview_member;

/** A call's unfinished arguments, for display. It has no call id: nothing can be run from it. */
typedef struct settle_preview {
    const settle_preview_member *members; /**< in order; later previews only add to them */
    size_t member_count;
    bool in_string;     /**< a string value, at any depth, is in progress */
    settle_str pointer; /**< if so, its JSON Pointer, such as "/edits/0/content" */
    settle_str text;    /**< and its decoded text so far, in whole characters */
} settle_preview;

/**
 * View the arguments of the call that an event is about. Call it from the event's callback, as
 * often or as seldom as you like: the total cost is linear in the size of the arguments. The view
 * stops growing where they stop being JSON.
 * @param[out] out Lasts until the callback returns. Its strings are not NUL-terminated.
 * @retval SETTLE_ERR_USAGE The event is not about a SETTLE_BLOCK_CALL.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_event_preview(const settle_event *event,
                                                              const settle_preview **out);

#ifdef __cplusplus
}
#endif

#endif
