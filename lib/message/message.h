/*
 * Messages. Every record of a history is one: a prompt, an answer or results, which have blocks, or
 * a setup, a compaction or a repair, which have a struct of their own. They are plain data.
 *
 * Invariants:
 * 1. All that a message points to lasts as long as it does.
 * 2. Only prompts, answers and results have blocks.
 * 3. The values of the flags here are stored, so they never change.
 */
#ifndef MESSAGE_MESSAGE_H
#define MESSAGE_MESSAGE_H

#include "message/content.h"

#include <settle/message.h>

enum message_flag {
    MESSAGE_HELD = 1 << 0, /* It is a piece of an answer, or the request for the next piece. */
    MESSAGE_SYNTHETIC =
        1 << 1, /* Its words are settle's or the host's, not the user's or a tool's. */
    MESSAGE_CORRECTED = 1 << 2 /* It is an answer that was not taken, or the reply that says why. */
};

/* Who wrote an answer. */
struct origin {
    settle_dialect dialect;
    settle_str server; /* scheme://host:port; empty if not known, as in a replay. */
    settle_str model;  /* Empty if not known. */
};

struct tool {
    settle_str name;
    settle_str description;
    settle_str schema; /* The JSON Schema of its input. For a free-form tool, of {"input": TEXT}. */
    settle_str members; /* What else its declaration had, in Anthropic's spelling. */
    settle_str grammar; /* What a free-form tool's text has to match, or empty. */
    enum input_form form;
    bool has_regex; /* Its grammar is a regular expression, and not in Lark's syntax. */
    bool is_strict;
};

/* The system prompt and the tools, from this record on. */
struct setup {
    settle_str system;
    struct tool *tools;
    size_t tool_count;
};

/* Makes the records before it smaller in requests. */
struct compaction {
    int64_t kept_from; /* The summary stands for all before this depth; 0 if there is none. */
    settle_str summary;
    settle_str introduction; /* The words that go before the summary. */
    int64_t clip_bytes;      /* Results are clipped to this size; 0 if they are not. */
    settle_str kept_prompt; /* The user's latest prompt, if it follows the summary word for word. */
    bool binds_origin;      /* Only the record's origin gets it. Other models get what it covers. */
};

/* These values are stored, so they never change. */
enum repair_kind {
    REPAIR_REASONING,     /* Thinking and signatures are left out. */
    REPAIR_PLAIN,         /* Answers go as another origin would get them, and roles alternate. */
    REPAIR_MEDIA,         /* A note stands for each attachment. */
    REPAIR_CLIP,          /* Oversized strings keep only their start and their end. */
    REPAIR_WITHHOLD,      /* A note stands for each result, which a server has rejected. */
    REPAIR_CALLS_AS_TEXT, /* Calls and results are told as plain text. */
    REPAIR_CLEAR,         /* A note stands for each result, at the caller's wish. */
    REPAIR_UNMARKED,      /* Requests get no cache marks and no cache key, whatever its range. */
    REPAIR_CONTAINER      /* The containers that answers name are not asked for again. */
};

#define LAST_REPAIR_KIND REPAIR_CONTAINER

/*
 * Changes how the blocks in a range are sent. A result has the place of its call. A repair whose
 * record has an origin binds only that one.
 */
struct repair {
    int64_t from_depth;
    int64_t from_block;
    int64_t until_depth; /* The first place that is not covered; 0 for the repair's own. */
    int64_t until_block;
    enum repair_kind kind;
};

struct settle_message {
    settle_role role;
    unsigned flags;
    struct block *blocks;
    size_t block_count;
    union {
        struct setup *setup;           /* SETTLE_ROLE_SYSTEM */
        struct compaction *compaction; /* SETTLE_ROLE_COMPACTION */
        struct repair *repair;         /* SETTLE_ROLE_REPAIR */
    };
    struct origin origin;

    /* Its place in a conversation. A history sets these, except that a chain counts the depth. */
    int64_t depth; /* From 1. */
    int64_t turn;
    int64_t id;      /* 0 until it is stored. */
    int64_t time_ms; /* Unix time; 0 if it is not known. */

    settle_stop stop;
    bool is_pooled; /* See message_new_in(). */
    settle_usage usage;
    /* What its last request and the output took of the window; or SETTLE_UNREPORTED. */
    int64_t context_tokens;
    int64_t named_window; /* The context window that its origin has named in an error, or 0. */

    settle_str members;  /* What else the provider said of the whole answer, verbatim. */
    settle_str metadata; /* The host's JSON, or empty. */

    size_t capacity;           /* How many blocks, or in a setup tools, there is room for. */
    struct message_view *view; /* Set by message_index(). */
    struct arena arena;        /* `arena.failed` is the message's one sticky failure. */
};

#define USAGE_UNREPORTED ((settle_usage){-1, -1, -1, -1, -1})

/* An empty message, with its role's struct, or NULL. It is released with settle_message_free(). */
settle_message *message_new(settle_role role);

/* One that lives in `pool`, as its first strings and blocks may. Free it before the pool. */
settle_message *message_new_in(struct arena *pool, settle_role role);

/* Makes room for `count` blocks in all. */
bool message_reserve(settle_message *message, size_t count);

/* Adds a block that is borrowed from, or gives NULL. It may move the earlier blocks. */
struct block *message_add(settle_message *message, struct block block);

/* Adds a text block with a copy of `text`, in which bad UTF-8 is mended. */
struct block *message_add_text(settle_message *message, settle_str text);

/* Adds a result whose only part is text. Both strings are copied and mended. */
struct block *message_add_result(settle_message *message, settle_str call_id, settle_str text,
                                 bool is_error);

/* Adds a block of media, which may be NULL if the message's arena has failed. */
struct block *message_add_media(settle_message *message, struct media *media);

/* Adds a copy of another message's block. */
void message_add_copy(settle_message *message, const struct block *block);

/* Adds a tool whose strings are empty to a setup, or gives NULL. It may move the earlier tools. */
struct tool *message_add_tool(settle_message *message);

void message_set_origin(settle_message *message, const struct origin *origin);

/* Its text blocks joined, which is in its arena if there are several. */
settle_str message_text(settle_message *message);

/* Prepares what the public accessors return. Call it last, before a message is handed out. */
settle_status message_index(settle_message *message);

/*
 * Joins the answers among `records`, the pieces of one, into an indexed copy that has the sum of
 * their usage, and all else of the last. NULL if memory runs out.
 */
settle_message *message_join(settle_message *const *records, size_t count, bool with_calls);

/*
 * Moves the blocks of one piece, from its first call on, to the start of the next, since only an
 * answer's last piece may have calls. Both are indexed again.
 */
settle_status message_pass_on_calls(settle_message *piece, settle_message *next);

/* Gives a joined answer what the history has since settled in its last piece: ids and the time. */
void message_follow_stored(settle_message *joined, const settle_message *last);

bool message_has(const settle_message *message, enum block_kind kind);

/* Gives a call another id, which `salt` and its old id decide. */
void message_rename_call(settle_message *message, struct call *call, uint64_t salt);

/* Adds to a total, in which a count stays unreported only while every term is. */
void usage_add(settle_usage *total, const settle_usage *term);

#endif
