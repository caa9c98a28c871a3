/* How a turn reports what it has left out of requests. */
#include "turn/talk.h"

TestSuite(losses, .init = rig_init, .fini = rig_fini);

static const char *heard = "";

static void
hear(const settle_event *event)
{
    cr_assert_eq(event->loss != NULL, event->kind == SETTLE_EVENT_LOSS);
    if (event->kind == SETTLE_EVENT_LOSS)
        heard = text_of("%s%s; ", heard, event->loss->message);
    else if (event->kind == SETTLE_EVENT_COMMIT)
        heard = text_of("%scommit", heard);
}

static void
list_losses(const settle_attempt *attempt, void *listed)
{
    for (size_t i = 0; i < attempt->loss_count; i++) {
        cr_assert(attempt->is_kept);
        buf_printf(listed, "%s: %s; ", settle_loss_kind_name(attempt->losses[i].kind),
                   attempt->losses[i].message);
    }
}

static void
assert_journalled(const char *wanted)
{
    struct buf listed = {0};

    ASSERT_OK(settle_history_attempts(rig.history, CONVERSATION, list_losses, &listed));
    assert_str(buf_str(&listed), wanted);
    buf_fini(&listed);
}

Test(losses, are_events_before_the_commit_and_are_journalled_once)
{
    call_tool("look", "a", "flagged");
    call_tool(NULL, "b", "harmless");
    reject_requests_with("flagged", NONSENSE);
    rig.on_event = hear;
    ASSERT_OK(RUN(NULL, says("ok")));
    cr_assert_str_eq(heard, "2 tool results are replaced by a note; commit");
    cr_assert_eq(settle_turn_attempt(rig.turn, rig.count - 1)->loss_count, 1);
    ASSERT_OK(RUN("next", says("ok")));
    assert_journalled("withheld: 2 tool results are replaced by a note; ");
}

Test(losses, count_only_what_is_new)
{
    reject_requests_with(show_image("first"), BAD_REQUEST("bad image"));
    reject_requests_with(show_image("second"), BAD_REQUEST("bad image"));
    ASSERT_OK(RUN("now", says("ok")));
    assert_journalled(
        "media: 1 attachment is replaced by a note; media: 1 attachment is replaced by a note; ");
}

Test(losses, of_a_turn_that_fails_are_none)
{
    call_tool("look", "a", "flagged");
    reject_requests_with("flagged", NONSENSE);
    rig.on_event = hear;
    ASSERT_STATUS(RUN(NULL, BAD_KEY), SETTLE_ERR_FAULT);
    cr_assert_str_empty(heard);
    cr_assert_null(settle_turn_loss(rig.turn, 0));
    assert_journalled("");
}

Test(losses, include_what_was_withheld_from_a_summary)
{
    call_tool(repeated("word ", 2000), "a", "flagged");
    ASSERT_OK(RUN(NULL, says("ok")));
    reject_requests_with("flagged", BAD_REQUEST("messages[2]: no"));
    ASSERT_OK(RUN(repeated("more ", 1000), too_long(4000, 3000), says("gist")));
    cr_assert_str_eq(loss_kinds(), "withheld summarised ");
}
