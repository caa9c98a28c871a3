/* A plan as the body of a request. */
#ifndef PLAN_BODY_H
#define PLAN_BODY_H

#include "plan/plan.h"

struct body_settings {
    settle_str params;       /* One of the target's. */
    int64_t max_tokens;      /* With 0, no limit is sent. */
    settle_str continuation; /* A fault's token for the rest of a paused answer, or empty. */
};

settle_status body_write(struct buf *out, const struct plan *plan, struct body_settings settings);

/* The steps of that. It opens with all that comes before the first message. */
settle_status body_open(struct buf *out, const struct plan *plan, struct body_settings settings);

/* Makes room for most text from a message on, so that a long body is seldom moved as it grows. */
void body_reserve(struct buf *out, const struct plan *plan, size_t first);

void body_add_messages(struct buf *out, const struct plan *plan, size_t first, size_t end);

/* Adds the messages from `first` on, and the body's end. */
void body_close(struct buf *out, const struct plan *plan, size_t first);

/* For writers: a medium's base64, URL or id, as a string. */
void write_media_text(struct buf *out, const struct media *media);

/* For writers: its own URL, or a data URL, as a string. */
void write_media_url(struct buf *out, const struct media *media);

/* For writers: a name for a document, which OpenAI wants and only reads the ending of. */
settle_str document_file_name(const struct media *document);

/* For writers: a tool's name, and its description if it has one. */
void write_tool_title(struct buf *out, const struct plan *plan, const struct tool *tool);

/* For writers: the syntax and the definition of a tool's grammar. */
void write_grammar_members(struct buf *out, const struct tool *tool);

/* For writers: the members by which both of OpenAI's dialects ask for caching. */
void write_cache_key(struct buf *out, const struct plan *plan);

/* For writers: the members that describe an answer's schema in both of OpenAI's dialects. */
void write_schema_members(struct buf *out, struct reduced_schema schema);

/* For writers: OpenAI's word for a tool choice that names no tool. */
settle_str tool_choice_word(settle_tool_choice choice);

#endif
