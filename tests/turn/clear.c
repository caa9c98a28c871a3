/* Clearing old results and media at the caller's wish. */
#include "turn/talk.h"

#define BOTH (SETTLE_CLEAR_RESULTS | SETTLE_CLEAR_MEDIA)

TestSuite(clear, .init = rig_init, .fini = rig_fini);

static void
list_loss(const settle_loss *loss, void *user)
{
    const char **listed = user;

    *listed = text_of("%s%s; ", *listed, loss->message);
}

static const char *
clear(unsigned what, int64_t kept_turns)
{
    const char *listed = "";

    ASSERT_OK(settle_history_clear(rig.history, CONVERSATION, what, kept_turns, list_loss,
                                   (void *)&listed));
    return listed;
}

Test(clear, leaves_the_last_turns_whole_and_binds_every_model)
{
    const char *image = show_image("old");

    rig_add_model("other");
    call_tool("look", "a", "older");
    call_tool(NULL, "b", "newer");
    cr_assert_str_eq(clear(SETTLE_CLEAR_RESULTS, 1), "1 tool result is replaced by a note; ");
    ASSERT_OK(RUN(NULL, OVERLOADED, OVERLOADED, says("ok")));
    for (size_t i = 0; i < rig.count; i++) {
        assert_lacks(rig.bodies[i], "older");
        assert_has(rig.bodies[i], "cleared to make room");
        assert_has(rig.bodies[i], "newer");
        assert_has(rig.bodies[i], image);
    }
    cr_assert_str_empty(loss_kinds());
    cr_assert_str_eq(clear(SETTLE_CLEAR_MEDIA, 0), "1 attachment is replaced by a note; ");
    ASSERT_OK(RUN("next", says("ok")));
    assert_lacks(rig_last_body(), image);
    assert_has(rig_last_body(), "newer");
}

Test(clear, spares_a_result_that_is_still_to_come)
{
    call_tool("look", "a", "older");
    ASSERT_OK(RUN(NULL, CALLS("b")));
    cr_assert_str_not_empty(clear(BOTH, 0));
    ASSERT_OK(settle_history_add_result(rig.history, CONVERSATION, "b", "late", 4, false));
    ASSERT_OK(RUN(NULL, says("ok")));
    assert_has(rig_last_body(), "late");
}

Test(clear, writes_nothing_if_nothing_new_is_left_out)
{
    settle_head before, after;

    call_tool("look", "a", "seen");
    cr_assert_str_not_empty(clear(BOTH, 0));
    ASSERT_OK(settle_history_head(rig.history, CONVERSATION, &before));
    cr_assert_str_empty(clear(BOTH, 0));
    cr_assert_str_empty(clear(BOTH, INT64_MAX));
    ASSERT_OK(settle_history_head(rig.history, CONVERSATION, &after));
    cr_assert_eq(after, before);
}

Test(clear, rejects_what_makes_no_sense)
{
    ASSERT_STATUS(settle_history_clear(rig.history, CONVERSATION, BOTH, 0, NULL, NULL),
                  SETTLE_ERR_NOT_FOUND);
    call_tool("look", "a", "seen");
    ASSERT_STATUS(settle_history_clear(rig.history, CONVERSATION, 0, 0, NULL, NULL),
                  SETTLE_ERR_USAGE);
    ASSERT_STATUS(settle_history_clear(rig.history, CONVERSATION, 4, 0, NULL, NULL),
                  SETTLE_ERR_USAGE);
    ASSERT_STATUS(settle_history_clear(rig.history, CONVERSATION, BOTH, -1, NULL, NULL),
                  SETTLE_ERR_USAGE);
    assert_has(settle_history_error(rig.history), "negative");
}
