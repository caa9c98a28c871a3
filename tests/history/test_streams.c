/* settle_history_commit(), on either back end. */
#include "history/workers.h"

static settle_status
commit(settle_history *history, settle_head head, const char *prompt, settle_stream *stream)
{
    return settle_history_commit(history, "a", head, prompt, strlen(prompt), stream);
}

static const char *
call_id(const settle_stream *stream)
{
    return settle_block_id(settle_message_call(settle_stream_message(stream), 0));
}

Test(streams, commit_once_and_close_open_calls)
{
    settle_history *history = open_store();
    settle_stream *stream = stream_of(answer_json("2"));
    settle_head head;

    say(history, "a", "u:one a:1+call");
    head = head_of(history, "a");
    ASSERT_OK(commit(history, head, "two\xff", stream));
    ASSERT_OK(commit(history, head, "two\xff", stream));
    ASSERT_OK(commit(history, head_of(history, "a"), "two\xff", stream));
    cr_assert_str_neq(call_id(stream), "call");
    assert_has(loaded(history, "a", HISTORY_ALL), "a:1+call k:call=");
    assert_has(loaded(history, "a", HISTORY_ALL),
               text_of(" u:two\xef\xbf\xbd a:2+%s", call_id(stream)));
    cr_assert_eq(count_rows("records"), 5);
    ASSERT_TEXT(journal_of(history, "a"), "1:ok/commit*");
    settle_stream_free(stream);
    settle_history_close(history);
}

Test(streams, need_an_end_and_something_to_answer)
{
    settle_history *history = open_store();
    settle_stream *stream;

    ASSERT_OK(settle_stream_new(&stream, SETTLE_DIALECT_AUTO));
    ASSERT_REFUSED(history, commit(history, 0, "hi", stream), SETTLE_ERR_USAGE, "not ended");
    settle_stream_free(stream);
    stream = stream_of(answer_json("2"));
    ASSERT_REFUSED(history, commit(history, 0, " ", stream), SETTLE_ERR_USAGE, "prompt");
    say(history, "a", "u:one a:1+x+y r:x=ok");
    ASSERT_STATUS(commit(history, head_of(history, "a"), "", stream), SETTLE_ERR_USAGE);
    ASSERT_OK(add_result(history, "a", "y", "ok"));
    ASSERT_OK(commit(history, head_of(history, "a"), "", stream));
    ASSERT_HOLDS(history, "a", "u:one a:1+x+y r:x=ok r:y=ok a:2+call");
    settle_stream_free(stream);
    settle_history_close(history);
}

Test(streams, with_a_fault_enter_only_the_journal)
{
    settle_history *history = open_store();
    settle_stream *stream =
        stream_of(json_of("{'type':'error','error':{'type':'overloaded_error','message':'No'}}"));

    ASSERT_STATUS(commit(history, 0, "hi", stream), SETTLE_ERR_FAULT);
    ASSERT_STATUS(commit(history, 0, "hi", stream), SETTLE_ERR_FAULT);
    ASSERT_HOLDS(history, "a", "");
    ASSERT_TEXT(journal_of(history, "a"), "1:overloaded/backoff");
    cr_assert_eq(count_rows("prompts"), 1);
    settle_stream_free(stream);
    settle_history_close(history);
}

Test(streams, that_lose_are_journalled_and_can_commit_again)
{
    settle_history *history = open_store();
    settle_stream *stream = stream_of(answer_json("2"));

    say(history, "a", "u:one a:1");
    ASSERT_REFUSED(history, commit(history, 0, "two", stream), SETTLE_ERR_CONFLICT, "writer");
    ASSERT_TEXT(journal_of(history, "a"), "1:conflict/fail");
    ASSERT_OK(commit(history, head_of(history, "a"), "two", stream));
    ASSERT_HOLDS(history, "a", "u:one a:1 u:two a:2+call");
    ASSERT_TEXT(journal_of(history, "a"), "1:ok/commit*");
    settle_stream_free(stream);
    settle_history_close(history);
}
