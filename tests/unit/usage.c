/* The tokens that are billed, and those that stay in the window. */
#include "message/message.h"
#include "unit/frames.h"
#include "unit/reading.h"

#include <inttypes.h>

static void
expect_tokens(const char *body, const char *wanted)
{
    for (int is_slow = 0; is_slow <= 1; is_slow++) {
        struct reading *reading =
            reading_new(SETTLE_DIALECT_AUTO, (struct way){.learns_no_shapes = is_slow});
        const settle_message *message;

        ASSERT_OK(reading_feed(reading, str_of(json_of("%s", body)), (struct way){0}));
        message = settle_stream_message(reading->stream);
        assert_str(
            str_of(text_of("%" PRId64 " in, %" PRId64 " out, %" PRId64 " context",
                           message->usage.input, message->usage.output, message->context_tokens)),
            wanted);
        reading_free(reading);
    }
}

/* clang-format off */
#define TOKENS(input, output) "'input_tokens':" #input ",'output_tokens':" #output
#define RUN(type, counts) "{'type':'" type "'," counts "}"
#define COUNTS(counts) EVENT("message_delta", ",'delta':{},'usage':{" counts "}")
#define RUNS(runs) COUNTS(TOKENS(200, 10) ",'iterations':[" runs "]")
#define ANSWER(counts) A_START A_TEXT(0, "Hi") counts A_END("end_turn")
#define LAST RUN("message", TOKENS(200, 10))
#define COMPACTION RUN("compaction", TOKENS(9000, 300) ",'cache_read_input_tokens':1000")

Test(usage, counts_every_iteration_that_is_billed)
{
    expect_tokens(ANSWER(RUNS("")), "200 in, 10 out, 210 context");
    expect_tokens(ANSWER(RUNS(COMPACTION "," LAST)), "10200 in, 310 out, 210 context");
    expect_tokens(ANSWER(RUNS(COMPACTION) RUNS(COMPACTION "," LAST)), "10200 in, 310 out, 210 context");
    expect_tokens(ANSWER(RUNS(COMPACTION)), "10000 in, 300 out, 300 context");
    expect_tokens(ANSWER(RUNS(LAST "," RUN("advisor_message", TOKENS(500, 5)))),
                  "700 in, 15 out, 210 context");
    expect_tokens(ANSWER(RUNS(RUN("message", TOKENS(190, 0)) "," RUN("fallback_message", TOKENS(200, 10)))),
                  "200 in, 10 out, 210 context");
    expect_tokens(ANSWER(RUNS(RUN("message", TOKENS(190, 4)) "," RUN("fallback_message", TOKENS(200, 10)))),
                  "390 in, 14 out, 210 context");
}

#define TEXT(input, output) \
    DATA("{'choices':[{'delta':{'content':'a'}}]," \
         "'usage':{'prompt_tokens':" #input ",'completion_tokens':" #output "}}")
#define THOUGHT(input) DATA("{'choices':[{'delta':{'content':'a'}}],'usage':{'prompt_tokens':" #input "}}")

Test(usage, lets_no_later_zero_replace_a_count)
{
    expect_tokens(ANSWER(COUNTS(TOKENS(15, 1)) COUNTS(TOKENS(0, 5))), "15 in, 5 out, 20 context");
    expect_tokens(TEXT(0, 0) TEXT(9, 1) TEXT(9, 2) TEXT(9, 3) TEXT(9, 4) TEXT(9, 0) C_END("stop"),
                  "9 in, 4 out, 13 context");
    /* A shape that was learned from a 0 must not bring back the count that stood then. */
    expect_tokens(TEXT(9, 1) THOUGHT(0) THOUGHT(0) TEXT(9, 1) TEXT(12, 1) THOUGHT(0) C_END("stop"),
                  "12 in, 1 out, 13 context");
}

Test(usage, knows_no_context_without_the_size_of_the_prompt)
{
    expect_tokens(C_TEXT("a") C_END("stop"), "-1 in, -1 out, -1 context");
    expect_tokens(TEXT(0, 3) C_END("stop"), "0 in, 3 out, -1 context");
}
/* clang-format on */
