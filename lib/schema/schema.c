#include "schema/schema.h"

#include "schema/compile.h"
#include "schema/explain.h"
#include "json/text.h"

#include <stdlib.h>

enum { MOST_FORESEEN_BYTES = 4 << 20, BYTES_PER_VALUE = 6, SPARE_VALUES = 20 };

struct settle_schema {
    const struct rules *root;
    struct arena arena; /* the text, and all rules */
    struct patterns patterns;
};

/* It has room for dense JSON from the start, since growing would cost more than the check. */
static inline struct json_tape
tape_for(settle_str text)
{
    struct json_tape tape = {.max_depth = JSON_MAX_DEPTH};
    size_t size = MIN(text.size, (size_t)MOST_FORESEEN_BYTES);

    buf_reserve(&tape.values, (size / BYTES_PER_VALUE + SPARE_VALUES) * sizeof(struct json));
    buf_reserve(&tape.outline, size);
    return tape;
}

static settle_status
fill(settle_schema *schema, settle_str text, struct buf *cause)
{
    struct json_tape tape = tape_for(text);
    settle_str copy = arena_copy(&schema->arena, text);
    struct json *root = NULL;
    settle_status status =
        schema->arena.failed ? SETTLE_ERR_NOMEM : json_parse_file(&tape, copy, &root, cause);

    if (status == SETTLE_OK && !is_schema(root)) {
        buf_add_text(cause, "it is neither an object nor a boolean");
        status = SETTLE_ERR_INPUT;
    }
    if (status == SETTLE_OK)
        status = rules_compile(root, &schema->arena, &schema->patterns, &schema->root);
    json_tape_fini(&tape);
    return cause->failed ? SETTLE_ERR_NOMEM : status;
}

settle_status
schema_compile(settle_str text, settle_schema **out, struct buf *cause)
{
    settle_schema *schema = calloc(1, sizeof *schema);
    settle_status status = schema ? fill(schema, text, cause) : SETTLE_ERR_NOMEM;

    if (status != SETTLE_OK) {
        settle_schema_free(schema);
        schema = NULL;
    }
    *out = schema;
    return status;
}

settle_status
schema_check(const settle_schema *schema, struct json *value, struct buf *breach)
{
    struct judge judge;
    struct breaches found;
    bool breaks;

    judge_init(&judge, value);
    breaks = judge_finds_breach(&judge, schema->root, value, breach ? &found : NULL);
    if (breaks && breach)
        explain_breaches(&judge, value, &found, breach);
    if (judge_fini(&judge) != SETTLE_OK || (breach && breach->failed))
        return SETTLE_ERR_NOMEM;
    return breaks ? SETTLE_ERR_INPUT : SETTLE_OK;
}

static settle_status
explain_unread(const struct json_tape *tape, settle_str text, settle_status status,
               struct buf *breach)
{
    if (status == SETTLE_ERR_LIMIT)
        buf_add_text(breach, "The value is too large, or nested too deeply, to be checked.");
    else if (str_trim(text).size == 0)
        buf_add_text(breach, "The value must be JSON, but is empty.");
    else
        buf_printf(breach, "The value must be JSON and nothing else, but is not, near byte %zu.",
                   tape->error_offset);
    return breach->failed ? SETTLE_ERR_NOMEM : status;
}

settle_status
schema_check_text(const settle_schema *schema, settle_str text, struct buf *breach)
{
    struct json_tape tape = tape_for(text);
    struct json *value;
    settle_status status = json_parse(&tape, text, &value);

    if (status == SETTLE_OK)
        status = schema_check(schema, value, breach);
    else if (status != SETTLE_ERR_NOMEM && breach)
        status = explain_unread(&tape, text, status, breach);
    json_tape_fini(&tape);
    return status;
}

/* Gives the caller the words that go with a status, if it has any and they are wanted. */
static settle_status
hand_over(settle_status status, struct buf *words, char **out)
{
    size_t size;

    if (out)
        *out = NULL;
    if (out && (status == SETTLE_ERR_INPUT || status == SETTLE_ERR_LIMIT))
        return buf_release(words, out, &size) == SETTLE_OK ? status : SETTLE_ERR_NOMEM;
    buf_fini(words);
    return status;
}

settle_status
settle_schema_new(settle_schema **out, const char *json, size_t size, char **cause)
{
    struct buf words = {0};
    settle_status status =
        schema_compile(size > 0 ? (settle_str){json, size} : STR(""), out, &words);

    if (*out)
        patterns_make_native(&(*out)->patterns);
    return hand_over(status, &words, cause);
}

settle_status
settle_schema_check(const settle_schema *schema, const char *json, size_t size, char **breach)
{
    struct buf words = {0};
    settle_str text = size > 0 ? (settle_str){json, size} : STR("");

    text = str_without_prefix(text, UTF8_BOM);
    return hand_over(schema_check_text(schema, text, breach ? &words : NULL), &words, breach);
}

void
settle_schema_free(settle_schema *schema)
{
    if (!schema)
        return;
    patterns_fini(&schema->patterns);
    arena_fini(&schema->arena);
    free(schema);
}
