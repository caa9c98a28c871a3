/* A turn's input, and its dealings with the history. */
#include "turn/rig.h"

#include <sqlite3.h>

TestSuite(commit, .init = rig_init, .fini = rig_fini);

static const char *
first_call_id(void)
{
    return keep(str_of(settle_block_id(settle_message_call(settle_turn_message(rig.turn), 0))));
}

Test(commit, nothing_is_sent_without_input_or_while_a_call_is_open)
{
    ASSERT_STATUS(RUN(NULL, SILENCE), SETTLE_ERR_USAGE);
    ASSERT_OK(RUN("hi", CALLS("a")));
    ASSERT_STATUS(RUN(NULL, SILENCE), SETTLE_ERR_USAGE);
    assert_has(settle_turn_error(rig.turn), "the call a to look");
    cr_assert_eq(rig.count, 0);
}

Test(commit, a_prompt_closes_open_calls_only_if_it_commits)
{
    ASSERT_OK(RUN("hi", CALLS("a")));
    ASSERT_STATUS(RUN("stop", BAD_KEY), SETTLE_ERR_FAULT);
    assert_has(rig_last_body(), "may or may not have run");
    ASSERT_OK(settle_history_add_result(rig.history, CONVERSATION, "a", "seen", 4, false));
    ASSERT_STATUS(RUN(NULL, BAD_KEY), SETTLE_ERR_FAULT);
    ASSERT_OK(RUN(NULL, says("ok")));
    assert_has(rig_last_body(), "seen");
    assert_lacks(rig_last_body(), "stop");
}

Test(commit, a_repeated_id_is_replaced_also_in_a_continued_answer)
{
    ASSERT_OK(RUN("hi", CALLS("a")));
    ASSERT_OK(RUN("again", UNFINISHED("wait"), CALLS("a")));
    cr_assert_str_neq(first_call_id(), "a");
    ASSERT_OK(
        settle_history_add_result(rig.history, CONVERSATION, first_call_id(), "seen", 4, false));
}

Test(commit, the_setup_is_kept_until_it_changes_and_signatures_outlast_that)
{
    const char *tools = json_of("[{'name':'look','input_schema':{'type':'object'}}]");
    settle_config *plain = rig.config;

    ASSERT_OK(settle_config_new(&rig.config));
    rig_add_model("large");
    ASSERT_OK(settle_config_set_tools(rig.config, tools, strlen(tools)));
    ASSERT_OK(RUN("hi", reply(text_of("%s%s", thinking_block(0, "hm", "sig1"), text_block(1, "ok")),
                              "end_turn")));
    settle_turn_free(rig.turn);
    settle_config_free(rig.config);
    rig.turn = NULL;
    rig.config = plain;
    ASSERT_OK(RUN("hi", says("ok")));
    assert_has(rig_last_body(), "\"look\"");
    assert_has(rig_last_body(), "sig1");
    ASSERT_OK(settle_config_set_system(rig.config, "Be brief.", 9));
    ASSERT_OK(RUN("hi", says("ok")));
    assert_has(rig_last_body(), "\"look\"");
    assert_has(rig_last_body(), "Be brief.");
    assert_has(rig_last_body(), "sig1");
}

Test(commit, a_prompt_takes_text_and_images_but_nothing_blank_or_unknown)
{
    rig_begin("what is \xff this?");
    ASSERT_STATUS(settle_turn_add_text(rig.turn, " \n", 2), SETTLE_ERR_USAGE);
    ASSERT_STATUS(settle_turn_add_image(rig.turn, "plain text", 10), SETTLE_ERR_INPUT);
    ASSERT_STATUS(settle_turn_compact(rig.turn), SETTLE_ERR_USAGE);
    ASSERT_OK(settle_turn_add_image(rig.turn, "GIF89a!", 7));
    ASSERT_OK(DRIVE(says("ok")));
    assert_has(rig_last_body(), "what is \xef\xbf\xbd this?");
    assert_has(rig_last_body(), json_of("'media_type':'image/gif','data':'R0lGODlhIQ=='"));
    ASSERT_STATUS(settle_turn_add_text(rig.turn, "late", 4), SETTLE_ERR_USAGE);
}

static void
race(const settle_event *event)
{
    static const char conversation[] = "[{\"role\":\"user\",\"content\":\"rival\"}]";

    if (event->kind == SETTLE_EVENT_REQUEST)
        ASSERT_OK(settle_history_import(rig.history, CONVERSATION, SETTLE_DIALECT_AUTO, NULL,
                                        conversation, strlen(conversation), NULL, NULL));
}

Test(commit, an_answer_that_lost_shows_no_calls_until_it_is_on_a_fork)
{
    rig.on_event = race;
    ASSERT_STATUS(RUN("hi", reply(text_of("%s%s", text_block(0, "mine"), call_block(1, "a", "{}")),
                                  "tool_use")),
                  SETTLE_ERR_CONFLICT);
    cr_assert_str_eq(rig_answer(), "mine");
    cr_assert_eq(settle_message_call_count(settle_turn_message(rig.turn)), 0);
    ASSERT_STATUS(settle_turn_commit(rig.turn, NULL), SETTLE_ERR_CONFLICT);
    ASSERT_OK(settle_turn_commit(rig.turn, "fork"));
    cr_assert_str_eq(first_call_id(), "a");
    ASSERT_OK(settle_turn_status(rig.turn));
    ASSERT_STATUS(settle_turn_commit(rig.turn, "another"), SETTLE_ERR_USAGE);
    cr_assert_str_eq(rig_transcript(CONVERSATION), "user:rival ");
    cr_assert_str_eq(rig_transcript("fork"), "user:hi assistant:mine ");
}

Test(commit, a_locked_store_is_a_timed_wait_and_the_answer_is_kept)
{
    sqlite3 *rival;

    cr_assert_eq(sqlite3_open(scratch_path("history"), &rival), SQLITE_OK);
    cr_assert_eq(sqlite3_exec(rival, "BEGIN IMMEDIATE", NULL, NULL, NULL), SQLITE_OK);
    ASSERT_STATUS(RUN("hi", SERVER_ERROR, says("kept")), SETTLE_ERR_BUSY);
    cr_assert_geq(rig.now - rig.sent_at[1], 30000);
    cr_assert_str_eq(rig_answer(), "kept");
    cr_assert_eq(sqlite3_close(rival), SQLITE_OK);
    ASSERT_OK(settle_turn_commit(rig.turn, NULL));
    cr_assert_str_eq(rig_transcript(CONVERSATION), "user:hi assistant:kept ");
}

static void
record(int attempt, settle_str piece, void *user)
{
    buf_add((struct buf *)user + attempt - 1, piece);
}

Test(commit, a_capture_has_no_key_or_cookie_however_the_bytes_are_split)
{
    const char *body =
        error_json("authentication_error", "dummy-key-1 and dummy\\u002dkey-1 are wrong");
    struct buf captures[1] = {0};
    settle_stream *stream;

    rig_begin("hi");
    settle_turn_on_capture(rig.turn, record, captures);
    cr_assert_eq(settle_turn_step(rig.turn, 0), SETTLE_STEP_SEND);
    stream = settle_turn_stream(rig.turn);
    settle_stream_set_status(stream, 401);
    settle_stream_add_header(stream, "Set-Cookie", 10, "crumb", 5);
    settle_stream_add_header(stream, "Request-Id", 10, "dummy-key-1", 11);
    for (const char *at = body; *at; at++)
        ASSERT_OK(settle_stream_feed(stream, at, 1));
    settle_stream_finish(stream);
    ASSERT_STATUS(DRIVE(SILENCE), SETTLE_ERR_FAULT);
    assert_str(buf_str(captures),
               text_of("HTTP/1.1 401 \r\nRequest-Id: [redacted]\r\n\r\n%s",
                       error_json("authentication_error", "[redacted] and [redacted] are wrong")));
    cr_assert_str_eq(settle_turn_error(rig.turn), "[redacted] and [redacted] are wrong");
    cr_assert_str_eq(settle_turn_fault(rig.turn)->request_id, "[redacted]");
    buf_fini(captures);
}
