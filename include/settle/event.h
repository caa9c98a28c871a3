/* Events: an answer as it arrives, all of it provisional until SETTLE_EVENT_COMMIT. */
#ifndef SETTLE_EVENT_H
#define SETTLE_EVENT_H

#include <settle/fault.h>

#ifdef __cplusplus
extern "C" {
#endif

/** What a settle_event reports. New values are added only at the end, so ignore unknown ones. */
typedef enum settle_event_kind {
    /**
     * A provisional block begins. `text` is a call's tool name, or the provider's type for
     * SETTLE_BLOCK_OTHER, if that is known yet.
     */
    SETTLE_EVENT_BLOCK_START,
    /** A provisional block grows by `text`, which is one or more whole UTF-8 characters. */
    SETTLE_EVENT_DELTA,
    /** A block will have no more deltas. It can still be retracted. */
    SETTLE_EVENT_BLOCK_END,
    /** A block is discarded, so take back all that was shown of it. `text` is all of it. */
    SETTLE_EVENT_RETRACT,
    /** A turn is about to send the request of `attempt`. A bare stream never gives this. */
    SETTLE_EVENT_REQUEST,
    /** A turn's `attempt` had `fault`, and now has its decision. A bare stream never gives this. */
    SETTLE_EVENT_DECISION,
    /** A turn is on disk, and settle_turn_message() has its answer. It is the turn's last event. */
    SETTLE_EVENT_COMMIT,
    /** A turn has failed with `fault`, and every block was retracted. It is its last event. */
    SETTLE_EVENT_FAIL,
    /** A turn is on disk, and with it `loss`. Each comes just before SETTLE_EVENT_COMMIT. */
    SETTLE_EVENT_LOSS
} settle_event_kind;

/**
 * What a stream or a turn tells its host as it goes. The event and all that it points to last until
 * the callback returns. It may gain members at its end.
 */
typedef struct settle_event {
    /** What has happened, which says which other members have a meaning. */
    settle_event_kind kind;
    /** The kind of the block that the event is about. It means nothing if `block` is 0. */
    settle_block_kind block_kind;
    /** The block's number, from 1 and never reused in a stream or a turn; 0 for no block. */
    uint64_t block;
    /**
     * A block's name at its start, the new text of a delta, or all the text of a retracted block.
     * It is not NUL-terminated.
     */
    settle_str text;
    /** The turn's latest attempt; NULL before its first, and in an event about a block. */
    const settle_attempt *attempt;
    /** The attempt's fault in SETTLE_EVENT_DECISION, the turn's in SETTLE_EVENT_FAIL, or NULL. */
    const settle_fault *fault;
    /** The library's own, for settle_event_preview(). Do not use it. */
    void *internal;
    /**
     * Whether the text of a delta is the model's commentary on its work, and not its final answer.
     * settle_message_text() sets that off by a blank line, or leaves it out of structured output.
     */
    bool is_commentary;
    /** What is left out of requests from now on, in SETTLE_EVENT_LOSS; else NULL. */
    const settle_loss *loss;
} settle_event;

/**
 * Receives each event, inside the call that feeds the stream or steps the turn. It must not feed,
 * step or free either one. It may call settle_event_preview(), settle_turn_cancel(), and the
 * functions that take a const turn.
 */
typedef void settle_event_fn(const settle_event *event, void *user);

/** One finished top-level member of a call's provisional arguments. This struct will not grow. */
typedef struct settle_preview_member {
    /** The member's name, decoded. It is not NUL-terminated. */
    settle_str name;
    /** The JSON type of the member's value. */
    settle_value_type type;
    /** The member's value: a string decoded, and any other as JSON. It is not NUL-terminated. */
    settle_str text;
} settle_preview_member;

/**
 * A call's unfinished arguments, for display. It has no call id, so nothing can be run from it. It
 * lasts until the event's callback returns, and may gain members at its end.
 */
typedef struct settle_preview {
    /** The top-level arguments that are finished, in order. Later previews only add to them. */
    const settle_preview_member *members;
    /** How many elements `members` has. */
    size_t member_count;
    /** Whether a string value, at any depth, is in progress; `pointer` and `text` describe it. */
    bool in_string;
    /** The JSON Pointer of the string in progress, such as "/edits/0/text"; not NUL-terminated. */
    settle_str pointer;
    /** The string in progress so far, decoded, in whole characters; not NUL-terminated. */
    settle_str text;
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

/**
 * Keeps events until the host takes them, for a host that would rather pull than be called, as an
 * iterator does. Use it on the thread that feeds its stream or steps its turn.
 */
typedef struct settle_event_queue settle_event_queue;

/**
 * Make an empty queue of events.
 * @param[out] out The caller releases it with settle_event_queue_free(). It is NULL on failure.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_event_queue_new(settle_event_queue **out);

/** Release a queue, and the events that were not taken. NULL is harmless. */
SETTLE_API void settle_event_queue_free(settle_event_queue *queue);

/**
 * Add a copy of an event to `queue`, which is a settle_event_queue. This is a settle_event_fn, to
 * be given to settle_turn_on_event() or settle_stream_on_event() with the queue as its `user`.
 */
SETTLE_API void settle_event_queue_add(const settle_event *event, void *queue);

/**
 * Take the oldest event from a queue. Its attempt and its fault are as they were when it was added,
 * but their strings are the turn's, so take a turn's events before you free the turn.
 * @param[out] out NULL if the queue is empty. It lasts until an event is next added or taken.
 * @retval SETTLE_ERR_NOMEM An event was lost, so the queue gives no more. Cancel its turn.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_event_queue_take(settle_event_queue *queue,
                                                                 const settle_event **out);

/**
 * View the arguments of a call, as far as its deltas have been taken from a queue. This is for
 * pulled events what settle_event_preview() is for a callback, and has the same cost.
 * @param block    The `block` of an event about the call.
 * @param[out] out Lasts until an event is next taken. Its strings are not NUL-terminated.
 * @retval SETTLE_ERR_USAGE The start of no such call has been taken, or its retraction has.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_event_queue_preview(settle_event_queue *queue,
                                                                    uint64_t block,
                                                                    const settle_preview **out);

#ifdef __cplusplus
}
#endif

#endif
