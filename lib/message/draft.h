/*
 * The provisional blocks of one attempt. A dialect turns each frame into operations on a draft, and
 * the draft gives the events.
 *
 * Invariants:
 * 1. Each operation either sets `has_changed` or is described by `effect`. A dialect changes a
 * block's fields by itself only in a frame that opened it or called draft_touch(), but for the step
 * to FRAGMENTS_SEPARATE, after which a frame does no more than its `effect`. Learned shapes rest on
 * this, and on the dialect keeping all else that it remembers in `state`.
 * 2. The first failure sticks, and later operations do nothing, so dialects need no checks.
 * 3. A block that was started is, in the end, either in the message or retracted.
 */
#ifndef MESSAGE_DRAFT_H
#define MESSAGE_DRAFT_H

#include "base/map.h"
#include "message/aliases.h"
#include "message/limits.h"
#include "message/message.h"
#include "message/stops.h"
#include "json/lexer.h"
#include "json/shape.h"

/* JSON members that are kept for the provider: some verbatim, some built up from several frames. */
struct extras {
    struct buf members;
    struct buf notes;
};

/* What a dialect notes of a block. The bits below these are its own, and become the `form`. */
enum draft_flag {
    DRAFT_FORM_BITS = UINT8_MAX,
    DRAFT_SIGNED = 1 << 8,
    DRAFT_REFUSAL = 1 << 9,
    DRAFT_JOINED = 1 << 10,
    DRAFT_SERVER_CALL = 1 << 11,
    DRAFT_SERVER_RESULT = 1 << 12,
    DRAFT_COMMENTARY = 1 << 13
};

enum draft_block_state { DRAFT_OPEN, DRAFT_CLOSED, DRAFT_RETRACTED };

/* How the fragments of a call's arguments have come, in a dialect whose gateways echo them. */
enum fragments {
    FRAGMENTS_UNWATCHED,  /* They are only ever joined. */
    FRAGMENTS_CUMULATIVE, /* Each has repeated the one before it. */
    FRAGMENTS_SEPARATE    /* Some fragment has not. */
};

struct draft_block {
    settle_block_kind kind;
    enum draft_block_state state;
    unsigned flags;
    int32_t high_surrogate; /* that ended the last delta; else 0 */
    uint64_t number;        /* its id in events */
    int64_t rank;        /* the message has its blocks in this order; at first twice the number */
    settle_str id, name; /* A call has the name that is on the wire. */
    settle_str whole_input; /* its text, if no fragment comes */
    bool has_input;         /* of SETTLE_BLOCK_OTHER: its text is its member "input" */
    enum input_form form;   /* Of a call. See free_form.h for those that are not INPUT_JSON. */
    enum fragments fragments;
    size_t last_fragment; /* While they are cumulative, the last starts at this byte of `text`. */
    /* An earlier call that this one may only be sending again. It is dropped if it is the same. */
    const struct draft_block *original;
    struct buf text;
    settle_str moved_text; /* the same, once draft_seal() has given it to the message */
    struct extras own, wrapper;
    struct json_lexer lexer;
    struct json_preview *preview;
};

/* What a server counts, in its own sense of each word; its dialect makes a settle_usage of them. */
enum counter {
    COUNTER_INPUT,
    COUNTER_OUTPUT,
    COUNTER_TOTAL,
    COUNTER_CACHE_READ,
    COUNTER_CACHE_WRITE,
    COUNTER_THINKING,
    COUNTER_TOOL_INPUT,
    COUNTER_COUNT
};

enum ending {
    ENDING_NONE,
    ENDING_SIGNALLED, /* the answer is whole if the body now ends cleanly */
    ENDING_FINAL,     /* it is whole even if the connection now breaks */
    ENDING_CLOSED     /* and all but errors is ignored from here on */
};

enum { DRAFT_STATE_BYTES = 48 };

/* The arena of a short answer holds about this much, as a draft and again as a message. */
enum { DRAFT_USUAL_BYTES = 1000 };

struct draft {
    struct shape_sink sink;
    const struct limits *limits;
    const struct aliases *aliases; /* By these, events and the message get the caller's names. */
    struct json_tape *tape;        /* the frame's; draft_seal() parses with it too */
    struct shape_effect effect;
    bool has_changed;
    void *state; /* the dialect's: DRAFT_STATE_BYTES, zeroed at first */

    struct buf blocks; /* of pointers */
    uint64_t last_number;
    struct buf bindings;
    struct map keys; /* The index of each binding but the latest ones. */
    struct extras extras;
    settle_str model;
    int64_t counters[COUNTER_COUNT];
    settle_usage iterations; /* The sum over the model's runs, if the server lists them. */
    int64_t context_tokens;  /* What the last of those left in the window; or SETTLE_UNREPORTED. */
    bool has_effects;
    bool is_structured; /* The answer has to follow a schema. */

    enum ending ending;
    struct stop_row stop;    /* without a reason until one arrives */
    settle_str continuation; /* The token for the rest of a paused answer, as JSON; or empty. */

    bool has_failed;
    settle_fault_kind fault;
    settle_str fault_text;

    struct draft_block spare; /* what a failed draft opens */
    struct arena arena;
};

/* Both arguments are borrowed. It can fail as any operation does. */
void draft_init(struct draft *draft, const struct limits *limits, struct json_tape *tape);
void draft_fini(struct draft *draft);

void draft_fail(struct draft *draft, settle_fault_kind kind, const char *format, ...)
    PRINTF_LIKE(3, 4);
void draft_fail_limit(struct draft *draft, settle_limit limit);
void draft_fail_memory(struct draft *draft);

/* Counts what a buffer has gained against the limit on content, and takes on its failure. */
void draft_charge(struct draft *draft, const struct buf *grown, size_t size_before);

static inline void
draft_touch(struct draft *draft)
{
    draft->has_changed = true;
}

static inline size_t
draft_block_count(const struct draft *draft)
{
    return BUF_COUNT(&draft->blocks, void *);
}

/* The bytes that it has kept so far, as they count against the limit on content. */
static inline size_t
draft_content_size(const struct draft *draft)
{
    return (size_t)draft->limits->of[SETTLE_LIMIT_CONTENT_BYTES] - draft->sink.content_room;
}

static inline struct draft_block *
draft_block_at(const struct draft *draft, size_t index)
{
    return BUF_ITEMS(&draft->blocks, struct draft_block *)[index];
}

/*
 * Zeroed memory, or a decoded name or id, that lasts as long as the draft. NULL or "" on failure.
 */
void *draft_alloc(struct draft *draft, size_t size);
settle_str draft_copy(struct draft *draft, struct json *string);
settle_str draft_adopt(struct draft *draft, struct buf *text);

/* Starts a block. `name` may be absent. */
struct draft_block *draft_open(struct draft *draft, settle_block_kind kind, struct json *name);

/* The same with a name that lasts as long as the draft. */
struct draft_block *draft_open_named(struct draft *draft, settle_block_kind kind, settle_str name);

/* A block's name as the caller knows it. */
settle_str draft_shown_name(const struct draft *draft, const struct draft_block *block);

/* Appends a JSON string's text. Any other value adds nothing. */
void draft_append(struct draft *draft, struct draft_block *block, struct json *string);

/* Appends valid UTF-8. */
void draft_append_text(struct draft *draft, struct draft_block *block, settle_str text);

/* Appends arguments, which some servers give as a string and some as an object. */
void draft_append_arguments(struct draft *draft, struct draft_block *block, struct json *value);

/* Retracts a block, and starts another with nothing in it that takes its place. */
struct draft_block *draft_restart(struct draft *draft, struct draft_block *block);

/* Makes a string the block's whole text. If that contradicts what was shown, gives a new block. */
struct draft_block *draft_replace(struct draft *draft, struct draft_block *block,
                                  struct json *string);

/* The same with valid UTF-8. */
struct draft_block *draft_replace_text(struct draft *draft, struct draft_block *block,
                                       settle_str whole);

/* Whether a block's text is one closed JSON object so far. */
bool draft_input_is_whole(struct draft *draft, struct draft_block *block);

void draft_close(struct draft *draft, struct draft_block *block);
void draft_retract(struct draft *draft, struct draft_block *block);
void draft_retract_all(struct draft *draft);

/* The bytes that the model has written in all its blocks, retracted or not. */
size_t draft_written_size(const struct draft *draft);

/* Retracts all but text that is not blank. Unless `into` is NULL, it gets a copy of that text. */
void draft_keep_only_text(struct draft *draft, settle_message *into);

/* A dialect's own index of blocks and items. It chooses what the three numbers mean. */
struct draft_key {
    int64_t space, major, minor;
};

void draft_bind(struct draft *draft, struct draft_key key, void *value);
void *draft_lookup(const struct draft *draft, struct draft_key key);

/* A string as a number for a key. */
int64_t draft_key_of(struct json *string);

/* Stores a count, if `value` is one. A 0 never replaces another: gateways use it for "none". */
void draft_count(struct draft *draft, enum counter counter, struct json *value);

/* Takes the model's name from the first frame that has one. */
void draft_name_model(struct draft *draft, struct json *name);

/*
 * Takes a stop reason, with its meaning, such as stop_find() gives. Any that is no success outranks
 * a later one. `detail`, if it is there, has the server's own words for it.
 */
void draft_stop(struct draft *draft, struct stop_row meaning, settle_str reason,
                struct json *detail);

void draft_end(struct draft *draft, enum ending ending);

#endif
