/* The bodies that Bedrock and Vertex get. */
#include "clouds/events.h"
#include "unit/talk.h"

#define CONVERSE(...) \
    MODEL(.dialect = SETTLE_DIALECT_BEDROCK, .region = "eu-north-1", .name = __VA_ARGS__)
#define POINT "{'cachePoint':{'type':'default'}}"
#define THINKS_AND_CALLS                                                                 \
    B_START B_REASONING(0, "'text':'Hm'") B_REASONING(0, "'signature':'sig'") B_CLOSE(0) \
        B_TEXT(1, "I look.") B_CLOSE(1) B_CALL(2, "call_1") B_CLOSE(2) B_END("tool_use")
#define CALL "{'toolUse':{'toolUseId':'call_1','name':'look','input':{}}}"

TestSuite(bodies, .init = talk_open, .fini = talk_close);

static void
import(const char *body)
{
    const char *json = json_of("%s", body);

    ASSERT_OK(settle_history_import(talk.history, talk.conversation, SETTLE_DIALECT_AUTO, NULL,
                                    json, strlen(json), NULL, NULL));
}

static void
begin_tool_loop(settle_model model)
{
    talk.tools = LOOK_TOOL;
    talk_turn(model, "Rain?", NAMES(THINKS_AND_CALLS));
    talk_result("call_1", "down", true);
}

Test(bodies, claude_gets_its_reasoning_back_and_cache_points)
{
    talk.system = "Be brief.";
    begin_tool_loop(CONVERSE(CLAUDE_ID));
    ASSERT_JSON(talk_export(CONVERSE(CLAUDE_ID), NULL),
                "{'inferenceConfig':{'maxTokens':32000},'system':[{'text':'Be brief.'}," POINT "],"
                "'toolConfig':{'tools':[{'toolSpec':{'name':'look','inputSchema':{'json':{'type':'"
                "object'}}}}]},"
                "'messages':[{'role':'user','content':[{'text':'Rain?'}," POINT "]},"
                "{'role':'assistant','content':[{'reasoningContent':{'reasoningText':{'text':'Hm','"
                "signature':'sig'}}},{'text':'I look.'}," CALL "]},"
                "{'role':'user','content':[{'toolResult':{'toolUseId':'call_1','content':[{'text':'"
                "down'}],'status':'error'}}," POINT "]}]}");
}

Test(bodies, another_maker_gets_no_limit_reasoning_or_cache_point)
{
    const char *body;

    begin_tool_loop(CONVERSE(CLAUDE_ID));
    body = talk_export(CONVERSE("meta.llama4"), NULL);
    for (const char *const *name = NAMES("maxTokens", "reasoning", "cachePoint", "status"); *name;
         name++)
        assert_lacks(body, *name);
    ASSERT_HAS_JSON(body, "{'role':'assistant','content':[" CALL "]}");
    ASSERT_HAS_JSON(body, "{'text':'Error: down'}");
}

Test(bodies, calls_are_told_as_text_where_no_tool_is_declared)
{
    const char *body;

    import("[{'role':'user','content':[{'text':'Rain?'}]},{'role':'assistant','content':[" CALL
           "]},"
           "{'role':'user','content':[{'toolResult':{'toolUseId':'call_1','content':[{'json':['4 "
           "mm']}]}}]}]");
    body = talk_export(CONVERSE(NOVA_ID), NULL);
    assert_lacks(body, "toolUse");
    assert_has(body, "4 mm");
}

Test(bodies, each_maker_has_its_own_words_for_effort)
{
    static const char *const cases[][2] = {
        {CLAUDE_ID,
         "'additionalModelRequestFields':{'thinking':{'type':'enabled','budget_tokens':"},
        {"global.anthropic.claude-opus-4-6-v1", "'output_config':{'effort':'high'}"},
        {"us.amazon.nova-2-lite-v1:0",
         "'reasoningConfig':{'type':'enabled','maxReasoningEffort':'high'}"},
        {"openai.gpt-oss-120b-1:0", "'reasoning_effort':'high'"},
        {"novel.model", "{'outputConfig':{'effort':'high'},"},
        {NOVA_ID, "{'messages':"},
    };

    talk.settings.effort = SETTLE_EFFORT_HIGH;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        ASSERT_HAS_JSON(talk_export(CONVERSE(cases[i][0]), "Hi"), cases[i][1]);
}

Test(bodies, a_tool_choice_is_spelt_or_asked_for_in_words)
{
    talk.tools = LOOK_TOOL;
    talk.settings.tool_choice = SETTLE_TOOL_CHOICE_REQUIRED;
    ASSERT_HAS_JSON(talk_export(CONVERSE(NOVA_ID), "Hi"), "'toolChoice':{'any':{}}");
    talk.settings.tool_choice = SETTLE_TOOL_CHOICE_NONE;
    assert_lacks(talk_export(CONVERSE(NOVA_ID), "Hi"), "toolChoice");
    ASSERT_HAS_JSON(talk_export(CONVERSE(NOVA_ID), "Hi"), "{'text':'Hi'},{'text':");
    talk.settings = (settle_settings){.tool_choice = SETTLE_TOOL_CHOICE_NAMED, .tool = "look"};
    ASSERT_HAS_JSON(talk_export(CONVERSE(NOVA_ID), "Hi"), "'toolChoice':{'tool':{'name':'look'}}");
}

Test(bodies, a_schema_goes_as_a_string)
{
    talk.settings.schema =
        str_of(json_of("{'type':'object','properties':{'n':{'type':'integer'}}}"));
    ASSERT_HAS_JSON(talk_export(CONVERSE(CLAUDE_ID), "Hi"),
                    "'textFormat':{'type':'json_schema','structure':{'jsonSchema':{'name':'answer',"
                    "'schema':'{`");
}

Test(bodies, claude_has_a_version_in_place_of_its_name)
{
    const char *const *beta = NAMES("anthropic-beta: one, two");
    const char *invoked =
        talk_export(MODEL(.name = CLAUDE_ID, .cloud = SETTLE_CLOUD_BEDROCK, .headers = beta), "Hi");
    const char *at_vertex =
        talk_export(MODEL(.name = "claude-x", .cloud = SETTLE_CLOUD_VERTEX, .headers = beta), "Hi");

    ASSERT_HAS_JSON(invoked, "'anthropic_version':'bedrock-2023-05-31'");
    ASSERT_HAS_JSON(invoked, "'anthropic_beta':['one','two']");
    assert_lacks(invoked, "stream");
    assert_lacks(invoked, "model");
    ASSERT_HAS_JSON(at_vertex, "{'anthropic_version':'vertex-2023-10-16','stream':true,");
    assert_lacks(at_vertex, "beta");
}

Test(bodies, an_arn_in_claudes_dialect_is_claude)
{
    settle_model model = MODEL(.name = "arn:aws:bedrock:r:0:application-inference-profile/x",
                               .cloud = SETTLE_CLOUD_BEDROCK, .dialect = SETTLE_DIALECT_ANTHROPIC);

    ASSERT_HAS_JSON(talk_export(model, "Hi"), MARK);
}

Test(bodies, an_imported_request_goes_out_as_it_came)
{
    const char *body =
        "{'system':[{'text':'Be brief.'}],"
        "'toolConfig':{'tools':[{'toolSpec':{'name':'look','inputSchema':{'json':{'type':'object'}}"
        "}}]},"
        "'messages':[{'role':'user','content':[{'text':'Rain?'},{'image':{'format':'png','source':{"
        "'bytes':'iVBORw0KGgo='}}},"
        "{'document':{'format':'txt','name':'notes','source':{'bytes':'UmFpbi4='}}},{'video':{'"
        "format':'mp4'}}]},"
        "{'role':'assistant','content':[{'reasoningContent':{'redactedContent':'YQ=='}}," CALL "]},"
        "{'role':'user','content':[{'toolResult':{'toolUseId':'call_1','content':[{'text':'down'}],"
        "'status':'error'}}]}]}";

    import(body);
    ASSERT_JSON(talk_export(CONVERSE(NOVA_ID), NULL), body);
    ASSERT_HAS_JSON(talk_export(GEMINI_MODEL, NULL), "{'inlineData':{'mimeType':'image/png'");
}
