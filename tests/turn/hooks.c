#include "turn/rig.h"

TestSuite(hooks, .init = rig_init, .fini = rig_fini);

static settle_choice chosen;
static int validations;

static bool
wants_good(const settle_message *answer, const char **note, void *user)
{
    (void)user;
    validations++;
    *note = "Say good.";
    return str_is(settle_message_text(answer), "good");
}

static void
choose(const settle_fault *fault, settle_choice *choice, void *user)
{
    (void)fault, (void)user;
    *choice = chosen;
}

static void
use(settle_hooks hooks)
{
    hooks.size = sizeof hooks;
    ASSERT_OK(settle_config_set_hooks(rig.config, &hooks));
}

Test(hooks, a_veto_that_is_never_corrected_fails_the_turn)
{
    use((settle_hooks){.validate = wants_good});
    ASSERT_STATUS(RUN("hi", says("bad")), SETTLE_ERR_FAULT);
    cr_assert_eq(settle_turn_fault(rig.turn)->kind, SETTLE_FAULT_VETOED);
    cr_assert_str_eq(rig_transcript(CONVERSATION), "");
}

Test(hooks, a_retry_after_a_veto_tells_the_model_the_note_and_nothing_else)
{
    chosen = (settle_choice){.kind = SETTLE_DECISION_BACKOFF};
    use((settle_hooks){.validate = wants_good, .decide = choose});
    ASSERT_OK(RUN("hi", says("bad"), says("good")));
    assert_has(rig_last_body(), "Say good.");
    assert_lacks(rig_last_body(), "bad");
    assert_str(buf_str(&rig.shown), "good");
}

Test(hooks, validate_sees_whole_answers_and_never_errors)
{
    use((settle_hooks){.validate = wants_good});
    ASSERT_OK(RUN("hi", SERVER_ERROR, CUT("good"), UNFINISHED("go"), says("od")));
    cr_assert_eq(validations, 1);
    ASSERT_STATUS(RUN("hi", UNFINISHED("bad")), SETTLE_ERR_FAULT);
    cr_assert_eq(settle_turn_fault(rig.turn)->kind, SETTLE_FAULT_VETOED);
}

Test(hooks, decide_can_supply_a_fresh_key)
{
    chosen =
        (settle_choice){.kind = SETTLE_DECISION_BACKOFF, .key = "dummy-key-2", .reason = "renewed"};
    use((settle_hooks){.decide = choose});
    ASSERT_OK(
        RUN("hi", BAD_KEY, refuses(401, "authentication_error", "not dummy-key-2"), says("ok")));
    assert_has(rig.heads[0], "x-api-key: dummy-key-1");
    assert_has(rig.heads[1], "x-api-key: dummy-key-2");
    assert_lacks(rig.heads[1], "dummy-key-1");
    cr_assert_str_eq(settle_turn_attempt(rig.turn, 0)->decision->reason, "renewed");
    cr_assert_str_eq(settle_turn_attempt(rig.turn, 1)->fault->message, "not [redacted]");
}

static void
fall_back_then_renew(const settle_fault *fault, settle_choice *choice, void *user)
{
    (void)fault, (void)user;
    *choice =
        (settle_choice){.kind = rig.count == 1 ? SETTLE_DECISION_FALLBACK : SETTLE_DECISION_BACKOFF,
                        .key = "renewed"};
}

Test(hooks, a_fresh_key_goes_in_a_clouds_own_header)
{
    settle_model cloud = {.size = sizeof cloud,
                          .name = "gemini-3",
                          .url = LOCAL_URL,
                          .headers = (const char *const[]){"Authorization: Bearer expired", NULL}};

    ASSERT_OK(settle_config_add_model(rig.config, &cloud));
    use((settle_hooks){.decide = fall_back_then_renew});
    ASSERT_STATUS(RUN("hi", BAD_KEY), SETTLE_ERR_FAULT);
    assert_has(rig.heads[1], "Authorization: Bearer expired");
    assert_has(rig.heads[2], "Authorization: Bearer renewed");
    assert_lacks(rig.heads[2], "expired");
}

Test(hooks, a_fresh_key_with_a_line_break_is_never_sent)
{
    chosen = (settle_choice){.kind = SETTLE_DECISION_BACKOFF, .key = "a\r\nX-Extra: 1"};
    use((settle_hooks){.decide = choose});
    ASSERT_STATUS(RUN("hi", BAD_KEY), SETTLE_ERR_FAULT);
    cr_assert_eq(rig.count, 1);
}

Test(hooks, decide_cannot_loop_past_the_cap)
{
    chosen = (settle_choice){.kind = SETTLE_DECISION_BACKOFF};
    use((settle_hooks){.validate = wants_good, .decide = choose});
    ASSERT_STATUS(RUN("hi", says("bad")), SETTLE_ERR_FAULT);
    cr_assert_eq(rig.count, 16);
}

Test(hooks, a_choice_that_does_not_fit_the_fault_is_ignored)
{
    static const settle_decision_kind unfit[] = {SETTLE_DECISION_COMMIT, SETTLE_DECISION_CONTINUE,
                                                 SETTLE_DECISION_FALLBACK, SETTLE_DECISION_REPAIR};

    use((settle_hooks){.decide = choose});
    for (size_t i = 0; i < COUNT_OF(unfit); i++) {
        chosen.kind = unfit[i];
        ASSERT_OK(RUN("hi", CUT("lost"), says("ok")));
        assert_str(buf_str(&rig.decisions), "cut:backoff ");
    }
}

static const char *const *
is_past_the_struct(const settle_request *request, void *user)
{
    (void)request, (void)user;
    cr_assert_fail("a member was read that the caller does not have");
    return NULL;
}

Test(hooks, of_the_first_release_have_no_request_hook)
{
    const settle_hooks hooks = {.size = offsetof(settle_hooks, request),
                                .validate = wants_good,
                                .request = is_past_the_struct};

    ASSERT_OK(settle_config_set_hooks(rig.config, &hooks));
    ASSERT_OK(RUN("hi", says("good")));
    cr_assert_eq(validations, 1);
}
