/*
 * Blocks: the typed content of prompts, answers and results. They are plain data, open to all.
 *
 * A block holds its neutral view once, and beside it whatever else its provider sent, verbatim. A
 * dialect puts the two together again for the origin that the block came from.
 *
 * Invariants:
 * 1. Every string is followed by a NUL, and is valid UTF-8 unless it is the bytes of media.
 * 2. In a valid message a call has a name and an id, and neither has a NUL in it.
 * 3. The parts of a result are text, media or opaque.
 * 4. The values of the enums here are stored, so they never change.
 */
#ifndef MESSAGE_CONTENT_H
#define MESSAGE_CONTENT_H

#include "base/arena.h"

enum block_kind { BLOCK_TEXT, BLOCK_THINKING, BLOCK_CALL, BLOCK_RESULT, BLOCK_MEDIA, BLOCK_OPAQUE };

/* Text or thinking. */
struct prose {
    settle_str text;
    settle_str item_id; /* The provider's id for the item that starts with this block, if any. */
    bool is_refusal;    /* In it the model declines. */
    bool is_commentary; /* In it the model remarks on its work, apart from its final answer. */
    bool is_aside;      /* It is commentary beside structured output, so no part of the text. */
};

enum input_form {
    INPUT_JSON,      /* The input is a JSON object. */
    INPUT_FREE_FORM, /* It is any text, which reads as {"input": TEXT} where JSON is needed. */
    INPUT_PATCH      /* It is such a text, which stands for one operation as patch.h has it. */
};

/* The model asks the host to run a tool. */
struct call {
    settle_str id;
    settle_str name;
    settle_str input;
    enum input_form form;
    bool has_local_id; /* The id is settle's own, as the provider gave none. */
};

/* What a tool gave for a call. */
struct result {
    settle_str call_id;
    struct block *parts;
    size_t part_count;
    bool is_error;
    bool is_stand_in; /* Only in a plan: its text is a note, and not what the tool gave. */
    /* These repeat the call's. They are not stored, and only a plan or an import has them. */
    bool has_local_id;
    enum input_form form;
    settle_str tool_name;
};

enum media_kind { MEDIA_IMAGE, MEDIA_DOCUMENT };

enum media_source {
    MEDIA_BYTES,
    MEDIA_URL,
    MEDIA_FILE_ID,   /* It means something only to one provider. */
    MEDIA_ODD_BASE64 /* Imported text that is not the encoding of any bytes goes back as it came. */
};

struct media {
    enum media_kind kind;
    enum media_source source;
    settle_str type;        /* Such as "image/png". A URL or a file's id may have none. */
    settle_str payload;     /* What `source` says that it is. */
    settle_dialect dialect; /* Whose a file's id is. Without one, it is that of its record. */
};

enum server_step { SERVER_STEP_NONE, SERVER_STEP_CALL, SERVER_STEP_RESULT };

/* A provider's own block, which has no neutral view. */
struct opaque {
    settle_str type;
    settle_str json;
    enum server_step step; /* A tool that the server runs leaves a call and a result. */
    settle_str step_id;    /* Those two have this in common. */
};

struct block {
    enum block_kind kind;
    uint8_t form;     /* Which of its dialect's forms it came in, in that dialect's own bits. */
    bool is_signed;   /* Its verbatim JSON has a signature or ciphertext. */
    bool is_joined;   /* It shares its wrapping object with the block before it. */
    bool is_left_out; /* Set on a plan's copy, to have it taken out of the request. */
    union {
        struct prose prose;
        struct call call;
        struct result result;
        struct media *media;
        struct opaque opaque;
    };
    /* The verbatim JSON, as members without their braces. */
    settle_str members; /* Those of the block's own object that the neutral view lacks. */
    settle_str wrapper; /* Those of the object that wraps it. */
};

/* A block whose strings are all empty. One of media still needs its `media`. */
static inline struct block
block_of(enum block_kind kind)
{
    struct block block = {.kind = kind, .members = STR(""), .wrapper = STR("")};

    if (kind == BLOCK_TEXT || kind == BLOCK_THINKING)
        block.prose = (struct prose){.text = STR(""), .item_id = STR("")};
    else if (kind == BLOCK_CALL)
        block.call = (struct call){.id = STR(""), .name = STR(""), .input = STR("")};
    else if (kind == BLOCK_RESULT)
        block.result = (struct result){.call_id = STR(""), .tool_name = STR("")};
    else if (kind == BLOCK_OPAQUE)
        block.opaque = (struct opaque){.type = STR(""), .json = STR(""), .step_id = STR("")};
    return block;
}

/* A block that borrows `text`. */
static inline struct block
block_of_text(settle_str text)
{
    struct block block = block_of(BLOCK_TEXT);

    block.prose.text = text;
    return block;
}

/* What goes between two blocks of text that follow each other, where they are read as one. */
static inline settle_str
text_gap(const struct block *before, const struct block *block)
{
    bool is_set_off = before->prose.is_commentary || block->prose.is_commentary;

    return is_set_off && !block->is_joined ? STR("\n\n") : STR("");
}

/* Drops all that only the block's own origin would take. */
static inline void
block_make_neutral(struct block *block)
{
    block->form = 0;
    block->is_signed = block->is_joined = false;
    block->members = block->wrapper = STR("");
    if (block->kind == BLOCK_TEXT)
        block->prose.item_id = STR("");
}

/* A copy that borrows nothing. If the arena fails, the copy is only fit to be dropped. */
struct block block_copy(struct arena *arena, const struct block *block);

/* About what a request adds around each block or tool: its type, and the names of its members. */
enum { FRAMING_BYTES = 64 };

/* About how many bytes a block takes in a request. */
size_t block_size(const struct block *block);

/* Appends a call's input as a JSON object, whatever its form. */
void call_add_arguments(struct buf *out, const struct call *call);

/* The same as a string, which is in `arena` unless the call has it already. */
settle_str call_arguments(struct arena *arena, const struct call *call);

/* Whether a result is one text and nothing else, as most are. */
static inline bool
result_is_text(const struct result *result)
{
    return result->part_count == 1 && result->parts->kind == BLOCK_TEXT;
}

/* Makes `text`, which is borrowed, a result's only part. */
void result_set_text(struct arena *arena, struct result *result, settle_str text);

/* A result's text parts with a line break between them. It is in `arena` if there are several. */
settle_str result_text(struct arena *arena, const struct result *result);

#endif
