/* Each row of the recovery table, through a whole turn. */
#include "turn/rig.h"

TestSuite(recovery, .init = rig_init, .fini = rig_fini);

static void
assert_decisions(const char *wanted)
{
    assert_str(buf_str(&rig.decisions), wanted);
}

static void
set(settle_option option, int64_t value)
{
    ASSERT_OK(settle_config_set_option(rig.config, option, value));
}

Test(recovery, backoff_doubles_with_jitter_and_then_fails)
{
    ASSERT_STATUS(RUN("hi", SERVER_ERROR), SETTLE_ERR_FAULT);
    cr_assert_eq(rig.count, 5);
    for (size_t i = 0; i < 4; i++) {
        int64_t jitter = rig.sent_at[i + 1] - rig.sent_at[i] - (1000 << i);

        cr_assert(jitter >= 0 && jitter <= 1000);
    }
    cr_assert_str_eq(settle_turn_fault(rig.turn)->message, "Internal server error");
    cr_assert_str_eq(settle_turn_fault(rig.turn)->request_id, "req_7");
    cr_assert_eq(settle_turn_fault(rig.turn)->status, 500);
    cr_assert_eq(settle_turn_attempt(rig.turn, 4)->decision->kind, SETTLE_DECISION_FAIL);
    cr_assert_null(settle_turn_attempt(rig.turn, 5));
    cr_assert_null(settle_turn_message(rig.turn));
    cr_assert_str_eq(rig_transcript(CONVERSATION), "");
}

Test(recovery, a_seed_repeats_the_jitter)
{
    int64_t took[2];

    for (size_t i = 0; i < 2; i++) {
        rig_begin("hi");
        settle_turn_set_seed(rig.turn, 7);
        ASSERT_STATUS(DRIVE(SERVER_ERROR), SETTLE_ERR_FAULT);
        took[i] = rig.now - rig.sent_at[0];
    }
    cr_assert_eq(took[0], took[1]);
}

Test(recovery, the_servers_wait_wins_unless_it_is_too_long)
{
    set(SETTLE_OPTION_BACKOFF_BASE_MS, 0);
    ASSERT_OK(RUN("hi", http(429, "retry-after: 41\r\n", "{}"), says("ok")));
    cr_assert_eq(rig.sent_at[1] - rig.sent_at[0], 41000);
    ASSERT_STATUS(RUN("hi", http(429, "retry-after: 301\r\n", "{}")), SETTLE_ERR_FAULT);
    assert_decisions("rate_limit:fail ");
}

Test(recovery, a_date_is_read_by_the_hosts_clock)
{
    set(SETTLE_OPTION_BACKOFF_BASE_MS, 0);
    rig.now = INT64_C(1798761600000);
    ASSERT_OK(
        RUN("hi", http(429, "retry-after: Fri, 01 Jan 2027 00:00:09 GMT\r\n", "{}"), says("ok")));
    cr_assert_eq(rig.sent_at[1] - rig.sent_at[0], 9000);
}

Test(recovery, a_cut_attempt_leaves_only_a_journal_entry)
{
    settle_usage committed, wasted;

    ASSERT_OK(RUN("hi", CUT("lost"), says("kept")));
    assert_str(buf_str(&rig.shown), "kept");
    cr_assert_str_eq(rig.bodies[0], rig.bodies[1]);
    cr_assert_str_eq(rig_transcript(CONVERSATION), "user:hi assistant:kept ");
    ASSERT_OK(settle_history_usage(rig.history, CONVERSATION, &committed, &wasted));
    cr_assert(committed.input == 10 && committed.output == 5);
    cr_assert(wasted.input == 10 && wasted.output == SETTLE_UNREPORTED);
}

Test(recovery, overload_twice_falls_back_for_this_turn_only)
{
    rig_add_model("small");
    ASSERT_OK(RUN("hi", UNFINISHED("lost"), OVERLOADED, OVERLOADED, says("ok")));
    assert_decisions("max_tokens:continue overloaded:backoff overloaded:fallback ");
    assert_has(rig_last_body(), "\"small\"");
    assert_lacks(rig_last_body(), "lost");
    assert_str(buf_str(&rig.shown), "ok");
    cr_assert_eq(rig.sent_at[3], rig.sent_at[2]);
    cr_assert_str_eq(settle_message_model(settle_turn_message(rig.turn)), "small");
    ASSERT_OK(RUN("again", says("ok")));
    assert_has(rig_last_body(), "\"large\"");
}

Test(recovery, the_cap_holds_over_all_models)
{
    for (int i = 0; i < 5; i++)
        rig_add_model("small");
    ASSERT_STATUS(RUN("hi", SERVER_ERROR), SETTLE_ERR_FAULT);
    cr_assert_eq(rig.count, 16);
}

Test(recovery, a_cut_call_raises_the_limit_up_to_the_named_maximum)
{
    const char *cut_call = reply(call_block(0, "a", "{`x"), "max_tokens");

    ASSERT_STATUS(RUN("hi", cut_call,
                      BAD_REQUEST("max_tokens: 128000 > 64000, which is the maximum allowed"),
                      cut_call),
                  SETTLE_ERR_FAULT);
    assert_decisions("max_tokens:raise limit_too_high:repair max_tokens:fail ");
    assert_has(rig.bodies[0], "\"max_tokens\":32000");
    assert_has(rig.bodies[1], "\"max_tokens\":128000");
    assert_has(rig.bodies[2], "\"max_tokens\":64000");
}

Test(recovery, pieces_commit_together_and_read_as_one)
{
    const char *request;

    ASSERT_OK(settle_config_set_wording(rig.config, SETTLE_WORDING_CONTINUE, "Go on."));
    ASSERT_OK(RUN("hi", UNFINISHED("on"), CUT("lost"), UNFINISHED("e, tw"), says("o")));
    cr_assert_str_eq(rig_answer(), "one, two");
    assert_str(buf_str(&rig.shown), "one, two");
    assert_has(rig_last_body(), "Go on.");
    cr_assert_eq(settle_message_usage(settle_turn_message(rig.turn))->output, 15);
    cr_assert_str_eq(rig_transcript(CONVERSATION), "user:hi assistant:one, two ");
    request = rig_last_body();
    ASSERT_OK(RUN("more", says("ok")));
    cr_assert_eq(strncmp(rig_last_body(), request, strlen(request) - strlen("]}")), 0);
}

Test(recovery, pieces_commit_as_cut_when_the_budget_is_spent)
{
    ASSERT_OK(RUN("hi", UNFINISHED("a")));
    cr_assert_str_eq(rig_answer(), "aaaa");
    cr_assert_eq(settle_message_stop(settle_turn_message(rig.turn)), SETTLE_STOP_MAX_TOKENS);
}

Test(recovery, failing_retracts_held_pieces)
{
    ASSERT_STATUS(RUN("hi", UNFINISHED("held"), BAD_KEY), SETTLE_ERR_FAULT);
    cr_assert_str_eq(rig_transcript(CONVERSATION), "");
}

Test(recovery, structured_output_is_raised_and_never_continued)
{
    settle_model model = {.size = sizeof model,
                          .name = "claude",
                          .url = LOCAL_URL,
                          .params = json_of("{'output_config':{'format':{'type':'json_schema'}}}")};

    rig_fini();
    rig = (struct rig){0};
    rig_init_bare();
    ASSERT_OK(settle_config_add_model(rig.config, &model));
    ASSERT_OK(RUN("hi", UNFINISHED("[1,"), says("[1,2]")));
    assert_decisions("max_tokens:raise ");
}

Test(recovery, a_pause_goes_on_without_a_user_message_and_never_commits)
{
    const char *paused = reply(text_block(0, "so far"), "pause_turn");

    ASSERT_OK(RUN("hi", paused, says(", done")));
    cr_assert(str_ends(str_of(rig_last_body()), "\"text\":\"so far\"}]}]}"));
    cr_assert_str_eq(rig_answer(), "so far, done");
    ASSERT_STATUS(RUN("hi", paused), SETTLE_ERR_FAULT);
    cr_assert_eq(rig.count, 9);
}

Test(recovery, stale_reasoning_is_left_out_for_good_from_the_named_block)
{
    const char *stale =
        BAD_REQUEST("messages.3.content.0: Invalid `signature` in `thinking` block");

    for (int i = 1; i <= 3; i++)
        ASSERT_OK(RUN("hi", reply(text_of("%s%s", thinking_block(0, "hm", text_of("sig%d", i)),
                                          text_block(1, "ok")),
                                  "end_turn")));
    ASSERT_OK(RUN("hi", stale, says("ok")));
    ASSERT_OK(RUN("hi", says("ok")));
    assert_has(rig_last_body(), "sig1");
    assert_lacks(rig_last_body(), "sig2");
    assert_lacks(rig_last_body(), "sig3");
    set(SETTLE_OPTION_SEARCH_STEPS, 0);
    ASSERT_STATUS(RUN("hi", stale), SETTLE_ERR_FAULT);
    assert_decisions("stale_reasoning:repair stale_reasoning:fail ");
    assert_lacks(rig_last_body(), "sig1");
}

Test(recovery, with_no_reasoning_there_is_nothing_to_repair)
{
    ASSERT_STATUS(RUN("hi", BAD_REQUEST("Invalid `signature` in `thinking` block")),
                  SETTLE_ERR_FAULT);
    cr_assert_eq(rig.count, 1);
}

Test(recovery, two_empty_answers_end_a_turn_only_after_results)
{
    const char *empty = reply(thinking_block(0, "hm", "sig"), "end_turn");

    ASSERT_STATUS(RUN("hi", empty), SETTLE_ERR_FAULT);
    ASSERT_OK(RUN("hi", CALLS("a")));
    ASSERT_OK(settle_history_add_result(rig.history, CONVERSATION, "a", "seen", 4, false));
    ASSERT_OK(RUN(NULL, empty));
    assert_decisions("empty:backoff empty:commit ");
    cr_assert_str_eq(rig_answer(), "");
    assert_str(buf_str(&rig.shown), "");
}

Test(recovery, an_attempt_that_began_an_mcp_call_is_not_retried)
{
    ASSERT_STATUS(RUN("hi", reply(json_of("data: "
                                          "{'type':'content_block_start','index':0,'content_block':"
                                          "{'type':'mcp_tool_use','id':'m'}}\n\n"),
                                  NULL)),
                  SETTLE_ERR_FAULT);
    assert_decisions("cut:fail ");
    cr_assert(settle_turn_fault(rig.turn)->had_effects);
}

Test(recovery, silence_and_long_attempts_time_out)
{
    ASSERT_OK(RUN("hi", SILENCE, says("ok")));
    assert_decisions("stall:backoff ");
    cr_assert_geq(rig.sent_at[1], 5 * 60 * 1000);
    set(SETTLE_OPTION_STALL_TIMEOUT_MS, 0);
    set(SETTLE_OPTION_IDLE_TIMEOUT_MS, 0);
    ASSERT_OK(RUN("hi", http_unended(stream_of(text_block(0, "lost"), NULL)), says("ok")));
    assert_decisions("timeout:backoff ");
    cr_assert_geq(rig.sent_at[1] - rig.sent_at[0], 2 * 3600 * 1000);
}

Test(recovery, any_byte_ends_a_silence)
{
    rig_begin("hi");
    cr_assert_eq(settle_turn_step(rig.turn, 0), SETTLE_STEP_SEND);
    ASSERT_OK(settle_stream_feed(settle_turn_stream(rig.turn), ":", 1));
    cr_assert_eq(settle_turn_step(rig.turn, 299000), SETTLE_STEP_RECEIVE);
    cr_assert_eq(settle_turn_deadline(rig.turn), 599000);
}

Test(recovery, a_whole_answer_commits_though_its_connection_stays_open)
{
    ASSERT_OK(RUN("hi", http_unended(stream_of(text_block(0, "ok"), "end_turn"))));
    cr_assert_eq(rig.count, 1);
    cr_assert_leq(rig.now, 2000);
}

Test(recovery, the_turns_timeout_ends_a_request_and_forbids_a_longer_wait)
{
    set(SETTLE_OPTION_TURN_TIMEOUT_MS, 5000);
    ASSERT_STATUS(RUN("hi", SILENCE), SETTLE_ERR_FAULT);
    cr_assert_eq(settle_turn_fault(rig.turn)->kind, SETTLE_FAULT_DEADLINE);
    cr_assert_eq(rig.now, 5000);
    ASSERT_STATUS(RUN("hi", http(429, "retry-after: 9\r\n", "{}")), SETTLE_ERR_FAULT);
    assert_decisions("rate_limit:fail ");
}

static settle_event_kind cancel_at;

static void
cancel(const settle_event *event)
{
    if (event->kind == cancel_at)
        settle_turn_cancel(rig.turn);
}

Test(recovery, a_cancel_from_any_event_commits_nothing)
{
    static const settle_event_kind moments[] = {SETTLE_EVENT_REQUEST, SETTLE_EVENT_DELTA,
                                                SETTLE_EVENT_BLOCK_END, SETTLE_EVENT_DECISION};

    rig.on_event = cancel;
    for (size_t i = 0; i < COUNT_OF(moments); i++) {
        cancel_at = moments[i];
        ASSERT_STATUS(RUN("hi", UNFINISHED("held"), says("lost")), SETTLE_ERR_CANCELLED);
        cr_assert_leq(rig.count, 1);
    }
    cancel_at = SETTLE_EVENT_BLOCK_END;
    ASSERT_STATUS(RUN("hi", says("whole")), SETTLE_ERR_CANCELLED);
    cr_assert_str_eq(rig_transcript(CONVERSATION), "");
}
