/* The request hook, and hooks that answer later. */
#include "turn/rig.h"

TestSuite(deferring, .init = rig_init, .fini = rig_fini);

static int questions;

static void
defer(void)
{
    questions++;
    ASSERT_OK(settle_turn_defer(rig.turn));
    ASSERT_STATUS(settle_turn_defer(rig.turn), SETTLE_ERR_USAGE);
}

static bool
validate_later(const settle_message *answer, const char **note, void *user)
{
    (void)answer, (void)note, (void)user;
    defer();
    return false;
}

static void
decide_later(const settle_fault *fault, settle_choice *choice, void *user)
{
    (void)fault, (void)user;
    choice->kind = SETTLE_DECISION_FAIL;
    defer();
}

static const char *
compact_later(settle_str transcript, void *user)
{
    (void)transcript, (void)user;
    defer();
    return "ignored";
}

static const char *const *
sign_later(const settle_request *request, void *user)
{
    (void)request, (void)user;
    defer();
    return NULL;
}

static void
use(settle_hooks hooks)
{
    hooks.size = sizeof hooks;
    ASSERT_OK(settle_config_set_hooks(rig.config, &hooks));
}

/* Steps the turn, with one response if it asks for one, until it waits for a hook. */
static void
run_to_hook(const char *response)
{
    settle_step step = settle_turn_step(rig.turn, rig.now);

    if (response) {
        cr_assert_eq(step, SETTLE_STEP_SEND);
        rig_respond(response);
        step = settle_turn_step(rig.turn, rig.now);
    }
    cr_assert_eq(step, SETTLE_STEP_WAIT);
    cr_assert_eq(settle_turn_step(rig.turn, rig.now), SETTLE_STEP_WAIT);
}

static void
resume(settle_hook_answer answer)
{
    answer.size = sizeof answer;
    ASSERT_OK(settle_turn_resume(rig.turn, &answer));
    ASSERT_STATUS(settle_turn_resume(rig.turn, &answer), SETTLE_ERR_USAGE);
    cr_assert_leq(settle_turn_deadline(rig.turn), rig.now);
}

Test(deferring, a_late_veto_is_corrected_and_a_late_pass_commits)
{
    use((settle_hooks){.validate = validate_later});
    rig_begin("hi");
    run_to_hook(says("bad"));
    cr_assert_eq(settle_turn_deadline(rig.turn), INT64_MAX);
    resume((settle_hook_answer){.is_vetoed = true, .note = "Say good."});
    run_to_hook(says("good"));
    assert_has(rig_last_body(), "Say good.");
    cr_assert_str_eq(rig_transcript(CONVERSATION), "");
    resume((settle_hook_answer){0});
    ASSERT_OK(DRIVE(says("never")));
    cr_assert_str_eq(rig_answer(), "good");
    cr_assert_eq(questions, 2);
}

Test(deferring, a_late_choice_brings_a_fresh_key)
{
    use((settle_hooks){.decide = decide_later});
    rig_begin("hi");
    run_to_hook(BAD_KEY);
    resume((settle_hook_answer){
        .choice = &(settle_choice){.kind = SETTLE_DECISION_BACKOFF, .key = "dummy-key-2"}});
    run_to_hook(OVERLOADED);
    assert_has(rig.heads[1], "dummy-key-2");
    resume((settle_hook_answer){0});
    ASSERT_OK(DRIVE(says("ok")));
    assert_str(buf_str(&rig.decisions), "auth:backoff overloaded:backoff ");
}

Test(deferring, a_late_summary_needs_no_request)
{
    ASSERT_OK(RUN("hi", says("ok")));
    use((settle_hooks){.compact = compact_later});
    rig_begin(NULL);
    ASSERT_OK(settle_turn_compact(rig.turn));
    run_to_hook(NULL);
    resume((settle_hook_answer){.summary = "from afar"});
    ASSERT_OK(DRIVE(says("never")));
    cr_assert_str_eq(rig_answer(), "from afar");
    cr_assert_eq(rig.count, 0);
}

Test(deferring, late_headers_replace_their_namesakes_and_are_masked)
{
    use((settle_hooks){.request = sign_later});
    rig_begin("hi");
    run_to_hook(NULL);
    rig.now += 3600000;
    resume((settle_hook_answer){
        .headers = (const char *const[]){"X-Api-Key: dummy-key-9", "traceparent: 00-1", NULL}});
    ASSERT_STATUS(DRIVE(http(401, "x-echo: dummy-key-9\r\n",
                             error_json("authentication_error", "not dummy-key-9"))),
                  SETTLE_ERR_FAULT);
    assert_has(rig.heads[0], "X-Api-Key: dummy-key-9\ntraceparent: 00-1");
    assert_lacks(rig.heads[0], "dummy-key-1");
    cr_assert_str_eq(settle_turn_error(rig.turn), "not [redacted]");
    cr_assert_str_eq(settle_turn_attempt(rig.turn, 0)->headers[0], "x-echo: [redacted]");
}

static const char *const *
sign_badly(const settle_request *request, void *user)
{
    static const char *const lines[] = {"x-token: dummy-key-9\r\nx-more: 1", NULL};

    (void)user;
    assert_has(request->body.data, "\"hi\"");
    return lines;
}

Test(deferring, a_header_that_cannot_be_sent_fails_the_turn_before_any_request)
{
    use((settle_hooks){.request = sign_badly});
    ASSERT_STATUS(RUN("hi", says("never")), SETTLE_ERR_USAGE);
    cr_assert_eq(rig.count, 0);
    cr_assert_str_eq(settle_turn_error(rig.turn),
                     "the request hook's header 1 has a line break or another control character");
}

Test(deferring, a_turn_that_waits_can_be_cancelled_or_time_out)
{
    ASSERT_OK(settle_config_set_option(rig.config, SETTLE_OPTION_TURN_TIMEOUT_MS, 1000));
    use((settle_hooks){.validate = validate_later});
    ASSERT_STATUS(RUN("hi", says("ok")), SETTLE_ERR_FAULT);
    assert_str(buf_str(&rig.decisions), "deadline:fail ");
    ASSERT_OK(
        settle_turn_resume(rig.turn, &(settle_hook_answer){.size = sizeof(settle_hook_answer)}));
    use((settle_hooks){.request = sign_later});
    rig_begin("hi");
    run_to_hook(NULL);
    settle_turn_cancel(rig.turn);
    ASSERT_STATUS(DRIVE(says("never")), SETTLE_ERR_CANCELLED);
    cr_assert_str_eq(rig_transcript(CONVERSATION), "");
}

Test(deferring, is_only_for_a_hook)
{
    rig_begin("hi");
    ASSERT_STATUS(settle_turn_defer(rig.turn), SETTLE_ERR_USAGE);
}
