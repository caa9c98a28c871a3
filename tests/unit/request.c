/* What a request has besides its answers, in each dialect and for each server. */
#include "endpoint/url.h"
#include "unit/frames.h"
#include "unit/talk.h"

TestSuite(request, .init = talk_open, .fini = talk_close);

/* clang-format off */
#define SCHEMA "{'type':'object'}"
#define CHAT_AT(model, ...) \
    MODEL(.name = (model), .dialect = SETTLE_DIALECT_OPENAI_CHAT, .url = __VA_ARGS__)
#define C_HI C_TEXT("Hi") C_END("stop")

Test(request, has_the_system_prompt_the_tools_and_images)
{
    talk.system = "Be \"brief\".";
    talk.tools = "[{'name':'ls','description':'List','input_schema':" SCHEMA "},"
                 "{'name':'rm','input_schema':" SCHEMA ",'strict':true,'eager_input_streaming':true}]";
    talk.has_image = true;
    talk.settings.caching = SETTLE_CACHING_OFF;
    ASSERT_JSON(talk_export(CLAUDE, "Go"),
        "{'model':'claude-x','stream':true,'max_tokens':64000,'system':'Be `brief`.','tools':["
        "{'name':'ls','description':'List','input_schema':" SCHEMA "},"
        "{'name':'rm','input_schema':" SCHEMA ",'strict':true,'eager_input_streaming':true}],"
        "'messages':[{'role':'user','content':[{'type':'text','text':'Go'},"
        "{'type':'image','source':{'type':'base64','media_type':'image/gif','data':'R0lGODlh'}}]}]}");
    ASSERT_JSON(talk_export(CHAT_MODEL, "Go"),
        "{'model':'chat-x','stream':true,'stream_options':{'include_usage':true},'tools':["
        "{'type':'function','function':{'name':'ls','description':'List','parameters':" SCHEMA "}},"
        "{'type':'function','function':{'name':'rm','parameters':" SCHEMA ",'strict':true}}],"
        "'messages':[{'role':'system','content':'Be `brief`.'},"
        "{'role':'user','content':[{'type':'text','text':'Go'},"
        "{'type':'image_url','image_url':{'url':'data:image/gif;base64,R0lGODlh'}}]}]}");
    ASSERT_JSON(talk_export(GPT, "Go"),
        "{'model':'gpt-x','stream':true,'store':false,'include':['reasoning.encrypted_content'],"
        "'instructions':'Be `brief`.','tools':["
        "{'type':'function','name':'ls','description':'List','parameters':" SCHEMA ",'strict':false},"
        "{'type':'function','name':'rm','parameters':" SCHEMA ",'strict':true}],"
        "'input':[{'type':'message','role':'user','content':[{'type':'input_text','text':'Go'},"
        "{'type':'input_image','detail':'auto','image_url':'data:image/gif;base64,R0lGODlh'}]}]}");
    ASSERT_JSON(talk_export(GEMINI_MODEL, "Go"),
        "{'systemInstruction':{'parts':[{'text':'Be `brief`.'}]},'tools':[{'functionDeclarations':["
        "{'name':'ls','description':'List','parametersJsonSchema':" SCHEMA "},"
        "{'name':'rm','parametersJsonSchema':" SCHEMA "}]}],"
        "'contents':[{'role':'user','parts':[{'text':'Go'},"
        "{'inlineData':{'mimeType':'image/gif','data':'R0lGODlh'}}]}]}");
}

Test(request, has_results_in_the_order_of_the_calls)
{
    talk_turn(CLAUDE, "Go", NAMES(A_START A_CALL(0, "a", "") A_CALL(1, "b", "") A_CALL(2, "c", "")
                                  A_END("tool_use")));
    talk_result("c", " ", true);
    talk_result("b", "No", true);
    talk_result("a", "", false);
    ASSERT_HAS_JSON(talk_export(CLAUDE, NULL),
        "{'role':'user','content':[{'type':'tool_result','tool_use_id':'a'},"
        "{'type':'tool_result','tool_use_id':'b','content':'No','is_error':true},"
        "{'type':'tool_result','tool_use_id':'c','content':'The tool failed");
    ASSERT_HAS_JSON(talk_export(CHAT_MODEL, NULL),
        "{'role':'tool','tool_call_id':'a','content':''},"
        "{'role':'tool','tool_call_id':'b','content':'Error: No'}");
    ASSERT_HAS_JSON(talk_export(GPT, NULL),
        "{'type':'function_call_output','call_id':'a','output':''},"
        "{'type':'function_call_output','call_id':'b','output':'Error: No'}");
    ASSERT_HAS_JSON(talk_export(GEMINI_MODEL, NULL),
        "{'role':'user','parts':[{'functionResponse':{'name':'ls','response':{'output':''}}},"
        "{'functionResponse':{'name':'ls','response':{'error':'No'}}}");
}

Test(request, has_the_limit_and_the_parameters_as_each_server_takes_them)
{
    const struct {
        settle_model model;
        const char *start;
    } cases[] = {
        {MODEL(.name = "claude-x", .max_tokens = 9, .params = json_of("{'thinking':{'type':'adaptive'}}")),
         "{'model':'claude-x','stream':true,'max_tokens':9,'thinking':{'type':'adaptive'},'messages'"},
        {MODEL(.name = "claude-opus-4-1-20250805"), "'max_tokens':32000,"},
        {MODEL(.name = "claude-x", .url = "http://127.0.0.1:1"), "'max_tokens':32000,"},
        {MODEL(.name = "gpt-4o", .max_tokens = 99), "'store':false,'max_output_tokens':99,'input'"},
        {MODEL(.name = "gpt-5-chat"), "'store':false,'input'"},
        {MODEL(.name = "o3", .params = json_of("{'include':['more'],'store':null}")),
         "'stream':true,'include':['reasoning.encrypted_content','more'],'input'"},
        {MODEL(.name = "gemini-x", .max_tokens = 9, .params = json_of("{'generationConfig':{'topK':1}}")),
         "{'generationConfig':{'maxOutputTokens':9,'topK':1},'contents'"},
        {CHAT_AT("m", "https://api.openai.com/v1", .max_tokens = 9), "'max_completion_tokens':9,"},
        {CHAT_AT("m", "https://r.openai.azure.com/openai/v1", .max_tokens = 9), "'max_completion_tokens':9,"},
        {CHAT_AT("m", "https://api.x.ai/v1", .max_tokens = 9), "'max_completion_tokens':9,"},
        {CHAT_AT("gpt-5", "http://127.0.0.1:1/v1", .max_tokens = 9), "'max_completion_tokens':9,"},
        {CHAT_AT("m", "https://api.deepseek.com", .max_tokens = 9), "'max_tokens':9,"},
        {CHAT_AT("m", "https://notapi.x.ai/v1", .max_tokens = 9), "'max_tokens':9,"},
        {CHAT_AT("m", "https://api.mistral.ai/v1", .max_tokens = 9), "'stream':true,'max_tokens':9,"},
        {CHAT_AT("m", "http://127.0.0.1:1", .max_tokens = 9, .limit_field = "n_predict"), "'n_predict':9,"},
        {CHAT_AT("m", "http://127.0.0.1:1", .params = json_of("{'stream_options':null}")),
         "'stream':true,'messages'"},
    };

    talk.settings.caching = SETTLE_CACHING_OFF;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        ASSERT_HAS_JSON(talk_export(cases[i].model, "Go"), cases[i].start);
}

Test(request, gives_reasoning_back_in_the_field_that_the_server_takes)
{
    const struct {
        settle_model model;
        const char *answer;
    } cases[] = {
        {CHAT_MODEL, "'content':'Hi','reasoning':'Hm'}"},
        {CHAT_AT("m", "https://api.deepseek.com"), "'content':'Hi','reasoning_content':'Hm'}"},
        {CHAT_AT("m", "http://127.0.0.1:1", .reasoning_field = "mind"), "'content':'Hi','mind':'Hm'}"},
        {CHAT_AT("m", "https://api.deepseek.com", .reasoning_field = ""), "'content':'Hi'}"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        talk_anew();
        talk_turn(cases[i].model, "Go", NAMES(C_DELTA("'reasoning':'Hm'") C_HI));
        ASSERT_HAS_JSON(talk_export(cases[i].model, "On"), cases[i].answer);
    }
}

Test(request, gives_each_server_what_it_needs_with_a_foreign_call)
{
    const char *mistral;

    talk_turn(CLAUDE, "Go", NAMES(A_START A_CALL(0, "t_1", "") A_CALL(1, "abcDEF123", "") A_END("tool_use")));
    ASSERT_HAS_JSON(talk_export(CHAT_AT("m", "https://api.moonshot.ai/v1"), "On"),
                    "'content':null,'reasoning_content':'','tool_calls'");
    ASSERT_HAS_JSON(talk_export(CHAT_AT("gemini-3", "https://generativelanguage.googleapis.com/v1beta/openai"), "On"),
                    "'extra_content':{'google':{'thought_signature':'skip_thought_signature_validator'}}},"
                    "{'id':'abcDEF123','type':'function','function':{'name':'ls','arguments':'{}'}}]");
    assert_lacks(talk_export(MODEL(.name = "gemini-2.5-pro"), "On"), "thoughtSignature");
    mistral = talk_export(CHAT_AT("m", "https://api.mistral.ai/v1"), "On");
    assert_lacks(mistral, "t_1");
    ASSERT_HAS_JSON(mistral, "'tool_call_id':'abcDEF123'");
    ASSERT_HAS_JSON(mistral, "{'role':'assistant','content':'I have the results.'},{'role':'user'");
}

Test(request, goes_to_each_dialects_endpoint_with_its_key_header)
{
    const char *const claude = A_START A_TEXT(0, "Hi") A_END("end_turn"), *const gemini = G_TEXT("Hi") G_END("STOP");
    const struct {
        settle_model model;
        const char *response, *url, *header;
    } cases[] = {
        {CLAUDE, claude, "https://api.anthropic.com/v1/messages", "x-api-key: dummy-key\n"},
        {MODEL(.name = "m", .url = "http://127.0.0.1:1/v1/", .dialect = SETTLE_DIALECT_ANTHROPIC), claude,
         "http://127.0.0.1:1/v1/messages", "anthropic-version: 2023-06-01\n"},
        {CHAT_AT("m", "http://[::1]:1/d?api-version=1"), C_HI,
         "http://[::1]:1/d/chat/completions?api-version=1", "authorization: Bearer dummy-key\n"},
        {GPT, R_TEXT(0, "m", "Hi") R_END, "https://api.openai.com/v1/responses",
         "authorization: Bearer dummy-key\n"},
        {GEMINI_MODEL, gemini,
         "https://generativelanguage.googleapis.com/v1beta/models/gemini-x:streamGenerateContent?alt=sse",
         "x-goog-api-key: dummy-key\n"},
        {MODEL(.name = "models/a/b?c", .url = "http://127.0.0.1:1/v1/p", .dialect = SETTLE_DIALECT_GEMINI), gemini,
         "http://127.0.0.1:1/v1/p/models/a%2Fb%3Fc:streamGenerateContent?alt=sse", "x-goog-api-key"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        talk_anew();
        talk_turn(cases[i].model, "Go", NAMES(cases[i].response));
        assert_str(str_of(talk.url), cases[i].url);
        assert_has(talk.headers, cases[i].header);
    }
}
/* clang-format on */

Test(request, takes_only_urls_whose_host_is_beyond_doubt)
{
    static const char *const cases[][2] = {
        {" HTTPS://Example.COM/v1/ ", "https://example.com:443"},
        {"http://example.com:080?a", "http://example.com:80"},
        {"example.com", "does not start with"},
        {"ftp://example.com", "does not start with"},
        {"http://a@example.com", "user or password"},
        {"http://example.com#a", "percent-encoded"},
        {"http://example.com\\a", "percent-encoded"},
        {"http://ex%61mple.com", "no valid host"},
        {"http:///v1", "no valid host"},
        {"http://[::1", "no valid host"},
        {"http://example.com:65536", "no valid port"},
        {"http://example.com:1a", "no valid port"},
    };
    struct arena arena = {0};

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct url url;
        const char *problem = url_parse(str_of(cases[i][0]), &arena, &url);

        assert_has(problem ? problem : url.server.data, cases[i][1]);
    }
    arena_fini(&arena);
}
