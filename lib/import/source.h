/* Finds the messages in a file: a JSON array, a request's body, JSON Lines or a transcript. */
#ifndef IMPORT_SOURCE_H
#define IMPORT_SOURCE_H

#include "import/collect.h"

struct source_message {
    struct json *json;
    int64_t index;      /* Its place among the file's elements or lines. */
    struct json *model; /* The one that a transcript names for it, or NULL. */
    bool is_bare;       /* It is a string with the user's text, and no message around that. */
};

/* Zeroed, it is ready. */
struct source {
    struct json_tape tape;
    struct buf text;        /* The file, if it had to be made one array or to lose its layout. */
    struct json *root;      /* An array, or a request's body. */
    settle_dialect dialect; /* A transcript's. For any other file it is SETTLE_DIALECT_AUTO. */
    struct json *system;    /* A transcript's system prompt, or NULL. */
    struct buf messages;    /* Of struct source_message, in the order of the conversation. */
};

/* Parses `text`, which is borrowed, and lists its messages if it is a transcript. */
void source_read(struct source *source, struct importer *importer, settle_str text);

/* Lists the messages of any other file: an array of them, or one string. */
void source_list(struct source *source, struct json *conversation);

void source_fini(struct source *source);

/* Each lists the messages of its program's transcript, or returns false if the root is none. */
bool claude_code_read(struct source *source, struct importer *importer);
bool codex_read(struct source *source, struct importer *importer);

static inline void
source_add(struct source *source, struct source_message message)
{
    BUF_APPEND(&source->messages, struct source_message, message);
}

#endif
