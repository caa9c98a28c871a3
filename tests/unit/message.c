/* Reading a message without a JSON library. */
#include "unit/frames.h"
#include "unit/reading.h"

/* clang-format off */
#define ANSWER \
    A_START A_THINKING(0, "H", "S") A_TEXT(1, "a\\u0000") A_THINKING(2, "m", "S") A_TEXT(3, "b") \
    A_CALL(4, "t1", "{`s`:`a\\\\nb`,`n`:-1.5e2,`t`:true,`z`:null,`l`:[1,{`a/b`:2,`~`:3,``:4}]}") \
    A_CALL(5, "t2", "") A_END("tool_use")
/* clang-format on */

static struct reading *reading;
static const settle_message *message;

static void
read_answer(void)
{
    reading = read_body(SETTLE_DIALECT_AUTO, ANSWER);
    message = settle_stream_message(reading->stream);
    cr_assert_not_null(message);
}

static void
release(void)
{
    reading_free(reading);
}

TestSuite(message, .init = read_answer, .fini = release);

Test(message, has_its_origin_and_joined_text)
{
    cr_assert_eq(settle_message_role(message), SETTLE_ROLE_ASSISTANT);
    cr_assert_eq(settle_message_dialect(message), SETTLE_DIALECT_ANTHROPIC);
    assert_str(str_of(settle_message_model(message)), "claude-x");
    cr_assert(str_equal(settle_message_text(message), STR("a\0b")));
    assert_str(str_of(settle_message_thinking(message).data), "Hm");
    cr_assert_eq(settle_message_usage(message)->input, SETTLE_UNREPORTED);
}

Test(message, lists_its_blocks_and_calls)
{
    const settle_block *call = settle_message_call(message, 1);

    cr_assert_eq(settle_message_block_count(message), 6);
    cr_assert_eq(settle_message_call_count(message), 2);
    cr_assert_eq(call, settle_message_block(message, 5));
    cr_assert(!settle_message_block(message, 6) && !settle_message_call(message, 2));
    assert_str(str_of(settle_block_id(call)), "t2");
    assert_str(str_of(settle_block_name(call)), "ls");
    assert_str(settle_block_text(call), "{}");
    cr_assert_not(settle_block_is_error(call));
    assert_str(str_of(settle_block_id(settle_message_block(message, 1))), "");
}

Test(message, finds_arguments_by_pointer)
{
    static const struct {
        const char *pointer;
        settle_value_type type;
        const char *text;
        double number;
        size_t count;
    } cases[] = {
        {"/s", SETTLE_VALUE_STRING, "a\nb", 0, 0},
        {"/n", SETTLE_VALUE_NUMBER, "-1.5e2", -150, 0},
        {"/t", SETTLE_VALUE_BOOL, "true", 1, 0},
        {"/z", SETTLE_VALUE_NULL, "null", 0, 0},
        {"/l", SETTLE_VALUE_ARRAY, "[1,{'a/b':2,'~':3,'':4}]", 0, 2},
        {"/l/1", SETTLE_VALUE_OBJECT, "{'a/b':2,'~':3,'':4}", 0, 3},
        {"/l/1/a~1b", SETTLE_VALUE_NUMBER, "2", 2, 0},
        {"/l/1/~0", SETTLE_VALUE_NUMBER, "3", 3, 0},
        {"/l/1/", SETTLE_VALUE_NUMBER, "4", 4, 0},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        settle_value *value;

        ASSERT_OK(settle_block_argument(settle_message_call(message, 0), cases[i].pointer, &value));
        assert_str(value->text, json_of("%s", cases[i].text));
        cr_assert(value->type == cases[i].type && value->number == cases[i].number &&
                      value->count == cases[i].count,
                  "%s", cases[i].pointer);
        settle_free(value);
    }
}

Test(message, tells_a_missing_argument_from_a_bad_pointer)
{
    static const char *const missing[] = {"/x", "/s/0", "/l/2", "/l/01", "/l/-", "/l/", "/l/1/a/b"};
    const settle_block *call = settle_message_call(message, 0);
    settle_value *value;

    for (size_t i = 0; i < COUNT_OF(missing); i++)
        ASSERT_STATUS(settle_block_argument(call, missing[i], &value), SETTLE_ERR_NOT_FOUND);
    ASSERT_STATUS(settle_block_argument(call, "s", &value), SETTLE_ERR_USAGE);
    ASSERT_STATUS(settle_block_argument(call, "/~2", &value), SETTLE_ERR_USAGE);
    ASSERT_STATUS(settle_block_argument(settle_message_block(message, 1), "", &value),
                  SETTLE_ERR_USAGE);
    cr_assert_null(value);
}

Test(message, is_json_on_one_line)
{
    struct reading *spread =
        read_body(SETTLE_DIALECT_AUTO, A_START A_CALL(0, "t1", "{\\r\\n`a`:1}") A_END("tool_use"));

    assert_has(provider_json(settle_stream_message(spread->stream)), json_of("'input':{  'a':1}"));
    reading_free(spread);
}
