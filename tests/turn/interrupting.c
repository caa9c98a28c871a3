#include "turn/rig.h"

TestSuite(interrupting, .init = rig_init, .fini = rig_fini);

static int retractions;

static void
interrupt_at_stop_word(const settle_event *event)
{
    if ((event->kind == SETTLE_EVENT_DELTA && str_has(event->text, "STOP")) ||
        (event->kind == SETTLE_EVENT_DECISION && event->fault->kind == SETTLE_FAULT_SERVER))
        settle_turn_interrupt(rig.turn);
    retractions += event->kind == SETTLE_EVENT_RETRACT;
}

#define HANGS(blocks) http_unended(stream_of(blocks, NULL))

Test(interrupting, keeps_the_prompt_and_the_text_but_no_call)
{
    rig.on_event = interrupt_at_stop_word;
    ASSERT_OK(
        RUN("hi", UNFINISHED("one "),
            HANGS(text_of("%s%s", text_block(0, "two"), call_block(1, "a", "{`x`:`STOP`}")))));
    cr_assert_eq(settle_message_stop(settle_turn_message(rig.turn)), SETTLE_STOP_INTERRUPTED);
    cr_assert_eq(settle_message_block_count(settle_turn_message(rig.turn)), 2);
    assert_str(buf_str(&rig.shown), "one two");
    cr_assert_str_eq(rig_transcript(CONVERSATION), "user:hi assistant:one two ");
    cr_assert(settle_turn_attempt(rig.turn, 1)->is_kept);
    cr_assert_eq(rig.now, 0);
}

Test(interrupting, with_no_text_commits_the_prompt_alone)
{
    rig.on_event = interrupt_at_stop_word;
    ASSERT_OK(
        RUN("hi", HANGS(text_of("%s%s", text_block(0, " "), thinking_block(1, "STOP", "sig")))));
    cr_assert_eq(retractions, 2);
    cr_assert_str_eq(rig_answer(), "");
    cr_assert_str_eq(rig_transcript(CONVERSATION), "user:hi ");
    cr_assert_not(settle_turn_attempt(rig.turn, 0)->is_kept);
    ASSERT_OK(RUN(NULL, says("ok")));
}

Test(interrupting, ends_a_wait_and_keeps_only_the_text_of_what_is_held)
{
    rig.on_event = interrupt_at_stop_word;
    ASSERT_OK(RUN(
        "hi",
        reply(text_of("%s%s", text_block(0, "one"), thinking_block(1, "hm", "sig")), "pause_turn"),
        SERVER_ERROR));
    cr_assert_eq(rig.now, 0);
    assert_str(buf_str(&rig.shown), "one");
    ASSERT_OK(RUN("next", says("ok")));
    assert_has(rig_last_body(), "one");
    assert_lacks(rig_last_body(), "sig");
}

Test(interrupting, before_the_first_step_sends_nothing)
{
    for (int i = 0; i < 2; i++) {
        rig_begin(i == 0 ? "hi" : NULL);
        settle_turn_interrupt(rig.turn);
        ASSERT_OK(DRIVE(says("never")));
        cr_assert_eq(rig.count, 0);
        cr_assert_str_eq(rig_transcript(CONVERSATION), "user:hi ");
    }
}

Test(interrupting, comes_too_late_for_an_answer_that_is_whole)
{
    rig.on_event = interrupt_at_stop_word;
    ASSERT_OK(RUN("hi", says("STOP")));
    cr_assert_eq(settle_message_stop(settle_turn_message(rig.turn)), SETTLE_STOP_END);
}

static bool
vetoes(const settle_message *answer, const char **note, void *user)
{
    (void)answer, (void)user;
    *note = "No.";
    return false;
}

Test(interrupting, does_not_get_text_past_the_validate_hook)
{
    ASSERT_OK(settle_config_set_hooks(
        rig.config, &(settle_hooks){.size = sizeof(settle_hooks), .validate = vetoes}));
    rig.on_event = interrupt_at_stop_word;
    ASSERT_OK(RUN("hi", HANGS(text_block(0, "STOP"))));
    assert_str(buf_str(&rig.shown), "");
    cr_assert_str_eq(rig_transcript(CONVERSATION), "user:hi ");
}

Test(interrupting, cancels_a_turn_that_only_compacts)
{
    ASSERT_OK(RUN("hi", says("ok")));
    rig_begin(NULL);
    ASSERT_OK(settle_turn_compact(rig.turn));
    settle_turn_interrupt(rig.turn);
    ASSERT_STATUS(DRIVE(says("summary")), SETTLE_ERR_CANCELLED);
}
