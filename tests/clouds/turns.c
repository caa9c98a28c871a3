/* Turns at Bedrock: credentials that expire, and what its refusals lead to. */
#include "clouds/events.h"
#include "oracle/binary.h"
#include "turn/rig.h"

#define SAYS(text) http(200, "", json_of(B_SAYS(text)))

TestSuite(turns, .init = rig_init_bare, .fini = rig_fini);

static const settle_aws_credentials lasting = {"dummy-id", "dummy/secret", "dummy/session+token"};

static void
add_model(const char *name, const settle_aws_credentials *credentials)
{
    settle_model model = {.size = sizeof model,
                          .name = name,
                          .dialect = SETTLE_DIALECT_BEDROCK,
                          .url = LOCAL_URL,
                          .region = "eu-north-1",
                          .aws_credentials = credentials};

    ASSERT_OK(settle_config_add_model(rig.config, &model));
}

static const char *
aws_error(int status, const char *name, const char *words)
{
    return http(status, text_of("x-amzn-errortype: %sException\r\n", name),
                json_of("{'message':'%s'}", words));
}

static const char *const *
renew(const settle_request *request, void *user)
{
    settle_aws_credentials fresh = {"dummy-id", "dummy-secret",
                                    text_of("dummy-token-%zu", rig.count)};

    (void)request, (void)user;
    ASSERT_OK(settle_turn_defer(rig.turn));
    ASSERT_OK(settle_turn_resume(rig.turn, &(settle_hook_answer){.size = sizeof(settle_hook_answer),
                                                                 .aws_credentials = &fresh}));
    return NULL;
}

Test(turns, each_attempt_is_signed_with_what_the_hook_then_gives)
{
    ASSERT_OK(settle_config_set_hooks(
        rig.config, &(settle_hooks){.size = sizeof(settle_hooks), .request = renew}));
    add_model(NOVA_ID, &lasting);
    ASSERT_STATUS(RUN("Hi", aws_error(429, "Throttling", "Wait."),
                      aws_error(403, "ExpiredToken", "dummy-token-1 is old")),
                  SETTLE_ERR_FAULT);
    assert_has(rig.heads[0], "x-amz-security-token: dummy-token-0");
    assert_has(rig.heads[1], "x-amz-security-token: dummy-token-1");
    cr_assert_str_eq(settle_turn_error(rig.turn), "[redacted] is old");
}

Test(turns, credentials_are_masked_in_an_error)
{
    add_model(NOVA_ID, &lasting);
    ASSERT_STATUS(RUN("Hi", aws_error(403, "InvalidSignature",
                                      "dummy-id dummy/secret dummy\\/session+token")),
                  SETTLE_ERR_FAULT);
    cr_assert_str_eq(settle_turn_error(rig.turn), "[redacted] [redacted] [redacted]");
    cr_assert_eq(settle_turn_fault(rig.turn)->kind, SETTLE_FAULT_AUTH);
}

Test(turns, a_model_without_caching_gets_no_cache_point_from_then_on)
{
    add_model("anthropic.claude-3-haiku-20240307-v1:0", &lasting);
    ASSERT_OK(RUN(
        "Hi",
        aws_error(403, "AccessDenied",
                  "You invoked an unsupported model or your request did not allow prompt caching."),
        SAYS("Hello.")));
    assert_has(rig.bodies[0], "cachePoint");
    ASSERT_OK(RUN("Again", SAYS("Hello.")));
    assert_lacks(rig.bodies[0], "cachePoint");
}

Test(turns, a_stream_that_began_has_taken_the_cache_points)
{
    struct buf frame = {0};

    add_model(CLAUDE_ID, &lasting);
    add_named_frame(&frame, "exception", STR("validationException"), STR("{\"message\":\"No.\"}"));
    rig_begin("Hi");
    cr_assert_eq(settle_turn_step(rig.turn, 0), SETTLE_STEP_SEND);
    ASSERT_STATUS(settle_stream_feed(settle_turn_stream(rig.turn), frame.data, frame.size),
                  SETTLE_ERR_FAULT);
    cr_assert_eq(settle_turn_step(rig.turn, 0), SETTLE_STEP_DONE);
    assert_str(buf_str(&rig.decisions), "bad_request:fail ");
    buf_fini(&frame);
}

Test(turns, a_limit_is_lowered_to_the_models_own)
{
    add_model(CLAUDE_ID, &lasting);
    ASSERT_OK(RUN("Hi",
                  aws_error(400, "Validation",
                            "The maximum tokens you requested exceeds the model limit of 8192."),
                  SAYS("Hello.")));
    assert_has(rig.bodies[1], "\"maxTokens\":8192");
}

Test(turns, a_guardrails_stop_never_falls_back)
{
    add_model(CLAUDE_ID, &lasting);
    add_model(NOVA_ID, &lasting);
    ASSERT_STATUS(RUN("Hi", http(200, "",
                                 json_of(B_START B_TEXT(0, "No.") B_CLOSE(0)
                                             B_STOP("guardrail_intervened") B_USAGE(0)))),
                  SETTLE_ERR_FAULT);
    assert_str(buf_str(&rig.decisions), "filtered:fail ");
    ASSERT_OK(RUN("Hi", http(200, "", json_of(B_START B_END("content_filtered"))), SAYS("Hello.")));
    assert_str(buf_str(&rig.decisions), "filtered:fallback ");
}
