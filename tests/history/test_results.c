/* Tool results and open calls, on either back end. */
#include "history/script.h"

static const char *
open_calls(settle_history *history, const char *conversation)
{
    settle_message *open;
    const char *ids = "";

    ASSERT_OK(settle_history_open_calls(history, conversation, &open));
    cr_assert_eq(settle_message_block_count(open), settle_message_call_count(open));
    for (size_t i = 0; i < settle_message_call_count(open); i++)
        ids = text_of("%s%s", ids, settle_block_id(settle_message_call(open, i)));
    settle_message_free(open);
    return ids;
}

Test(results, come_in_any_order_and_may_be_replaced)
{
    settle_history *history = open_store();
    settle_head before;

    ASSERT_TEXT(open_calls(history, "a"), "");
    say(history, "a", "u:go a:ok+x+y+z");
    ASSERT_TEXT(open_calls(history, "a"), "xyz");
    before = head_of(history, "a");
    ASSERT_OK(settle_history_add_result(history, "a", "y", "oops", 4, true));
    cr_assert_neq(head_of(history, "a"), before);
    ASSERT_TEXT(open_calls(history, "a"), "xz");
    ASSERT_OK(settle_history_add_result(history, "a", "z", NULL, 0, false));
    ASSERT_OK(add_result(history, "a", "y", "bad\xff"));
    ASSERT_TEXT(open_calls(history, "a"), "x");
    ASSERT_HOLDS(history, "a", "u:go a:ok+x+y+z e:y=oops r:z= r:y=bad\xef\xbf\xbd");
    settle_history_close(history);
}

Test(results, need_a_call_that_is_not_closed)
{
    settle_history *history = open_store();

    ASSERT_REFUSED(history, add_result(history, "none", "x", "1"), SETTLE_ERR_USAGE, "\"x\"");
    say(history, "a", "u:go a:ok+x");
    ASSERT_REFUSED(history, add_result(history, "a", "y", "1"), SETTLE_ERR_USAGE, "unknown");
    ASSERT_OK(add_result(history, "a", "x", "1"));
    say(history, "a", "a:done");
    ASSERT_REFUSED(history, add_result(history, "a", "x", "2"), SETTLE_ERR_USAGE, "closed");
    ASSERT_HOLDS(history, "a", "u:go a:ok+x r:x=1 a:done");
    cr_assert_eq(count_rows("conversations"), 1);
    settle_history_close(history);
}

Test(results, reach_past_a_compaction_and_stay_in_their_fork)
{
    settle_history *history = open_store();

    say(history, "a", "u:go a:ok+x c2:gist s:rules");
    ASSERT_OK(settle_history_fork(history, "a", SETTLE_ALL_TURNS, "b"));
    ASSERT_OK(add_result(history, "b", "x", "1"));
    ASSERT_TEXT(open_calls(history, "a"), "x");
    ASSERT_TEXT(open_calls(history, "b"), "");
    settle_history_close(history);
}

Test(results, do_not_reach_a_call_that_only_a_fork_has)
{
    settle_history *history = open_store();

    say(history, "a", "u:go a:1");
    ASSERT_OK(settle_history_fork(history, "a", 1, "b"));
    say(history, "a", "u:on a:2+x");
    say(history, "b", "u:on a:2+y");
    ASSERT_REFUSED(history, add_result(history, "b", "x", "1"), SETTLE_ERR_USAGE, "unknown");
    ASSERT_OK(add_result(history, "b", "y", "1"));
    settle_history_close(history);
}

/* So their cost does not grow with the results that are there, nor with the answer's calls. */
Test(results, are_stored_without_reading_any_content)
{
    settle_history *history = open_store();

    say(history, "a", "u:go a:ok+x+y r:x=1");
    place_sql("UPDATE settle_records SET checksum = 0");
    ASSERT_OK(add_result(history, "a", "y", "2"));
    settle_history_close(history);
}
