/* A stream's own rules: bad input, limits, and how it ends. */
#include "unit/frames.h"
#include "unit/reading.h"

#define CHAT SETTLE_DIALECT_OPENAI_CHAT
#define HI C_TEXT("Hi") C_END("stop")

Test(stream, names_the_cause_of_bad_input)
{
    /* clang-format off */
    static const struct stream_case cases[] = {
        {"nothing", "", "cut > backoff", "is empty"},
        {"comments", ": wait\n\n", "cut > backoff", "no frames"},
        {"HTML", "\n<!DOCTYPE html>\n<title> Sign in </title>\n" HI, "malformed > backoff", "HTML page: Sign in"},
        {"gzip", "\x1f\x8b\x08", "wrong_format > fail", "gzip"},
        {"UTF-16", "\xff\xfe" "d", "wrong_format > fail", "UTF-16"},
        {"another dialect", A_START, "wrong_format > fail", "anthropic, not openai-chat"},
        {"a capture", "HTTP/1.1 200 OK\r\n\r\n" HI, "wrong_format > fail", "its head"},
        {"a verbose log", "* Trying\n> x-api-key: k\n", "wrong_format > fail", "curl -v"},
        {"a progress meter", "  % Total    % Received\n" HI, "wrong_format > fail", "progress meter"},
        {"prose", "Hello there", "malformed > backoff", "Hello there"},
        {"JSON that is no answer", "{'detail':'Gone'}", "server_error > backoff", "Gone"},
        {"an error under 200", "{'base_resp':{'status_code':1008,'status_msg':'insufficient balance'}}",
         "billing > fail", "insufficient balance"},
        {"a raw control character", C_TEXT("a") C_TEXT("b") C_TEXT("\t") HI, "malformed > backoff", "stops being JSON"},
        {"data that is no object", DATA("1") HI, "malformed > backoff", "no JSON object"},
        {"an event inside bare JSON", "{\n" HI, "malformed > backoff", "unfinished"},
        {"curl's own words", "data: {'a'curl: (18) transfer closed\n", "cut > backoff", "inside a frame"},
    };
    /* clang-format on */

    CHECK_CASES(CHAT, cases);
}

Test(stream, names_binary_input)
{
    const settle_str cases[][2] = {{STR("\0\0\0\x7f and more bytes"), STR("binary")},
                                   {STR("d\0a\0"), STR("UTF-16")}};

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct reading *reading = reading_new(CHAT, (struct way){0});

        ASSERT_STATUS(reading_feed(reading, cases[i][0], (struct way){0}), SETTLE_ERR_FAULT);
        assert_has(settle_stream_fault(reading->stream)->message, cases[i][1].data);
        reading_free(reading);
    }
}

Test(stream, detects_each_dialect_and_refuses_it_under_another_name)
{
    static const char *const bodies[] = {
        [SETTLE_DIALECT_ANTHROPIC] = A_START A_TEXT(0, "Hi") A_END("end_turn"),
        [SETTLE_DIALECT_OPENAI_CHAT] = HI,
        [SETTLE_DIALECT_OPENAI_RESPONSES] = R_START R_TEXT(0, "m", "Hi") R_END,
        [SETTLE_DIALECT_GEMINI] = G_TEXT("Hi") G_END("STOP")};

    for (settle_dialect is = SETTLE_DIALECT_ANTHROPIC; is < COUNT_OF(bodies); is++) {
        for (settle_dialect named = SETTLE_DIALECT_AUTO; named < COUNT_OF(bodies); named++) {
            struct reading *reading = read_body(named, bodies[is]);
            bool fits = named == is || named == SETTLE_DIALECT_AUTO;

            assert_str(str_of(outcome_of(reading->stream)),
                       fits ? "end text(Hi)" : "wrong_format > fail");
            cr_assert_eq(settle_stream_dialect(reading->stream), fits ? is : named);
            reading_free(reading);
        }
    }
}

Test(stream, looks_dialects_up_by_name)
{
    settle_dialect dialect;
    settle_stream *stream;

    ASSERT_OK(settle_dialect_from_name("openai-responses", &dialect));
    assert_str(str_of(settle_dialect_name(dialect)), "openai-responses");
    ASSERT_STATUS(settle_dialect_from_name("openai", &dialect), SETTLE_ERR_USAGE);
    cr_assert_null(settle_dialect_name(SETTLE_DIALECT_AUTO));
    ASSERT_STATUS(settle_stream_new(&stream, SETTLE_DIALECT_BEDROCK + 1), SETTLE_ERR_USAGE);
}

struct limit_case {
    settle_limit limit;
    int64_t least; /* with which the body passes */
    const char *unit;
    const char *body;
};

static void
check_limit(const struct limit_case *row, int64_t value, struct way way)
{
    struct reading *reading = reading_new(SETTLE_DIALECT_AUTO, way);

    ASSERT_OK(settle_stream_set_limit(reading->stream, row->limit, value));
    cr_assert_eq(reading_feed(reading, str_of(json_of("%s", row->body)), way) == SETTLE_OK,
                 value >= row->least, "%d %s", (int)value, row->unit);
    if (value < row->least) {
        assert_str(str_of(outcome_of(reading->stream)), "too_large > fail");
        assert_has(settle_stream_fault(reading->stream)->message,
                   text_of("limit of %d %s", (int)value, row->unit));
        cr_assert_eq(reading->shown, 0);
    }
    reading_free(reading);
}

Test(stream, holds_to_each_limit_exactly)
{
    /* clang-format off */
#define LONG C_TEXT("a piece of text that is longer than all the others")
    static const struct limit_case cases[] = {
        {SETTLE_LIMIT_EVENT_BYTES, sizeof LONG - 2, "bytes in an event", C_TEXT("a") C_TEXT("b") LONG HI},
        /* The name of the model and the stop reason count too. */
        {SETTLE_LIMIT_CONTENT_BYTES, 6 + 3 * 50 + 4, "bytes of content", C_REASON("stop") LONG LONG LONG},
        {SETTLE_LIMIT_RESPONSE_BYTES, sizeof HI - 1, "bytes in a response", HI},
        {SETTLE_LIMIT_DEPTH, 6, "levels", C_DELTA("'x':[[]]") HI},
        {SETTLE_LIMIT_DEPTH, 8, "levels", C_CALL(0, "a", "ls", "{`a`:[[[[[[[]]]]]]]}") HI},
        {SETTLE_LIMIT_DEPTH, 10, "levels",
         G_CALL("'name':'ls','partialArgs':[{'jsonPath':'$.a.b.c.d.e.f.g.h.i.j'}]") G_END("STOP")},
        {SETTLE_LIMIT_BLOCKS, 3, "blocks", C_TEXT("a") C_THOUGHT("b") HI},
        {SETTLE_LIMIT_BLOCKS, 2, "blocks", R_DONE(0, "{'type':'message'}") R_TEXT(1, "m", "Hi") R_END},
    };
    /* clang-format on */
    static const struct way ways[] = {{0}, {.read_size = 1}, {.learns_no_shapes = true}};

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        for (size_t j = 0; j < COUNT_OF(ways); j++) {
            check_limit(&cases[i], cases[i].least, ways[j]);
            check_limit(&cases[i], cases[i].least - 1, ways[j]);
        }
    }
}

Test(stream, keeps_only_the_start_of_an_error)
{
    struct reading *reading = reading_new(CHAT, (struct way){0});

    ASSERT_OK(settle_stream_set_limit(reading->stream, SETTLE_LIMIT_ERROR_BYTES, 4));
    settle_stream_set_status(reading->stream, 500);
    ASSERT_STATUS(settle_stream_feed(reading->stream, "Gone away", 9), SETTLE_ERR_FAULT);
    assert_str(str_of(settle_stream_fault(reading->stream)->message), "Gone");
    reading_free(reading);
}

Test(stream, refuses_calls_that_come_at_the_wrong_time)
{
    struct reading *reading = reading_new(CHAT, (struct way){0});
    settle_stream *stream = reading->stream;

    ASSERT_STATUS(settle_stream_set_limit(stream, SETTLE_LIMIT_DEPTH, 0), SETTLE_ERR_USAGE);
    ASSERT_STATUS(settle_stream_set_limit(stream, SETTLE_LIMIT_DEPTH, 2049), SETTLE_ERR_USAGE);
    ASSERT_OK(settle_stream_feed(stream, json_of(HI), sizeof HI - 1));
    ASSERT_STATUS(settle_stream_set_limit(stream, SETTLE_LIMIT_DEPTH, 9), SETTLE_ERR_USAGE);
    cr_assert(!settle_stream_message(stream) && !settle_stream_decision(stream));
    ASSERT_OK(settle_stream_finish(stream));
    ASSERT_OK(settle_stream_finish(stream));
    ASSERT_STATUS(settle_stream_feed(stream, "\n", 1), SETTLE_ERR_USAGE);
    reading_free(reading);
}

Test(stream, says_where_it_broke)
{
    struct reading *reading = read_body(CHAT, C_TEXT("a") C_TEXT("b") C_TEXT("c") DATA("{") HI);
    const settle_fault *fault = settle_stream_fault(reading->stream);

    cr_assert_eq(fault->event, 4);
    cr_assert_eq(fault->offset, 3 * strlen(C_TEXT("a")));
    reading_free(reading);
}

Test(stream, survives_a_reset_only_after_its_last_event)
{
    static const char *const cases[][2] = {
        {HI, "end text(Hi)"},
        {C_TEXT("Hi") C_REASON("stop"), "reset > backoff"},
        {C_TEXT("Hi") "data: {", "reset > backoff"},
        {"data: {'error':{'code':401}}", "auth > fail"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct reading *reading = reading_new(CHAT, (struct way){0});

        ASSERT_OK(
            settle_stream_feed(reading->stream, json_of("%s", cases[i][0]), strlen(cases[i][0])));
        settle_stream_abort(reading->stream, SETTLE_FAULT_RESET, "reset");
        assert_str(str_of(outcome_of(reading->stream)), cases[i][1]);
        reading_free(reading);
    }
}
