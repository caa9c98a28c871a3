/* Room in a model's window: compacting before it is full, and what a compaction keeps. */
#include "turn/talk.h"

#define SUMMARY_FIRST(turn) (settle_turn_attempt(turn, 0)->is_summary)

enum { WINDOW = 10000, BYTES_PER_TOKEN = 4 };

static size_t window = WINDOW;

TestSuite(room, .init = rig_init_bare, .fini = rig_fini);

/* A server that counts, and whose summaries are all "gist". */
static const char *
count_tokens(const char *body)
{
    size_t tokens = strlen(body) / BYTES_PER_TOKEN;

    if (tokens > window)
        return too_long(tokens, window);
    return strstr(body, SUMMARISE) ? says_after(tokens, "gist") : NULL;
}

/* Adds turns of about 1,000 tokens, each with its true usage. */
static void
fill(size_t turns)
{
    for (size_t i = 0; i < turns; i++)
        ASSERT_OK(RUN(text_of("topic%zu %s", i, repeated("word ", 780)),
                      says_after((i + 1) * 1000, "noted")));
}

Test(room, a_turn_compacts_first_once_it_would_pass_85_percent)
{
    add_model_with_window("large", WINDOW);
    fill(8);
    ASSERT_OK(RUN("within", says_after(8490, "ok")));
    cr_assert_not(SUMMARY_FIRST(rig.turn));
    ASSERT_OK(RUN(repeated("past ", 10), says("gist"), says("ok")));
    cr_assert(SUMMARY_FIRST(rig.turn));
    assert_str(buf_str(&rig.decisions), "");
    assert_lacks(rig_last_body(), "topic0");
    assert_has(rig_last_body(), "topic7");
    cr_assert_str_eq(loss_kinds(), "summarised ");
}

Test(room, with_no_window_known_nothing_is_compacted)
{
    rig_add_model("large");
    fill(12);
    cr_assert_eq(rig.count, 1);
    assert_has(rig_last_body(), "topic0");
}

Test(room, the_window_that_an_overflow_named_is_remembered)
{
    rig_add_model("large");
    fill(11);
    rig.judge = count_tokens;
    ASSERT_OK(RUN("now", says("ok")));
    assert_str(buf_str(&rig.decisions), "overflow:compact ");
    ASSERT_OK(RUN(repeated("word ", 3000), says_after(9000, "ok")));
    ASSERT_OK(RUN("later", says("ok")));
    cr_assert(SUMMARY_FIRST(rig.turn));
}

Test(room, a_summary_repeats_the_prefix_and_a_call_in_reply_is_never_run)
{
    const char *before;

    add_model_with_window("large", WINDOW);
    ASSERT_OK(settle_config_set_system(rig.config, "Be brief.", strlen("Be brief.")));
    fill(8);
    ASSERT_OK(RUN("last", says_after(8600, "ok")));
    before = rig_last_body();
    ASSERT_OK(RUN("now", CALLS("a"), says("gist")));
    assert_has(rig.bodies[0], "Be brief.");
    assert_has(rig.bodies[0],
               keep(str_between(strstr(before, "\"messages\""), strstr(before, "topic6"))));
    assert_has(rig.bodies[0], SUMMARISE);
    assert_has(rig.bodies[1], "<conversation>");
    cr_assert_eq(settle_message_call_count(settle_turn_message(rig.turn)), 0);
}

Test(room, a_nearly_full_request_goes_as_it_is_if_no_summary_comes)
{
    add_model_with_window("large", WINDOW);
    fill(8);
    ASSERT_OK(RUN("last", says_after(8600, "ok")));
    reject_requests_with(SUMMARISE, NONSENSE);
    ASSERT_OK(RUN("now", says("ok")));
    cr_assert(SUMMARY_FIRST(rig.turn));
    assert_has(rig_last_body(), "topic0");
    cr_assert_str_empty(loss_kinds());
}

Test(room, a_tool_loop_keeps_its_prompt_and_its_recent_steps)
{
    size_t compactions = 0;

    rig_add_model("large");
    rig.judge = count_tokens;
    call_tool("Fix the build.", "c0", "result0");
    for (int i = 1; i < 60; i++) {
        call_tool(NULL, text_of("c%d", i), text_of("result%d %s", i, repeated("word ", 500)));
        compactions += strstr(loss_kinds(), "summarised") != NULL;
        assert_has(rig_last_body(), "Fix the build.");
        assert_has(rig_last_body(), text_of("result%d", MAX(i - 2, 0)));
    }
    cr_assert_geq(compactions, 3);
}

static const char *
count_and_reject_a_topic(const char *body)
{
    return strstr(body, SUMMARISE) && strstr(body, "topic3 ") ? NONSENSE : count_tokens(body);
}

Test(room, a_rejected_part_is_halved_and_only_the_least_of_it_is_left_out)
{
    const char *summarised = "";

    rig_add_model("large");
    fill(11);
    rig.judge = count_and_reject_a_topic;
    ASSERT_OK(RUN("now", says("ok")));
    for (size_t i = 0; i < rig.count; i++)
        if (settle_turn_attempt(rig.turn, i)->is_summary &&
            !settle_turn_attempt(rig.turn, i)->fault)
            summarised = text_of("%s%s", summarised, rig.bodies[i]);
    assert_has(summarised, "topic1 ");
    assert_has(summarised, "topic5 ");
    assert_has(rig_last_body(), "could not be sent");
    cr_assert_str_eq(loss_kinds(), "summarised dropped ");
}

static const char *poor_summary;

static const char *
count_and_summarise_poorly(const char *body)
{
    return strstr(body, SUMMARISE) ? poor_summary : count_tokens(body);
}

Test(room, a_model_that_never_writes_a_summary_does_not_block_the_conversation)
{
    const char *const summaries[] = {reply("", "end_turn"), CALLS("a"), UNFINISHED("cut sh")};

    rig_add_model("large");
    for (size_t i = 0; i < COUNT_OF(summaries); i++) {
        rig.judge = NULL;
        fill(11);
        poor_summary = summaries[i];
        rig.judge = count_and_summarise_poorly;
        ASSERT_OK(RUN("now", says("ok")));
        cr_assert_str_eq(loss_kinds(), "summarised dropped ");
        assert_has(rig_last_body(), "topic10");
        ASSERT_OK(settle_history_delete(rig.history, CONVERSATION));
    }
}

Test(room, a_summary_on_request_is_never_just_a_note)
{
    rig_add_model("large");
    fill(2);
    rig_begin(NULL);
    ASSERT_OK(settle_turn_compact(rig.turn));
    ASSERT_STATUS(DRIVE(reply("", "end_turn")), SETTLE_ERR_FAULT);
    assert_lacks(rig_transcript(CONVERSATION), "compaction");
}

Test(room, a_tiny_window_goes_on_turn_after_turn)
{
    rig_add_model("large");
    window = 200;
    rig.judge = count_tokens;
    for (int i = 0; i < 30; i++)
        call_tool(i % 3 == 0 ? repeated("word ", 20) : NULL, text_of("c%d", i),
                  repeated("more ", (size_t)i * 10));
}

Test(room, an_attachment_that_costs_more_than_its_bytes_is_summarised_away)
{
    const char *image;

    rig_add_model("large");
    ASSERT_OK(settle_config_set_system(rig.config, repeated("rule ", 1000), 5000));
    image = show_image("dense");
    reject_requests_with(image, too_long(50000, WINDOW));
    ASSERT_OK(RUN("now", says("gist")));
    cr_assert_str_eq(loss_kinds(), "summarised ");
}

static const char *
overload_the_large_model(const char *body)
{
    return strstr(body, "\"large\"") ? OVERLOADED : count_tokens(body);
}

Test(room, a_compaction_on_a_fallback_binds_only_it)
{
    rig_add_model("large");
    rig_add_model("small");
    fill(11);
    rig.judge = overload_the_large_model;
    ASSERT_OK(RUN("now", says("ok")));
    assert_has(rig_last_body(), "gist");
    ASSERT_OK(RUN("again", says("ok")));
    assert_has(rig.bodies[0], "topic0");
    assert_lacks(rig.bodies[0], "gist");
    assert_has(rig_last_body(), "gist");
    cr_assert_str_empty(loss_kinds());
}

Test(room, a_failure_says_that_a_compaction_was_tried)
{
    rig_add_model("large");
    call_tool("look", "a", repeated("word ", 100000));
    ASSERT_STATUS(RUN(NULL, BAD_REQUEST("prompt is too long")), SETTLE_ERR_FAULT);
    assert_has(settle_turn_fault(rig.turn)->message,
               "prompt is too long (Tried in vain: a compaction. ");
}
