/* What a turn stores beside its messages: the host's metadata, ids, times and timings. */
#include "turn/rig.h"

TestSuite(metadata, .init = rig_init, .fini = rig_fini);

static const settle_metadata all_three = {
    sizeof all_three, {"{\"c\": 1}", 8}, {"\"p\"", 3}, {"[ 2 ]", 5}};

static void
list_metadata(const settle_message *message, void *listed)
{
    cr_assert(settle_message_id(message) > 0 && settle_message_time_ms(message) > 0);
    buf_printf(listed, "%s;", settle_message_metadata(message).data);
}

static void
assert_stored(const char *of_conversation, const char *of_messages)
{
    struct buf listed = {0};
    size_t size;
    char *json;

    ASSERT_OK(settle_history_metadata(rig.history, CONVERSATION, &json, &size));
    cr_assert_str_eq(json, of_conversation);
    ASSERT_OK(settle_history_messages(rig.history, CONVERSATION, list_metadata, &listed));
    assert_str(buf_str(&listed), of_messages);
    settle_free(json);
    buf_fini(&listed);
}

static void
note_id(const settle_message *message, void *id)
{
    *(int64_t *)id = settle_message_id(message);
}

Test(metadata, commits_with_the_answer_or_not_at_all_and_is_never_sent)
{
    int64_t stored_id;

    ASSERT_OK(RUN("hi", says("ok")));
    rig_begin("lost");
    ASSERT_OK(settle_turn_set_metadata(rig.turn, &all_three));
    ASSERT_STATUS(DRIVE(BAD_KEY), SETTLE_ERR_FAULT);
    assert_stored("", ";;");

    rig_begin("again");
    ASSERT_OK(settle_turn_set_metadata(rig.turn, &all_three));
    ASSERT_OK(DRIVE(UNFINISHED("in "), says("pieces")));
    assert_str(settle_message_metadata(settle_turn_message(rig.turn)), "[2]");
    assert_stored("{\"c\":1}", ";;\"p\";[2];");
    ASSERT_OK(settle_history_messages(rig.history, CONVERSATION, note_id, &stored_id));
    cr_assert_eq(settle_message_id(settle_turn_message(rig.turn)), stored_id);

    ASSERT_OK(RUN("more", says("ok")));
    assert_lacks(rig_last_body(), "[2]");
    assert_stored("{\"c\":1}", ";;\"p\";[2];;;");
}

Test(metadata, that_is_bad_or_has_no_prompt_is_rejected_with_its_cause)
{
    settle_metadata bad = all_three;

    ASSERT_OK(RUN("hi", CALLS("a")));
    ASSERT_OK(settle_history_add_result(rig.history, CONVERSATION, "a", "seen", 4, false));
    rig_begin(NULL);
    ASSERT_OK(settle_turn_set_metadata(rig.turn, &all_three));
    bad.answer = STR("{");
    ASSERT_STATUS(settle_turn_set_metadata(rig.turn, &bad), SETTLE_ERR_INPUT);
    assert_has(settle_history_error(rig.history), "stops being JSON");
    ASSERT_STATUS(settle_turn_set_metadata(rig.turn, &(settle_metadata){0}), SETTLE_ERR_USAGE);
    ASSERT_STATUS(DRIVE(SILENCE), SETTLE_ERR_USAGE);
    assert_has(settle_turn_error(rig.turn), "no prompt");
    ASSERT_STATUS(settle_turn_set_metadata(rig.turn, &all_three), SETTLE_ERR_USAGE);
}

Test(metadata, goes_with_a_stream_that_the_host_ran)
{
    const char *body = stream_of(text_block(0, "ok"), "end_turn");
    settle_stream *stream;

    ASSERT_OK(settle_stream_new(&stream, SETTLE_DIALECT_AUTO));
    ASSERT_OK(settle_stream_feed(stream, body, strlen(body)));
    ASSERT_OK(settle_stream_finish(stream));
    ASSERT_OK(settle_history_commit_with_metadata(rig.history, CONVERSATION, 0, "hi", 2, stream,
                                                  &all_three));
    assert_str(settle_message_metadata(settle_stream_message(stream)), "[2]");
    settle_stream_free(stream);
    assert_stored("{\"c\":1}", "\"p\";[2];");
}

static void
check_timing(const settle_attempt *attempt, void *count)
{
    cr_assert(attempt->first_content_ms == 300 && attempt->duration_ms == 900);
    ++*(int *)count;
}

Test(metadata, an_attempt_is_timed_by_the_hosts_clock)
{
    const char *body = stream_of(text_block(0, "ok"), "end_turn");
    size_t start = (size_t)(strstr(body, "content_block_stop") - body);
    int count = 0;

    rig_begin("hi");
    cr_assert_eq(settle_turn_step(rig.turn, 100), SETTLE_STEP_SEND);
    cr_assert_eq(settle_turn_step(rig.turn, 200), SETTLE_STEP_RECEIVE);
    ASSERT_OK(settle_stream_feed(settle_turn_stream(rig.turn), body, start));
    cr_assert_eq(settle_turn_step(rig.turn, 400), SETTLE_STEP_RECEIVE);
    ASSERT_OK(settle_stream_feed(settle_turn_stream(rig.turn), body + start, strlen(body + start)));
    ASSERT_OK(settle_stream_finish(settle_turn_stream(rig.turn)));
    cr_assert_eq(settle_turn_step(rig.turn, 1000), SETTLE_STEP_DONE);
    ASSERT_OK(settle_history_attempts(rig.history, CONVERSATION, check_timing, &count));
    cr_assert_eq(count, 1);
}
