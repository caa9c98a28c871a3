/*
 * The rules of recovery that need more of a turn than one fault: its past, its clock, its limits.
 */
#include "turn/talk.h"

#define MINUTES INT64_C(60000)
#define PING "data: {\"type\":\"ping\"}\n\n"
#define CUT_CALL reply(call_block(0, "a", "{`at"), "max_tokens")

TestSuite(rules, .init = rig_init_bare, .fini = rig_fini);

Test(rules, after_a_fallback_has_answered_the_first_model_gets_one_request)
{
    rig_add_model("large");
    rig_add_model("small");
    ASSERT_OK(RUN("one", OVERLOADED, OVERLOADED, says("ok")));
    ASSERT_OK(RUN("two", SERVER_ERROR, says("ok")));
    assert_str(buf_str(&rig.decisions), "server_error:fallback ");
    rig.now = settle_message_time_ms(settle_turn_message(rig.turn)) + 5 * MINUTES;
    ASSERT_OK(RUN("three", SERVER_ERROR, says("ok")));
    assert_str(buf_str(&rig.decisions), "server_error:backoff ");
}

Test(rules, an_empty_continuation_commits_the_pieces_as_the_answer)
{
    rig_add_model("large");
    ASSERT_OK(RUN("hi", UNFINISHED("all of it"), reply("", "end_turn")));
    assert_str(buf_str(&rig.decisions), "max_tokens:continue empty:commit ");
    cr_assert_str_eq(rig_answer(), "all of it");
    cr_assert_eq(settle_message_stop(settle_turn_message(rig.turn)), SETTLE_STOP_END);
}

/* Feeds `text` once a minute, and gives the number of minutes for which the attempt lasts. */
static int64_t
drip(const char *text)
{
    int64_t start = rig.now;

    while (settle_turn_step(rig.turn, rig.now) == SETTLE_STEP_RECEIVE) {
        ASSERT_OK(settle_stream_feed(settle_turn_stream(rig.turn), text, strlen(text)));
        if (settle_turn_step(rig.turn, rig.now) != SETTLE_STEP_RECEIVE)
            break;
        rig.now += MINUTES;
    }
    return (rig.now - start) / MINUTES;
}

Test(rules, keep_alives_do_not_hold_off_the_idle_timeout)
{
    rig_add_model("large");
    rig_begin("hi");
    cr_assert_eq(settle_turn_step(rig.turn, rig.now), SETTLE_STEP_SEND);
    cr_assert_eq(drip(PING), 30);
    assert_str(buf_str(&rig.decisions), "stall:backoff ");
    assert_has(settle_turn_attempt(rig.turn, 0)->fault->message, "idle timeout");
}

Test(rules, an_errors_body_that_drips_ends_as_that_error)
{
    rig_add_model("large");
    rig_begin("hi");
    cr_assert_eq(settle_turn_step(rig.turn, rig.now), SETTLE_STEP_SEND);
    settle_stream_set_status(settle_turn_stream(rig.turn), 429);
    cr_assert_eq(drip(" "), 5);
    assert_str(buf_str(&rig.decisions), "rate_limit:backoff ");
}

static const char *
gemini_says(const char *text, const char *ending)
{
    return http(200, "",
                json_of("data: {'candidates':[{'content':{'parts':[{'text':'%s'}]},%s}]}\n\n", text,
                        ending));
}

Test(rules, geminis_continuation_repeats_the_request_with_its_token)
{
    settle_model model = {.size = sizeof model,
                          .name = "m",
                          .dialect = SETTLE_DIALECT_GEMINI,
                          .url = LOCAL_URL,
                          .key = "dummy-key-1"};

    ASSERT_OK(settle_config_add_model(rig.config, &model));
    ASSERT_OK(RUN("hi",
                  gemini_says("one ", "'finishReason':'CONTINUATION','continuationToken':'T1'"),
                  gemini_says("two ", "'finishReason':'CONTINUATION','continuationToken':'T2'"),
                  gemini_says("three", "'finishReason':'STOP'")));
    cr_assert_str_eq(rig_answer(), "one two three");
    assert_has(rig.bodies[1], "\"T1\"");
    assert_has(rig.bodies[2], "\"T2\"");
    assert_lacks(rig.bodies[2], "one ");
    ASSERT_OK(RUN("next", gemini_says("ok", "'finishReason':'STOP'")));
    assert_lacks(rig_last_body(), "T2");
}

Test(rules, a_limit_that_has_cut_the_answer_is_not_sent_again)
{
    rig_add_model("large");
    rig_add_model("other");
    ASSERT_OK(RUN("hi", CUT_CALL, BAD_REQUEST("max_tokens: 128000 > 32000, which is the maximum"),
                  says("ok")));
    assert_str(buf_str(&rig.decisions), "max_tokens:raise limit_too_high:fallback ");
    assert_has(rig_last_body(), "\"other\"");
}

Test(rules, a_prompt_that_cannot_fit_goes_to_a_fallback)
{
    rig_add_model("small");
    rig_add_model("large");
    ASSERT_OK(RUN(repeated("word ", 4000), too_long(5000, 1000), says("ok")));
    assert_str(buf_str(&rig.decisions), "overflow:fallback ");
}

Test(rules, output_that_stops_short_of_its_limit_is_an_overflow)
{
    const char *cut_short =
        http(200, "",
             json_of("{'type':'message','role':'assistant','content':[],'stop_reason':'max_tokens',"
                     "'usage':{'input_tokens':4000,'output_tokens':96}}"));

    rig_add_model("large");
    ASSERT_OK(RUN(repeated("word ", 3000), says("noted")));
    ASSERT_OK(RUN("now", cut_short, says("gist")));
    assert_str(buf_str(&rig.decisions), "overflow:compact ");
}
