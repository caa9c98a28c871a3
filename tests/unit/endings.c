/* How an answer ends, where that is the same in every dialect or needs more than a reason. */
#include "stream/internal.h"
#include "unit/frames.h"
#include "unit/reading.h"

#define CHAT SETTLE_DIALECT_OPENAI_CHAT
#define GEMINI SETTLE_DIALECT_GEMINI

static void
expect_outcome(const char *body, const char *wanted)
{
    struct reading *reading = read_body(SETTLE_DIALECT_AUTO, body);

    cr_expect_str_eq(outcome_of(reading->stream), wanted, "%.300s: %s", body,
                     outcome_of(reading->stream));
    reading_free(reading);
}

Test(endings, mean_the_same_in_every_dialect)
{
    static const char *const reasons[][2] = {
        {"end_turn", "end text(Hi)"},
        {"STOP", "end text(Hi)"},
        {"COMPLETE", "end text(Hi)"},
        {"stop_sequence", "stop_sequence text(Hi)"},
        {"tool-calls", "invalid_call > backoff"},
        {"length", "max_tokens > continue"},
        {"MAX_TOKENS", "max_tokens > continue"},
        {"max_output_tokens", "max_tokens > continue"},
        {"pause_turn", "paused > continue"},
        {"refusal", "filtered > fail"},
        {"SAFETY", "filtered > fail"},
        {"content_filtered", "filtered > fail"},
        {"model_context_window_exceeded", "overflow > compact"},
        {"repetition", "repetition > backoff"},
        {"malformed_tool_use", "invalid_call > backoff"},
        {"reasoning_deadline_exceeded", "timeout > backoff"},
        {"steered", "cut > backoff"},
        {"sunset", "unknown_stop > backoff"},
    };

    for (size_t i = 0; i < COUNT_OF(reasons); i++) {
        const char *reason = reasons[i][0], *outcome = reasons[i][1];

        expect_outcome(text_of(A_START A_TEXT(0, "Hi") A_END("%s"), reason), outcome);
        expect_outcome(text_of(C_TEXT("Hi") C_END("%s"), reason), outcome);
        expect_outcome(text_of(G_TEXT("Hi") G_END("%s"), reason), outcome);
        if (strstr(outcome, ">") && !strstr(reason, "calls"))
            expect_outcome(text_of(R_TEXT(0, "m", "Hi") R_INCOMPLETE("%s"), reason), outcome);
    }
}

Test(endings, tell_whose_filter_declined_what)
{
    static const struct {
        const char *body;
        bool is_about_input, is_guardrail;
    } cases[] = {
        {DATA("{'promptFeedback':{'blockReason':'SAFETY'}}"), true, false},
        {G_END("SAFETY"), false, false},
        {C_END("guardrail_intervened"), false, true},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct reading *reading = read_body(SETTLE_DIALECT_AUTO, cases[i].body);
        const struct fault *fault = &reading->stream->fault;

        cr_expect(fault->view.kind == SETTLE_FAULT_FILTERED &&
                      fault->is_about_input == cases[i].is_about_input &&
                      fault->is_guardrail == cases[i].is_guardrail,
                  "%s", cases[i].body);
        reading_free(reading);
    }
}

#define LOOPED "repetition > backoff"
#define CUT_TEXT "max_tokens > continue"

static void
expect_at_limit(const char *text, const char *wanted)
{
    expect_outcome(text_of(C_TEXT("So, ") C_TEXT("%s") C_END("length"), text), wanted);
}

Test(endings, are_a_repetition_if_the_last_2_kib_only_repeat_a_short_phrase)
{
    const char *longest = text_of("%s.", repeated("a", 255)), *table = "";

    expect_at_limit(repeated("nine", 512), LOOPED);
    expect_at_limit(repeated("nine", 511), CUT_TEXT);
    expect_at_limit(text_of("%sni", repeated("nine é ", 400)), LOOPED);
    expect_at_limit(repeated("\\n", 2048), LOOPED);
    expect_at_limit(repeated(longest, 8), LOOPED);
    expect_at_limit(repeated(text_of("%s.", longest), 9), CUT_TEXT);
    expect_at_limit(repeated("A", 4096), CUT_TEXT);
    expect_at_limit(text_of("%s and so on", repeated("nine", 600)), CUT_TEXT);
    for (int row = 0; row < 200; row++)
        table = text_of("%s| shelf %d | jam |", table, row);
    expect_at_limit(table, CUT_TEXT);
}

Test(endings, are_a_repetition_in_any_kind_of_block_but_only_at_the_limit)
{
    const char *loop = repeated("1, ", 700), *half = repeated("1, ", 350);

    expect_outcome(text_of(C_THOUGHT("%s") C_END("length"), loop), LOOPED);
    expect_outcome(text_of(C_CALL(0, "a", "ls", "{`n`:[%s") C_END("length"), loop), LOOPED);
    expect_outcome(text_of(A_START A_TEXT(0, "%s") A_TEXT(1, "%s") A_END("max_tokens"), half, half),
                   LOOPED);
    expect_outcome(text_of(C_THOUGHT("%s") C_TEXT("Hi") C_END("length"), loop), CUT_TEXT);
    expect_outcome(text_of(C_TEXT("%s") C_END("stop"), loop), text_of("end text(%s)", loop));
}

Test(endings, leave_no_piece_of_a_repetition)
{
    struct reading *reading =
        read_body(CHAT, text_of(C_TEXT("%s") C_END("length"), repeated("no ", 700)));

    cr_expect_null(stream_outcome(reading->stream).message);
    reading_free(reading);
}

#define HOP G_CANDIDATE("'finishReason':'CONTINUATION','continuationToken':'ZZ\\/='")

Test(endings, give_geminis_token_beside_a_piece_that_does_not_hold_it)
{
    static const char *const bodies[] = {G_TEXT("Hi") HOP, G_THOUGHT("Hm") HOP, HOP};

    for (size_t i = 0; i < COUNT_OF(bodies); i++) {
        struct reading *reading = read_body(GEMINI, bodies[i]);
        struct stream_outcome outcome = stream_outcome(reading->stream);

        assert_str(str_of(outcome_of(reading->stream)), "paused > continue");
        assert_str(outcome.fault->continuation, "\"ZZ\\/=\"");
        assert_lacks(provider_json(outcome.message), "ZZ");
        reading_free(reading);
    }
}

Test(endings, give_no_token_that_only_a_higher_limit_could_use)
{
    struct reading *reading = read_body(
        GEMINI, G_TEXT("Hi") G_CANDIDATE("'finishReason':'MAX_TOKENS','continuationToken':'ZZ'"));

    assert_str(str_of(outcome_of(reading->stream)), CUT_TEXT);
    assert_str(reading->stream->fault.continuation, "");
    reading_free(reading);
}
