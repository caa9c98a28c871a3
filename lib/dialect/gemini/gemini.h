/* Gemini's generateContent. A block's `wrapper` is its thoughtSignature, and nothing else. */
#ifndef DIALECT_GEMINI_H
#define DIALECT_GEMINI_H

#include "dialect/dialect.h"

/* What Google says to send with a call that another model made. */
#define GEMINI_STAND_IN_SIGNATURE "skip_thought_signature_validator"

/* Arguments that Vertex streams as assignments to paths. */
struct gemini_value;

struct gemini_state {
    struct draft_block *prose; /* the text or thought that the next part may join */
    struct draft_block *call;  /* one whose arguments are being streamed */
    struct gemini_value *arguments;
    int64_t value_count;
};

_Static_assert(sizeof(struct gemini_state) <= DRAFT_STATE_BYTES, "the state must fit");

extern const struct dialect_reader gemini_reader;
extern const struct dialect_writer gemini_writer;

/* A member under either spelling: requests may use the second. */
static inline struct json *
gemini_get(struct json *object, const char *camel, const char *snake)
{
    struct json *value = json_get(object, camel);

    return value ? value : json_get(object, snake);
}

/* A part's first member that is not about text or thinking, by its key; NULL if there is none. */
struct json *gemini_payload_key(struct json *part);

void gemini_read_part(struct draft *draft, struct json *part);

/* Applies one of partialArgs to the state's call. */
void gemini_assign(struct draft *draft, struct json *assignment);

/* Writes what was assigned as the text of the state's call. */
void gemini_end_arguments(struct draft *draft);

/* These are as in `struct dialect_writer`. */
void gemini_write_planned(struct buf *out, const struct planned *message, const struct plan *plan);
void gemini_write_answer(struct buf *out, const settle_message *answer);

/* Writes the member that declares the plan's tools, of which there is at least one. */
void gemini_write_tools(struct buf *out, const struct plan *plan);

#endif
