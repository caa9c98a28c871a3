/* The host's own JSON on conversations and results, on either back end. */
#include "history/script.h"

static const char *
metadata_of(settle_history *history, const char *conversation)
{
    const char *kept;
    char *json;
    size_t size;

    ASSERT_OK(settle_history_metadata(history, conversation, &json, &size));
    cr_assert_eq(strlen(json), size);
    kept = keep(str_of(json));
    settle_free(json);
    return kept;
}

static settle_status
set_metadata(settle_history *history, const char *conversation, const char *json)
{
    return settle_history_set_metadata(history, conversation, json, json ? strlen(json) : 0);
}

static void
list_metadata(const settle_conversation *conversation, void *text)
{
    buf_printf(text, "%s=%s ", conversation->name, conversation->metadata.data);
}

Test(metadata, is_checked_copied_by_a_fork_and_moves_no_head)
{
    settle_history *history = open_store();
    struct buf text = {0};
    settle_head head;
    char *json;
    size_t size;

    ASSERT_STATUS(set_metadata(history, "a", "1"), SETTLE_ERR_NOT_FOUND);
    ASSERT_STATUS(settle_history_metadata(history, "a", &json, &size), SETTLE_ERR_NOT_FOUND);
    say(history, "a", "u:one a:1");
    head = head_of(history, "a");
    ASSERT_TEXT(metadata_of(history, "a"), "");
    ASSERT_OK(set_metadata(history, "a", "{ \"title\": \"'; --\\u0000\xc3\xa9\" }"));
    ASSERT_TEXT(metadata_of(history, "a"), "{\"title\":\"'; --\\u0000\xc3\xa9\"}");
    ASSERT_OK(set_metadata(history, "a", "[1]"));
    ASSERT_REFUSED(history, set_metadata(history, "a", "{"), SETTLE_ERR_INPUT, "metadata");
    cr_assert_eq(head_of(history, "a"), head);

    ASSERT_OK(settle_history_fork(history, "a", 0, "b"));
    ASSERT_OK(settle_history_fork(history, "a", 1, "c"));
    ASSERT_OK(settle_history_rewind(history, "c", 0));
    ASSERT_OK(settle_history_rename(history, "c", "d"));
    ASSERT_OK(set_metadata(history, "a", NULL));
    ASSERT_OK(settle_history_list(history, list_metadata, &text));
    assert_str(buf_str(&text), "a= b=[1] d=[1] ");
    buf_fini(&text);
    settle_history_close(history);
}

Test(metadata, goes_with_its_commit_or_not_at_all)
{
    settle_history *history = open_store();
    struct history_write write = {.conversation = "a", .conversation_metadata = STR("1")};
    struct history_write late = {.conversation = "a"};

    ASSERT_OK(commit_script(history, &write, "u:one a:1"));
    late.base = base_of(history, "a");
    say(history, "a", "u:two a:2");
    ASSERT_TEXT(metadata_of(history, "a"), "1");
    ASSERT_OK(set_metadata(history, "a", "2"));
    ASSERT_OK(commit_script(history, &write, "u:one a:1"));
    late.conversation_metadata = STR("3");
    ASSERT_STATUS(commit_script(history, &late, "u:late a:2"), SETTLE_ERR_CONFLICT);
    ASSERT_TEXT(metadata_of(history, "a"), "2");

    late.conversation_metadata = (settle_str){0};
    late.conversation = "b", late.is_fork = true;
    ASSERT_OK(commit_script(history, &late, "u:late a:2"));
    ASSERT_TEXT(metadata_of(history, "b"), "2");
    settle_history_close(history);
}

static void
add_message_metadata(const settle_message *message, void *text)
{
    buf_add(text, message->metadata);
}

Test(metadata, of_a_result_is_checked_and_kept)
{
    settle_history *history = open_store();
    settle_result result = {.call_id = "x", .text = STR("ok"), .metadata = STR("{")};
    struct buf text = {0};

    say(history, "a", "u:go a:ok+x");
    ASSERT_REFUSED(history, settle_history_store_result(history, "a", &result), SETTLE_ERR_USAGE,
                   "size");
    result.size = sizeof result;
    ASSERT_STATUS(settle_history_store_result(history, "a", &result), SETTLE_ERR_INPUT);
    result.metadata = STR("{\"ms\": 5}");
    ASSERT_OK(settle_history_store_result(history, "a", &result));
    ASSERT_OK(settle_history_messages(history, "a", add_message_metadata, &text));
    assert_str(buf_str(&text), "{\"ms\":5}");
    ASSERT_HOLDS(history, "a", "u:go a:ok+x r:x=ok");
    buf_fini(&text);
    settle_history_close(history);
}
