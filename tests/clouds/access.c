/* Where a request goes, and how it gets in. Each is checked as it is built, and none is sent. */
#include "clouds/events.h"
#include "config/header.h"
#include "config/sigv4.h"
#include "turn/rig.h"
#include "json/json.h"

#define KEYS "AWS_ACCESS_KEY_ID=dummy-id", "AWS_SECRET_ACCESS_KEY=dummy-secret"
#define IN_STOCKHOLM "https://bedrock-runtime.eu-north-1.amazonaws.com"
#define NOVA_PATH "/model/amazon.nova-lite-v1%3A0/converse-stream"
#define BEDROCK(...) ((settle_model){.cloud = SETTLE_CLOUD_BEDROCK, .name = __VA_ARGS__})
#define VERTEX(...) ((settle_model){.cloud = SETTLE_CLOUD_VERTEX, .name = __VA_ARGS__})
#define SIGNED "authorization: AWS4-HMAC-SHA256 Credential=dummy-id/"

TestSuite(access, .init = rig_init_bare, .fini = rig_fini);

/* The URL and the headers of a model's first request, or the words of why there is none. */
static const char *
head_for(settle_model model, const char *const *variables)
{
    settle_turn_free(rig.turn);
    rig.turn = NULL;
    settle_config_free(rig.config);
    ASSERT_OK(settle_config_new(&rig.config));
    ASSERT_OK(settle_config_use_variables(rig.config, variables));
    model.size = sizeof model;
    if (settle_config_add_model(rig.config, &model) != SETTLE_OK)
        return text_of("%s", settle_config_error(rig.config));
    RUN("Hi", BAD_KEY);
    return rig.count > 0 ? rig.heads[0] : text_of("%s", settle_turn_error(rig.turn));
}

static void
assert_url(settle_model model, const char *const *variables, const char *wanted)
{
    model.key = "dummy-key";
    assert_has(text_of("^%s", head_for(model, variables)), text_of("^%s\n", wanted));
    assert_has(rig.heads[0], "authorization: Bearer dummy-key");
}

Test(access, bedrocks_host_follows_the_region_and_its_path_the_model)
{
    const char *const *variables = NAMES("AWS_DEFAULT_REGION=us-east-1", "AWS_REGION=eu-north-1");

    assert_url(BEDROCK(NOVA_ID), variables, IN_STOCKHOLM NOVA_PATH);
    assert_url(BEDROCK("arn:aws:bedrock:r:0:inference-profile/claude-x"), variables,
               IN_STOCKHOLM "/model/arn%3Aaws%3Abedrock%3Ar%3A0%3Ainference-profile%2Fclaude-x/"
                            "invoke-with-response-stream");
    assert_url(BEDROCK(NOVA_ID, .region = "cn-north-1"), variables,
               "https://bedrock-runtime.cn-north-1.amazonaws.com.cn" NOVA_PATH);
    assert_url((settle_model){.name = NOVA_ID, .url = IN_STOCKHOLM}, variables,
               IN_STOCKHOLM NOVA_PATH);
}

Test(access, vertexs_host_follows_the_region_and_its_path_the_maker)
{
    const char *const *variables = NAMES("GOOGLE_CLOUD_PROJECT=p", "GOOGLE_CLOUD_LOCATION=global");

    assert_url(VERTEX("gemini-x"), variables,
               "https://aiplatform.googleapis.com/v1/projects/p/locations/global/publishers/google/"
               "models/gemini-x:streamGenerateContent?alt=sse");
    assert_url(VERTEX("claude-x", .region = "europe-west1", .project = "q"), variables,
               "https://europe-west1-aiplatform.googleapis.com/v1/projects/q/locations/"
               "europe-west1/publishers/anthropic/models/claude-x:streamRawPredict");
    assert_url(VERTEX("claude-x", .region = "eu"), variables,
               "https://aiplatform.eu.rep.googleapis.com/v1/projects/p/locations/eu/publishers/"
               "anthropic/models/claude-x:streamRawPredict");
}

Test(access, gemini_at_vertex_takes_an_api_key_where_no_cloud_is_named)
{
    settle_model model = {.name = "gemini-x",
                          .key = "dummy-key",
                          .url = "https://aiplatform.googleapis.com/v1/publishers/google"};

    assert_has(head_for(model, NAMES("A=b")), "/v1/publishers/google/models/gemini-x:stream");
    assert_has(rig.heads[0], "x-goog-api-key: dummy-key");
}

Test(access, azure_takes_a_token_as_its_key)
{
    assert_url((settle_model){.name = "mine", .url = "https://r.openai.azure.com/openai/v1"},
               NAMES("A=b"), "https://r.openai.azure.com/openai/v1/responses");
    assert_url(
        (settle_model){.name = "mine",
                       .url = "https://r.openai.azure.com/openai/deployments/mine?api-version=1"},
        NAMES("A=b"),
        "https://r.openai.azure.com/openai/deployments/mine/chat/completions?api-version=1");
    assert_has(head_for((settle_model){.name = "mine",
                                       .url = "https://r.services.ai.azure.com/anthropic",
                                       .headers = NAMES("Authorization: Bearer dummy-token")},
                        NAMES("A=b")),
               "/anthropic/v1/messages\n");
    assert_has(rig.heads[0], "Authorization: Bearer dummy-token");
    assert_lacks(rig.heads[0], "x-api-key");
}

Test(access, what_is_missing_is_named_before_any_request)
{
    assert_has(head_for(BEDROCK(NOVA_ID), NAMES(KEYS)), "no region");
    assert_has(
        head_for(BEDROCK(NOVA_ID), NAMES(KEYS, "AWS_ENDPOINT_URL_BEDROCK_RUNTIME=" LOCAL_URL)),
        "set AWS_REGION");
    assert_has(
        head_for(BEDROCK(NOVA_ID), NAMES("AWS_REGION=eu-north-1", "AWS_ACCESS_KEY_ID=dummy")),
        "AWS_SECRET_ACCESS_KEY");
    assert_has(head_for(VERTEX("gemini-x", .region = "global", .key = "dummy"), NAMES("A=b")),
               "no project");
    assert_has(head_for(VERTEX("gemini-x", .region = "global", .project = "p"),
                        NAMES("GOOGLE_API_KEY=dummy")),
               "no key");
}

Test(access, a_region_cannot_name_another_host)
{
    assert_has(head_for(BEDROCK(NOVA_ID, .region = "x.example/"), NAMES(KEYS)),
               "a region may have only");
    assert_has(head_for(BEDROCK(NOVA_ID, .region = "s3-eu-west-1"), NAMES(KEYS)),
               "not the name of a region");
    assert_has(head_for((settle_model){.name = "claude-x", .region = "eu"}, NAMES(KEYS)),
               "no cloud");
}

Test(access, awss_variables_go_only_to_its_hosts_and_to_its_own_variables)
{
    static const struct {
        const char *url;
        bool is_trusted;
    } servers[] = {
        {IN_STOCKHOLM, true},
        {"https://bedrock-runtime-fips.us-east-1.amazonaws.com", true},
        {"https://vpce-1.bedrock-runtime.us-east-1.vpce.amazonaws.com", true},
        {LOCAL_URL, true},
        {"http://127.0.0.1:10", false},
        {"http://bedrock-runtime.eu-north-1.amazonaws.com", false},
        {IN_STOCKHOLM ".example", false},
        {"https://bedrock-runtime.s3.amazonaws.com", false},
        {"https://bedrock-runtime.s3-eu-west-1.amazonaws.com", false},
    };

    for (size_t i = 0; i < COUNT_OF(servers); i++) {
        settle_model model = BEDROCK(NOVA_ID, .url = servers[i].url, .region = "eu-north-1");
        const char *own = "AWS_ENDPOINT_URL_BEDROCK_RUNTIME=" LOCAL_URL;

        cr_assert_eq(strstr(head_for(model, NAMES(KEYS, own)), "dummy-id") != NULL,
                     servers[i].is_trusted, "%s", servers[i].url);
        cr_assert_eq(strstr(head_for(model, NAMES("AWS_BEARER_TOKEN_BEDROCK=dummy-key", own)),
                            "dummy-key") != NULL,
                     servers[i].is_trusted, "%s", servers[i].url);
    }
}

Test(access, a_bearer_key_is_taken_before_credentials)
{
    assert_has(head_for(BEDROCK(NOVA_ID, .url = IN_STOCKHOLM),
                        NAMES(KEYS, "AWS_SESSION_TOKEN=dummy-token",
                              "AWS_BEARER_TOKEN_BEDROCK=dummy-key")),
               "authorization: Bearer dummy-key");
    assert_lacks(rig.heads[0], "x-amz-");
}

Test(access, the_signature_is_the_one_that_botocore_makes)
{
    struct sigv4_terms terms = {.credentials = {STR("dummy-id"), STR("dummy"), STR("dummy-token")},
                                .region = "us-east-1",
                                .service = "bedrock",
                                .unix_ms = INT64_C(1798848000000),
                                .method = "POST",
                                .authority = STR("bedrock-runtime.us-east-1.amazonaws.com"),
                                .target = STR(NOVA_PATH),
                                .body = STR("{}")};
    struct arena arena = {0};
    struct buf headers = {0};

    headers_add_line(&headers, "content-type: application/json");
    assert_str(sigv4_sign(&headers, &terms, &arena),
               "a6de19ef1287a83a53aedfd1f6ed51e7f5f5cc473af1a19233c5a82d409c240c");
    buf_fini(&headers);
    arena_fini(&arena);
}

Test(access, a_request_is_signed_for_its_day_and_region_without_its_secret)
{
    rig.now = INT64_C(1798848000000);
    assert_has(
        head_for(BEDROCK(NOVA_ID, .url = IN_STOCKHOLM), NAMES(KEYS, "AWS_REGION=us-east-1")), SIGNED
        "20270102/eu-north-1/bedrock/aws4_request, SignedHeaders=content-type;host;x-amz-date,");
    assert_lacks(rig.heads[0], "dummy-secret");
}
