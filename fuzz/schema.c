/* A schema on the first line, and a value on each of the others. The verdicts obey logic. */
#include "target.h"

#include "schema/schema.h"
#include "json/write.h"

/* Each value may use up all the work that a check is allowed. */
enum { MAX_VALUES = 4 };

static settle_str
take_line(settle_str *text)
{
    const char *end = str_find(*text, STR("\n"));
    settle_str line = end ? str_between(text->data, end) : *text;

    *text = str_after(*text, line.size + 1);
    return line;
}

/* NULL if the text is no schema. */
static settle_schema *
compile_between(const char *before, settle_str text, const char *after)
{
    struct buf whole = {0};
    settle_schema *schema;
    settle_status status;
    char *cause;

    buf_add_text(&whole, before);
    buf_add(&whole, text);
    buf_add_text(&whole, after);
    status = settle_schema_new(&schema, whole.data, whole.size, &cause);
    REQUIRE((status == SETTLE_OK) == (schema != NULL) && (status == SETTLE_OK) == (cause == NULL),
            "a schema, or else a cause, is due");
    settle_free(cause);
    buf_fini(&whole);
    return schema;
}

static bool
passes(const settle_schema *schema, settle_str value)
{
    struct buf breach = {0};
    settle_status status = schema_check_text(schema, value, &breach);

    REQUIRE((status == SETTLE_OK) == (breach.size == 0), "only a breach has words, and each has");
    REQUIRE(breach.size <= SCHEMA_MAX_BREACH_BYTES && reference_is_utf8(buf_str(&breach)) &&
                strlen(buf_text(&breach)) == breach.size,
            "the words are unfit to send: %.*s", SHOWN(buf_str(&breach)));
    REQUIRE(status != SETTLE_OK || schema_check_text(schema, value, NULL) == SETTLE_OK,
            "the verdict depends on whether words are wanted");
    buf_fini(&breach);
    return status == SETTLE_OK;
}

static void
check_equality(struct json *value)
{
    settle_schema *same = compile_between("{\"const\":", json_raw(value), "}");
    struct buf compact = {0};

    json_write_compact(&compact, value);
    REQUIRE(same && passes(same, buf_str(&compact)), "a value differs from itself");
    settle_schema_free(same);
    buf_fini(&compact);
}

void
check_input(settle_str input)
{
    settle_str source = take_line(&input);
    settle_schema *schema = compile_between("", source, ""), *negation = NULL;
    struct json_tape tape = {0};

    /* Wrapping a schema would change what its references point to. */
    if (schema && !str_has(source, "ref") && !str_has(source, "\\u"))
        negation = compile_between("{\"not\":", source, "}");
    for (size_t i = 0; schema && input.size > 0 && i < MAX_VALUES; i++) {
        settle_str text = take_line(&input);
        bool fits = passes(schema, text);
        struct json *value;

        if (json_parse(&tape, text, &value) != SETTLE_OK)
            continue;
        REQUIRE(fits || !negation || passes(negation, text),
                "a value breaks both a schema and its negation");
        check_equality(value);
    }
    json_tape_fini(&tape);
    settle_schema_free(schema);
    settle_schema_free(negation);
}
