/* URLs, headers and the choice of key, on the request as built. Nothing here is sent. */
#include "turn/rig.h"

#include <stdlib.h>

static void
init(void)
{
    cr_assert_eq(clearenv(), 0);
    rig_init_bare();
    settle_config_use_environment(rig.config);
}

TestSuite(config, .init = init, .fini = rig_fini);

static void
set(const char *name, const char *value)
{
    cr_assert_eq(setenv(name, value, 1), 0);
}

static settle_status
add(settle_model model)
{
    model.size = sizeof model;
    return settle_config_add_model(rig.config, &model);
}

/* The URL and headers that a model would get, alone in a config. */
static const char *
head_for(settle_model model)
{
    rig_fini();
    rig = (struct rig){0};
    rig_init_bare();
    settle_config_use_environment(rig.config);
    ASSERT_OK(add(model));
    cr_assert_neq(RUN("hi", BAD_KEY), SETTLE_OK);
    return rig.count > 0 ? rig.heads[0] : settle_turn_error(rig.turn);
}

static void
set_provider_keys(void)
{
    set("ANTHROPIC_API_KEY", "dummy-anthropic");
    set("OPENAI_API_KEY", "dummy-openai\n");
    set("GEMINI_API_KEY", "dummy-gemini");
}

Test(config, each_provider_has_its_url_and_its_own_key)
{
    static const struct {
        settle_model model;
        const char *url, *key;
    } cases[] = {
        {{.name = "claude-x"},
         "https://api.anthropic.com/v1/messages\n",
         "\nx-api-key: dummy-anthropic"},
        {{.name = "gpt-5"},
         "https://api.openai.com/v1/responses\n",
         "\nauthorization: Bearer dummy-openai"},
        {{.name = "m", .dialect = SETTLE_DIALECT_OPENAI_CHAT},
         "https://api.openai.com/v1/chat/completions\n",
         "Bearer dummy-openai"},
        {{.name = "gemini-3"},
         "https://generativelanguage.googleapis.com/v1beta/models/"
         "gemini-3:streamGenerateContent?alt=sse\n",
         "\nx-goog-api-key: dummy-gemini"},
        {{.name = "gemini-3", .url = "https://generativelanguage.googleapis.com/v1beta/openai/"},
         "/v1beta/openai/chat/completions\n",
         "Bearer dummy-gemini"},
        {{.name = "m", .url = "HTTPS://API.Anthropic.com:443"},
         "/v1/messages\n",
         "dummy-anthropic"},
    };

    set_provider_keys();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *head = head_for(cases[i].model);

        assert_has(head, cases[i].url);
        cr_assert(str_ends(str_of(head), cases[i].key), "%s", head);
    }
}

Test(config, googles_variables_are_read_as_its_sdk_reads_them)
{
    const settle_model gemini = {.name = "gemini-3"};

    set_provider_keys();
    set("GEMINI_BASE_URL", LOCAL_URL "/older");
    assert_has(head_for(gemini), LOCAL_URL "/older/v1beta/");
    assert_has(rig.heads[0], "dummy-gemini");
    set("GOOGLE_GEMINI_BASE_URL", "http://127.0.0.1:10");
    set("GOOGLE_API_KEY", "dummy-google");
    assert_has(head_for(gemini), "http://127.0.0.1:10/v1beta/");
    assert_has(rig.heads[0], "dummy-google");
    assert_lacks(head_for((settle_model){.name = "gemini-3", .url = "http://127.0.0.1:11"}),
                 "dummy");
}

Test(config, regional_hosts_and_azures_v1_get_responses)
{
    static const char *const urls[] = {"https://eu.api.openai.com/v1",
                                       "https://r.openai.azure.com/openai/v1/",
                                       "https://r.services.ai.azure.com/api/projects/p/openai/v1"};

    for (size_t i = 0; i < COUNT_OF(urls); i++)
        assert_has(head_for((settle_model){.name = "m", .url = urls[i], .key = "dummy"}),
                   "/v1/responses\n");
}

Test(config, a_providers_key_goes_to_no_other_server)
{
    static const char *const others[] = {LOCAL_URL,
                                         "http://api.anthropic.com",
                                         "https://api.anthropic.com:444",
                                         "https://api.anthropic.com.example",
                                         "https://example.test/api.anthropic.com",
                                         "https://example.test?@api.anthropic.com",
                                         "https://[::1]:9"};

    set_provider_keys();
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_lacks(head_for((settle_model){
                         .name = "m", .dialect = SETTLE_DIALECT_ANTHROPIC, .url = others[i]}),
                     "dummy");
}

Test(config, a_base_url_variable_takes_its_providers_key_along)
{
    set_provider_keys();
    set("ANTHROPIC_BASE_URL", LOCAL_URL "/proxy");
    assert_has(head_for((settle_model){.name = "claude-x"}), LOCAL_URL "/proxy/v1/messages");
    assert_has(rig.heads[0], "dummy-anthropic");
    assert_lacks(head_for((settle_model){.name = "claude-x", .url = "http://127.0.0.1:10"}),
                 "dummy");
}

Test(config, settles_own_key_goes_to_the_first_models_server_only)
{
    set("SETTLE_API_KEY", "dummy-settle");
    ASSERT_OK(add((settle_model){.name = "a",
                                 .url = LOCAL_URL "/v1",
                                 .headers = (const char *const[]){"X-First: 1", NULL}}));
    ASSERT_OK(add((settle_model){.name = "b", .url = LOCAL_URL "/v1"}));
    ASSERT_OK(add((settle_model){.name = "c", .url = "http://127.0.0.1:10/v1"}));
    ASSERT_STATUS(RUN("hi", refuses(404, "not_found_error", "no such model")), SETTLE_ERR_FAULT);
    assert_has(rig.heads[0], "dummy-settle");
    assert_has(rig.heads[1], "dummy-settle");
    assert_lacks(rig.heads[2], "dummy-settle");
    assert_lacks(rig.heads[2], "X-First");
}

Test(config, a_missing_key_for_any_hosted_model_is_reported_before_any_request)
{
    ASSERT_OK(add((settle_model){.name = "local", .url = LOCAL_URL}));
    ASSERT_OK(add((settle_model){.name = "claude-x"}));
    ASSERT_STATUS(RUN("hi", SILENCE), SETTLE_ERR_USAGE);
    assert_has(settle_turn_error(rig.turn), "ANTHROPIC_API_KEY");
    cr_assert_eq(rig.count, 0);
}

Test(config, a_callers_own_auth_header_stands_for_the_key_and_is_masked)
{
    settle_model model = {
        .name = "d",
        .url = "https://r.openai.azure.com/openai/deployments/d?api-version=1",
        .headers = (const char *const[]){"api-key: x-api-key", "User-Agent: mine", NULL}};

    assert_has(head_for(model), "/deployments/d/chat/completions?api-version=1\nUser-Agent: mine");
    cr_assert(str_ends(str_of(rig.heads[0]), "\napi-key: x-api-key"));
    assert_lacks(rig.heads[0], "settle/");
    cr_assert_str_eq(settle_turn_error(rig.turn), "invalid [redacted]");
}

Test(config, a_models_name_cannot_change_the_url)
{
    assert_has(head_for((settle_model){
                   .name = "../a/b?key=c#d e", .dialect = SETTLE_DIALECT_GEMINI, .url = LOCAL_URL}),
               LOCAL_URL
               "/v1beta/models/..%2Fa%2Fb%3Fkey%3Dc%23d%20e:streamGenerateContent?alt=sse\n");
}

Test(config, a_malformed_model_is_refused_with_its_cause_and_without_its_secrets)
{
    const struct {
        settle_model model;
        const char *cause;
    } cases[] = {
        {{.name = "unheard-of"}, "dialect"},
        {{.name = ""}, "name"},
        {{.name = "a\r\nb", .url = LOCAL_URL}, "control characters"},
        {{.name = "m", .url = "localhost:8080"}, "http://"},
        {{.name = "m", .url = "https://me:secret@example.test"}, "user or password"},
        {{.name = "m", .url = "https://api.openai.com\\@example.test"}, "percent-encoded"},
        {{.name = "m", .url = "http://example.test:99999"}, "port"},
        {{.name = "m", .url = LOCAL_URL, .key = "secret\r\nX-Extra: 1"}, "line break"},
        {{.name = "m", .url = LOCAL_URL, .headers = (const char *const[]){"A: secret\nB: 1", NULL}},
         "line break"},
        {{.name = "m", .url = LOCAL_URL, .headers = (const char *const[]){"secret", NULL}},
         "Name: value"},
        {{.name = "m",
          .url = LOCAL_URL,
          .headers = (const char *const[]){"Content-Length: 1", NULL}},
         "transport"},
        {{.name = "m", .url = LOCAL_URL, .params = "{\"a\":}"}, "line 1"},
        {{.name = "m", .url = LOCAL_URL, .params = "[]"}, "not a JSON object"},
        {{.name = "m", .url = LOCAL_URL, .params = "{\"max_tokens\":1}"}, "token limit"},
        {{.name = "m", .url = LOCAL_URL, .max_tokens = -1}, "out of range"},
        {{.name = "m", .url = LOCAL_URL, .limit_field = "a\"b"}, "field"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ASSERT_STATUS(add(cases[i].model), SETTLE_ERR_USAGE);
        assert_has(settle_config_error(rig.config), cases[i].cause);
        assert_lacks(settle_config_error(rig.config), "secret");
    }
    ASSERT_STATUS(RUN("hi", SILENCE), SETTLE_ERR_USAGE);
}

Test(config, malformed_tools_are_refused_with_their_cause)
{
    static const char *const cases[][2] = {
        {"", "empty"},
        {"{}", "not a JSON array"},
        {"[{'input_schema':{}}]", "tool 1 has no name"},
        {"[{'type':'function','function':{}}]", "tool 1 has no name"},
        {"[{'name':'a','input_schema':{}},{'name':'b','schema':{}}]", "tool 2 has no input_schema"},
        {"[{'name':'a','input_schema':{}},{'name':'a','input_schema':{}}]", "earlier one"},
        {"[{'name':'a','description':1,'input_schema':{}}]", "description"},
        {"\xff\xfe[", "UTF-16"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *json = json_of("%s", cases[i][0]);

        ASSERT_STATUS(settle_config_set_tools(rig.config, json, strlen(json)), SETTLE_ERR_INPUT);
        assert_has(settle_config_error(rig.config), cases[i][1]);
    }
}

Test(config, settings_out_of_range_are_refused)
{
    ASSERT_STATUS(settle_config_set_option(rig.config, SETTLE_OPTION_REQUESTS, 0),
                  SETTLE_ERR_USAGE);
    ASSERT_STATUS(settle_config_set_option(rig.config, SETTLE_OPTION_BACKOFFS, -1),
                  SETTLE_ERR_USAGE);
    ASSERT_STATUS(settle_config_set_limit(rig.config, SETTLE_LIMIT_DEPTH, 1 << 20),
                  SETTLE_ERR_USAGE);
    ASSERT_STATUS(settle_config_set_wording(rig.config, SETTLE_WORDING_CONTINUE, " "),
                  SETTLE_ERR_USAGE);
    ASSERT_STATUS(settle_config_set_hooks(rig.config, &(settle_hooks){0}), SETTLE_ERR_USAGE);
}
