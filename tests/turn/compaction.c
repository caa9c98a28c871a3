#include "turn/rig.h"

#define NO_NUMBERS refuses(413, "request_too_large", "Request exceeds the maximum size")

TestSuite(compaction, .init = rig_init, .fini = rig_fini);

static const char *
overflow(int used, int allowed)
{
    return BAD_REQUEST(text_of("prompt is too long: %d tokens > %d maximum", used, allowed));
}

/* About 10 kB a turn. */
static void
talk(int turns)
{
    for (int i = 0; i < turns; i++)
        ASSERT_OK(RUN(
            text_of("topic%d %s", i, repeated("word ", 2000)),
            reply(text_of("%s%s", thinking_block(0, "hm", "old-signature"), text_block(1, "noted")),
                  "end_turn")));
}

static void
answer_call(const char *result)
{
    ASSERT_OK(RUN("look", CALLS("a")));
    ASSERT_OK(
        settle_history_add_result(rig.history, CONVERSATION, "a", result, strlen(result), false));
}

Test(compaction, older_turns_are_summarised_in_parts_and_stay_in_the_history)
{
    ASSERT_OK(settle_config_set_system(rig.config, "Be brief.", 9));
    ASSERT_OK(settle_config_set_wording(rig.config, SETTLE_WORDING_CARRY_ON, "Earlier:"));
    talk(8);
    ASSERT_OK(
        RUN("now", overflow(2100, 2000), says("part one"), says("all of it"), says("answer")));
    assert_has(rig.bodies[1], "topic0");
    assert_has(rig.bodies[2], "part one");
    assert_lacks(rig.bodies[2], "topic0");
    assert_has(rig.bodies[3], "Earlier:\\n\\nall of it");
    assert_has(rig.bodies[3], "topic7");
    assert_lacks(rig.bodies[3], "topic0");
    assert_lacks(rig.bodies[3], "old-signature");
    assert_str(buf_str(&rig.shown), "answer");
    ASSERT_OK(RUN("later", says("ok")));
    assert_has(rig_last_body(), "all of it");
    assert_has(rig_last_body(), "Be brief.");
    assert_has(rig_transcript(CONVERSATION), "topic0");
}

Test(compaction, one_long_message_is_spread_over_parts_and_nothing_of_it_is_clipped)
{
    ASSERT_OK(RUN(repeated("雪 ", 10000), says("noted")));
    ASSERT_OK(RUN("now", overflow(4000, 2000), says("summary")));
    cr_assert_gt(rig.count, 4);
    for (size_t i = 1; i < rig.count; i++)
        assert_lacks(rig.bodies[i], "left out");
}

Test(compaction, it_commits_with_the_answer_or_not_at_all)
{
    talk(2);
    ASSERT_STATUS(RUN("now", overflow(2100, 2000), says("one"), says("two"), BAD_KEY),
                  SETTLE_ERR_FAULT);
    assert_has(rig_last_body(), "carrying on");
    assert_lacks(rig_transcript(CONVERSATION), "compaction");
}

Test(compaction, a_cut_or_empty_summary_is_a_fault)
{
    talk(1);
    ASSERT_OK(RUN("now", overflow(2100, 2000), UNFINISHED("cut sh"), CALLS("a"), says("summary")));
    assert_str(buf_str(&rig.decisions), "overflow:compact max_tokens:raise empty:backoff ");
    assert_lacks(rig_last_body(), "cut sh");
    assert_has(rig_last_body(), "\"max_tokens\":32000");
}

Test(compaction, a_summary_that_is_no_shorter_is_clipped)
{
    talk(1);
    ASSERT_OK(
        RUN("now", overflow(2100, 2000), says(text_of("START %sEND", repeated("long ", 3000)))));
    cr_assert_lt(strlen(rig_last_body()), strlen(rig.bodies[0]) * 2 / 3);
    assert_has(rig_last_body(), "START long");
    assert_has(rig_last_body(), "long END");
    cr_assert_eq(settle_turn_loss(rig.turn, 1)->kind, SETTLE_LOSS_DROPPED);
}

Test(compaction, nothing_is_paid_when_the_prompt_alone_cannot_fit)
{
    talk(1);
    ASSERT_STATUS(RUN(repeated("word ", 50000), overflow(65000, 20000)), SETTLE_ERR_FAULT);
    cr_assert_eq(rig.count, 1);
    ASSERT_STATUS(RUN(repeated("word ", 50000), NO_NUMBERS), SETTLE_ERR_FAULT);
    cr_assert_eq(rig.count, 1);
}

Test(compaction, an_oversized_result_keeps_its_start_and_end)
{
    answer_call(text_of("START%sEND", repeated("雪", 30000)));
    ASSERT_OK(RUN(NULL, overflow(9000, 1000), says("answer")));
    cr_assert_lt(strlen(rig_last_body()), 10000);
    assert_has(rig_last_body(), "START雪");
    assert_has(rig_last_body(), "雪\\n[... ");
    assert_has(rig_last_body(), "雪END");
    ASSERT_OK(RUN("later", says("ok")));
    cr_assert_lt(strlen(rig_last_body()), 10000);
}

Test(compaction, each_round_shrinks_the_request_until_the_budget_is_spent)
{
    answer_call(repeated("word ", 100000));
    ASSERT_STATUS(RUN(NULL, NO_NUMBERS), SETTLE_ERR_FAULT);
    cr_assert_eq(rig.count, 4);
    for (size_t i = 1; i < rig.count; i++)
        cr_assert_lt(strlen(rig.bodies[i]), strlen(rig.bodies[i - 1]) / 2);
}

Test(compaction, a_huge_unanswered_call_does_not_block_a_new_prompt)
{
    ASSERT_OK(
        RUN("write", reply(call_block(0, "a", text_of("{`text`:`%s`}", repeated("word ", 20000))),
                           "tool_use")));
    ASSERT_OK(RUN("never mind", overflow(25000, 5000), says("summary")));
    assert_lacks(rig_last_body(), "tool_use");
    assert_has(rig_last_body(), "never mind");
}

Test(compaction, the_oldest_turns_are_clipped_when_requests_cannot_cover_them)
{
    talk(30);
    ASSERT_OK(RUN("now", overflow(30000, 1000), says("summary")));
    cr_assert_lt(rig.count, 16);
    for (size_t i = 1; i < rig.count; i++)
        cr_assert_lt(strlen(rig.bodies[i]), 10000);
}

static const char *
summarise(settle_str transcript, void *user)
{
    (void)user;
    assert_has(transcript.data, "User: topic0");
    return "from the hook";
}

Test(compaction, a_hook_can_supply_the_summary)
{
    settle_hooks hooks = {.size = sizeof hooks, .compact = summarise};

    ASSERT_OK(settle_config_set_hooks(rig.config, &hooks));
    talk(3);
    ASSERT_OK(RUN("now", NO_NUMBERS, says("answer")));
    cr_assert_eq(rig.count, 2);
    assert_has(rig_last_body(), "from the hook");
}

Test(compaction, on_request_it_keeps_open_calls_open)
{
    settle_message *open;

    talk(2);
    ASSERT_OK(RUN("look", CALLS("a")));
    rig_begin(NULL);
    ASSERT_OK(settle_turn_compact(rig.turn));
    ASSERT_OK(DRIVE(says("summary")));
    cr_assert_str_eq(rig_answer(), "summary");
    ASSERT_OK(settle_history_open_calls(rig.history, CONVERSATION, &open));
    cr_assert_eq(settle_message_call_count(open), 1);
    settle_message_free(open);
    ASSERT_OK(settle_history_add_result(rig.history, CONVERSATION, "a", "seen", 4, false));
    ASSERT_OK(RUN(NULL, says("ok")));
    assert_has(rig_last_body(), "seen");
    assert_lacks(rig_last_body(), "topic");
}

Test(compaction, on_request_it_needs_something_to_compact)
{
    rig_begin(NULL);
    ASSERT_OK(settle_turn_compact(rig.turn));
    ASSERT_STATUS(DRIVE(SILENCE), SETTLE_ERR_USAGE);
    assert_has(settle_turn_error(rig.turn), "nothing to compact");
}

Test(compaction, results_too_many_for_any_clipping_are_summarised_at_the_last_guess)
{
    const char *calls = "", *result = repeated("word ", 400);

    for (int i = 0; i < 100; i++)
        calls = text_of("%s%s", calls, call_block(i, text_of("c%d", i), "{}"));
    ASSERT_OK(RUN("look", reply(calls, "tool_use")));
    for (int i = 0; i < 100; i++)
        ASSERT_OK(settle_history_add_result(rig.history, CONVERSATION, text_of("c%d", i), result,
                                            strlen(result), false));
    ASSERT_OK(RUN(NULL, NO_NUMBERS, NO_NUMBERS, NO_NUMBERS, says("summary")));
    assert_lacks(rig_last_body(), "tool_result");
}
