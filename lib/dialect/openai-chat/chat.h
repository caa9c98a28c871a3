/* OpenAI's Chat Completions, and the servers that are compatible with it. */
#ifndef DIALECT_CHAT_H
#define DIALECT_CHAT_H

#include "dialect/dialect.h"

/* The forms of thinking, by where it came from. */
enum {
    CHAT_REASONING = 1 << 0,
    CHAT_REASONING_TEXT = CHAT_REASONING << 1,
    CHAT_CONTENT_PART = CHAT_REASONING << 2, /* Mistral */
    CHAT_DETAIL = CHAT_REASONING << 3, /* an entry of reasoning_details; if only that, whole */
    CHAT_DETAIL_TEXT = CHAT_REASONING << 4,
    CHAT_DETAIL_SUMMARY = CHAT_REASONING << 5,
    CHAT_NEEDS_SIGNATURE = CHAT_REASONING << 6,
    CHAT_REASONING_CONTENT = CHAT_REASONING << 7,
    CHAT_ANY_FIELD = CHAT_REASONING_CONTENT | CHAT_REASONING | CHAT_REASONING_TEXT
};

enum { CHAT_FIELD_COUNT = 3 };

/* The members that may hold thinking as plain text, in the order in which they are tried. */
extern const struct chat_field {
    const char *name;
    unsigned flag;
} chat_fields[CHAT_FIELD_COUNT];

struct chat_state {
    struct draft_block *prose;  /* the open block of text or thinking */
    struct draft_block *detail; /* the entry of reasoning_details that is in progress */
    struct draft_block *call;   /* the latest */
    int64_t detail_index;
    bool has_deltas;
    bool has_plain_thinking;
    bool has_unfinished_call; /* other than the latest */
    bool follows_closing_chunk;
};

_Static_assert(sizeof(struct chat_state) <= DRAFT_STATE_BYTES, "the state must fit");

extern const struct dialect_reader chat_reader;
extern const struct dialect_writer chat_writer;

/* Some servers write "" or "null" for an id or a reason that they do not have. */
static inline bool
chat_is_given(struct json *string)
{
    return json_has_text(string) && !json_is(string, "null");
}

/* Reads a delta, or a whole message, which has the same members. */
void chat_read_delta(struct draft *draft, struct json *delta, bool is_whole);

/* Reads an entry of tool_calls, whose `function` is given apart for the older function_call. */
void chat_read_call(struct draft *draft, struct json *entry, struct json *function, bool is_whole);

/* These are as in `struct dialect_writer`. */
bool chat_takes_mark(settle_role role, const struct block *block);
void chat_fit(struct planned *answer, const struct target *target);
bool chat_takes_media(const struct media *media);
void chat_write_planned(struct buf *out, const struct planned *message, const struct plan *plan);
void chat_write_answer(struct buf *out, const settle_message *answer);

/* Writes the member that declares the plan's tools, of which there is at least one. */
void chat_write_tools(struct buf *out, const struct plan *plan);

/* Writes an entry of tool_calls, all but its closing brace. */
void chat_open_call(struct buf *out, const struct block *block);
void chat_write_result(struct buf *out, const struct result *result);

#endif
