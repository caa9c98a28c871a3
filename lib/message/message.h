/*
 * Blocks and messages. Every record of a history is a message.
 *
 * A block holds the neutral view once, and beside it whatever else its provider sent, verbatim, as
 * JSON members without their braces. A dialect puts the two together again for the same origin.
 *
 * Invariants:
 * 1. Every string is valid UTF-8, is followed by a NUL, and lasts as long as the message.
 * 2. A call has a name and an id, neither with a NUL in it, and its text is a JSON object.
 * 3. The values of the enums and flags here are stored, so they never change.
 */
#ifndef MESSAGE_MESSAGE_H
#define MESSAGE_MESSAGE_H

#include "base/arena.h"

#include <settle/message.h>

enum block_flag {
    BLOCK_SIGNED = 1 << 0,      /* it carries a signature or ciphertext */
    BLOCK_ERROR = 1 << 1,       /* a result that reports a failure */
    BLOCK_REFUSAL = 1 << 2,     /* text in which the model declines */
    BLOCK_LOCAL_ID = 1 << 3,    /* the provider gave the call no id */
    BLOCK_SERVER_CALL = 1 << 4, /* paired by `id` with the next */
    BLOCK_SERVER_RESULT = 1 << 5,
    BLOCK_JOINED = 1 << 6, /* it shares its wrapping object with the block before it */
    BLOCK_FORM_SHIFT = 8   /* from this bit up, a dialect notes which of its forms it had */
};

struct settle_block {
    settle_block_kind kind;
    unsigned flags;
    settle_str text;
    settle_str id;
    settle_str name;
    settle_str members; /* the other members of the block's own object */
    settle_str outer;   /* those of an object that wraps it; of a tool, its schema */
};

/* About how many bytes a block takes in a request. */
static inline size_t
block_size(const struct settle_block *block)
{
    enum { FRAMING = 64 };

    return FRAMING + block->text.size + block->id.size + block->name.size + block->members.size +
           block->outer.size;
}

enum message_flag {
    MESSAGE_HELD = 1 << 0,     /* a piece of an answer, which a later message goes on with */
    MESSAGE_SYNTHETIC = 1 << 1 /* settle's own words: closing results, or a request to go on */
};

struct origin {
    settle_dialect dialect;
    settle_str server; /* scheme://host:port; empty if not known, as in a replay */
    settle_str model;  /* empty if not known */
};

struct settle_message {
    settle_role role;
    unsigned flags;
    settle_stop stop;
    bool is_pooled; /* not stored: see message_new_in() */
    struct origin origin;
    settle_usage usage;
    settle_str members; /* what else the provider said of the whole answer */
    /*
     * A compaction's text stands for all before `from_depth` (0: it has none), and results before
     * it are clipped to `clip_bytes` (0: they are not). Its first block, in `outer`, has the words
     * that introduce the summary. A repair leaves reasoning out from `from_block` of `from_depth`
     * to itself.
     */
    int64_t from_depth;
    int64_t from_block;
    int64_t clip_bytes;
    struct settle_block *blocks;
    size_t block_count;

    /* The rest is not part of the record's body. */
    int64_t depth; /* its place in the conversation, from 1 */
    int64_t turn;
    size_t block_capacity;
    settle_str text; /* this and the next three are set by message_index() */
    settle_str thinking;
    const struct settle_block **calls;
    size_t call_count;
    struct arena arena; /* `arena.failed` is the message's one sticky failure */
};

#define USAGE_UNREPORTED ((settle_usage){-1, -1, -1, -1, -1})

/* An empty message, or NULL. It is released with settle_message_free(). */
settle_message *message_new(settle_role role);

/* One that lives in `pool`, as its first strings and blocks may. Free it before the pool. */
settle_message *message_new_in(struct arena *pool, settle_role role);

/* Makes room for `count` blocks in all. */
bool message_reserve(settle_message *message, size_t count);

/* Adds a block whose strings are empty, or gives NULL. It may move the earlier blocks. */
struct settle_block *message_add(settle_message *message, settle_block_kind kind);

/* Adds a block with a copy of `text`, in which bad UTF-8 is mended. */
struct settle_block *message_add_text(settle_message *message, settle_block_kind kind,
                                      settle_str text);

/* Adds a copy of another message's block. */
void message_add_copy(settle_message *message, const struct settle_block *block);

void message_set_origin(settle_message *message, const struct origin *origin);

/* Prepares what the public accessors return. Call it last, before a message is handed out. */
settle_status message_index(settle_message *message);

/*
 * Joins the answers among `records`, the pieces of one, into an indexed copy that has the stop and
 * origin of the last, and the sum of their usage. NULL if memory runs out.
 */
settle_message *message_join(settle_message *const *records, size_t count, bool with_calls);

bool message_has(const settle_message *message, settle_block_kind kind);

/* Gives a call another id, which `salt` and its old id decide. */
void message_rename_call(settle_message *message, struct settle_block *call, uint64_t salt);

/* Adds to a total, in which a count stays unreported only while every term is. */
void usage_add(settle_usage *total, const settle_usage *term);

#endif
