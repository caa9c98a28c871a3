/* What a dialect supplies. A new one is a folder, an enumerator, and a row in dialect.c. */
#ifndef DIALECT_DIALECT_H
#define DIALECT_DIALECT_H

#include "message/draft.h"

struct importer;
struct plan;
struct planned;
struct target;

struct dialect_reader {
    /* Whether a frame that is no error can only be this dialect's. */
    bool (*recognises)(struct json *frame);
    /* Reads an event's data, or a whole message. `name` is the event's, and may be empty. */
    void (*read_frame)(struct draft *draft, struct json *frame, settle_str name);
    /* Reads "data: [DONE]". May be NULL. */
    void (*read_done)(struct draft *draft);
    /* Takes only the counts from a frame, as from one that reports an error. May be NULL. */
    void (*read_counts)(struct draft *draft, struct json *frame);
    settle_usage (*usage)(const int64_t counters[COUNTER_COUNT]);
    /* Some of its servers report an answer that reached the token limit as a normal end. */
    bool hides_max_tokens;
};

struct dialect_writer {
    const char *base_url, *url_variable, *key_variable;
    const char *key_header;   /* up to the key */
    const char *extra_header; /* may be NULL */
    int64_t default_max_tokens;
    const char *conversation_member;
    /* Lists of JSON Pointers into a caller's parameters. */
    const char *const *reserved_params, *const *structured_output_params;
    /* The names of those that are about the answer, and so are left out when asking for a summary.
     */
    const char *const *answer_params;
    size_t max_id_size;      /* 0 where calls need no id */
    bool checks_id_alphabet; /* it refuses any but letters, digits, _ and - */
    bool joins_answers;      /* it may refuse two answers running, as a pause leaves them */

    /* Appends to the base URL, whose own path is `base_path`, what makes it the endpoint. */
    void (*write_path)(struct buf *url, settle_str base_path, settle_str model);
    /* Marks the blocks of one of its own answers that it would not take back. May be NULL. */
    void (*fit)(struct planned *answer, const struct target *target);
    /* The members of a request other than the conversation. */
    void (*write_settings)(struct buf *out, const struct plan *plan, int64_t max_tokens);
    /* The elements of the conversation that one message makes. */
    void (*write_planned)(struct buf *out, const struct planned *message, const struct plan *plan);
    /* A whole answer, as the provider would have given it. */
    void (*write_answer)(struct buf *out, const settle_message *answer);
    /* The reasoning that an error's words name, or NULL. May be NULL. */
    const settle_block *(*find_named)(const struct plan *plan, settle_str words);
};

struct dialect_importer {
    /* Whether a message, or a request's body, can only be this dialect's. */
    bool (*recognises)(struct json *object);
    void (*read_settings)(struct importer *importer, struct json *body);
    void (*read_message)(struct importer *importer, struct json *message);
};

struct dialect {
    settle_dialect id;
    const char *name;
    const struct dialect_reader *reader;
    const struct dialect_writer *writer;
    const struct dialect_importer *importer;
};

/* NULL for SETTLE_DIALECT_AUTO, and past the last. */
const struct dialect *dialect_of(settle_dialect id);

#define FOR_EACH_DIALECT(dialect)                                                          \
    for (const struct dialect *(dialect) = dialect_of(SETTLE_DIALECT_AUTO + 1); (dialect); \
         (dialect) = dialect_of((dialect)->id + 1))

/* A sum in which an unreported count is nothing, unless both are. */
static inline int64_t
count_sum(int64_t a, int64_t b)
{
    return a < 0 || b < 0 ? MAX(a, b) : a + b;
}

#endif
