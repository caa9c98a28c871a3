/* What a request does to have its prompt cached. */
#include "unit/frames.h"
#include "unit/talk.h"

TestSuite(caching, .init = talk_open, .fini = talk_close);

/* clang-format off */
#define LONG_MARK "'cache_control':{'type':'ephemeral','ttl':'1h'}"
#define TOOL(name, members) "{'name':'" name "','input_schema':{}" members "}"
#define A_HI A_START A_TEXT(0, "Hi") A_END("end_turn")
#define CLAUDE_WITH(json) MODEL(.name = "claude-x", .params = json_of(json))
#define ROUTED MODEL(.name = "anthropic/claude-opus-5.6", .url = "https://openrouter.ai/api/v1")

/* A letter for each mark, in the order of the body: S if it is short, and L if it is long. */
static const char *
marks_in(const char *body)
{
    const char *marks = "";

    while ((body = strstr(body + 1, "\"cache_control\":{")) != NULL)
        marks = text_of("%s%c", marks, str_starts(str_of(body), json_of(LONG_MARK)) ? 'L' : 'S');
    return marks;
}

static void
talk_twice(void)
{
    talk.system = "Be brief.";
    talk_turn(CLAUDE, "One", NAMES(A_HI));
    talk_turn(CLAUDE, "Two", NAMES(A_HI));
}

Test(caching, marks_the_setup_and_the_ends_of_the_last_two_requests)
{
    const char *body;

    talk_twice();
    body = talk_export(CLAUDE, "Three");
    ASSERT_HAS_JSON(body, "'system':[{'type':'text','text':'Be brief.'," MARK "}]");
    ASSERT_HAS_JSON(body, "'Two'," MARK);
    ASSERT_HAS_JSON(body, "'Three'," MARK);
    cr_assert_str_eq(marks_in(body), "SSS");
    talk.settings.caching = SETTLE_CACHING_LONG;
    cr_assert_str_eq(marks_in(talk_export(CLAUDE, "Three")), "LLL");
    talk.settings.caching = SETTLE_CACHING_OFF;
    cr_assert_str_eq(marks_in(talk_export(CLAUDE, "Three")), "");
}

Test(caching, marks_the_last_loaded_tool_where_the_system_prompt_is_not_settles)
{
    talk.tools = "[" TOOL("ls", "") "," TOOL("rm", ",'defer_loading':true") "]";
    ASSERT_HAS_JSON(talk_export(CLAUDE, "Go"), TOOL("ls", "," MARK));
    talk.system = "Be brief.";
    ASSERT_HAS_JSON(talk_export(CLAUDE_WITH("{'system':[{'text':'Mine'}]}"), "Go"),
                    "'system':[{'text':'Mine'}],'tools':[" TOOL("ls", "," MARK));
}

Test(caching, counts_the_callers_marks_first_and_follows_their_lifetime)
{
    const char *body;

    talk_twice();
    talk.tools = "[" TOOL("a", "," LONG_MARK) "]";
    cr_assert_str_eq(marks_in(talk_export(CLAUDE, "Three")), "LLLL");
    talk.tools = "[" TOOL("a", "," LONG_MARK) "," TOOL("b", "," MARK) "," TOOL("c", "," MARK) "]";
    body = talk_export(CLAUDE, "Three");
    cr_assert_str_eq(marks_in(body), "LSSS");
    ASSERT_HAS_JSON(body, "'Three'," MARK);
    body = talk_export(CLAUDE_WITH("{'tools':[{'name':'web'," MARK "}]}"), "Three");
    cr_assert_str_eq(marks_in(body), "LSSS");
    ASSERT_HAS_JSON(body, "'Three'}");
}

Test(caching, leaves_the_end_to_a_mark_on_the_whole_request)
{
    const char *body;

    talk_twice();
    body = talk_export(CLAUDE_WITH("{" LONG_MARK "}"), "Three");
    cr_assert_str_eq(marks_in(body), "LLL");
    ASSERT_HAS_JSON(body, "'Three'}");
}

Test(caching, takes_no_property_of_a_schema_for_a_mark)
{
    talk_twice();
    talk.tools = "[{'name':'a','input_schema':{'properties':{'cache_control':{'ttl':'1h'}}}}]";
    ASSERT_HAS_JSON(talk_export(CLAUDE, "Three"), "'Three'," MARK);
}

Test(caching, counts_a_mark_on_an_imported_block)
{
    const char *body = json_of("[{'role':'user','content':[{'type':'search_result'," LONG_MARK "}]},"
                               "{'role':'assistant','content':'Hi'}]");

    ASSERT_OK(settle_history_import(talk.history, talk.conversation, SETTLE_DIALECT_ANTHROPIC, NULL, body, strlen(body), NULL, NULL));
    talk.system = "Be brief.";
    cr_assert_str_eq(marks_in(talk_export(CLAUDE, "On")), "LLL");
}

Test(caching, marks_parts_of_text_in_chat_and_only_for_claude)
{
    const char *body;

    talk.system = "Be brief.";
    talk_turn(CLAUDE, "Go", NAMES(A_START A_CALL(0, "a", "") A_CALL(1, "b", "") A_END("tool_use")));
    talk_result("a", "Done", false);
    talk_result("b", "", false);
    body = talk_export(ROUTED, NULL);
    ASSERT_HAS_JSON(body, "{'role':'system','content':[{'type':'text','text':'Be brief.'," MARK "}]},"
                          "{'role':'user','content':[{'type':'text','text':'Go'," MARK "}]}");
    ASSERT_HAS_JSON(body, "'a','content':[{'type':'text','text':'Done'," MARK "}]},"
                          "{'role':'tool','tool_call_id':'b','content':''}");
    assert_lacks(talk_export(CHAT_MODEL, NULL), "cache");
    assert_lacks(talk_export(MODEL(.name = "glm-5", .url = "http://127.0.0.1:1/anthropic"), NULL), "cache");
}

Test(caching, leaves_the_words_of_a_demand_after_the_last_mark)
{
    talk.tools = "[" TOOL("ls", "") "]";
    talk.settings.tool_choice = SETTLE_TOOL_CHOICE_REQUIRED;
    ASSERT_HAS_JSON(talk_export(CLAUDE, "Go"),
                    "'Go'," MARK "},{'type':'text','text':'Answer by calling at least one of the tools.'}]}]}");
}

Test(caching, reads_the_history_for_a_summary_and_writes_nothing)
{
    settle_model model = MODEL(.name = "claude-opus-5", .context_window = 200000);

    talk.system = "Be brief.";
    talk.tools = "[" TOOL("ls", "") "]";
    talk_turn(model, text_of("One %09000d", 1), NAMES(A_HI));
    talk_turn(model, "Two", NAMES(A_START A_TEXT(0, "Hi") EVENT("message_delta",
        ",'delta':{'stop_reason':'end_turn'},'usage':{'input_tokens':3000,'output_tokens':1}") A_STOP));
    talk.only_compacts = true;
    talk.settings.effort = SETTLE_EFFORT_LOW;
    talk.settings.tool_choice = SETTLE_TOOL_CHOICE_AUTO;
    talk_turn(model, NULL, NAMES(A_START A_TEXT(0, "The user counted to two, and was greeted each time.") A_END("end_turn")));
    cr_assert_str_eq(marks_in(talk.body), "SS");
    ASSERT_HAS_JSON(talk.body, "'Two'," MARK);
    ASSERT_HAS_JSON(talk.body, "'output_config':{'effort':'low'},'tool_choice':{'type':'auto'}");
}

Test(caching, gives_a_key_to_openais_hosts_alone)
{
    const char *key = "\"prompt_cache_key\":\"settle-";
    const char *body = talk_export(MODEL(.name = "gpt-x", .params = json_of("{'prompt_cache_key':'mine'}")), "Go");

    ASSERT_HAS_JSON(body, "'prompt_cache_key':'mine'");
    assert_lacks(body, key);
    assert_has(talk_export(GPT, "Go"), key);
    assert_has(talk_export(MODEL(.name = "m", .dialect = SETTLE_DIALECT_OPENAI_CHAT), "Go"), key);
    assert_has(talk_export(MODEL(.name = "m", .url = "https://eu.api.openai.com/v1"), "Go"), key);
    assert_lacks(talk_export(MODEL(.name = "gpt-x", .url = "http://127.0.0.1:1/v1"), "Go"), key);
    talk.settings.caching = SETTLE_CACHING_OFF;
    assert_lacks(talk_export(GPT, "Go"), key);
}

Test(caching, is_long_at_openai_as_each_model_spells_it)
{
    assert_lacks(talk_export(MODEL(.name = "gpt-5.2"), "Go"), "retention");
    talk.settings.caching = SETTLE_CACHING_LONG;
    ASSERT_HAS_JSON(talk_export(MODEL(.name = "gpt-5.2"), "Go"), "'prompt_cache_retention':'24h'");
    ASSERT_HAS_JSON(talk_export(MODEL(.name = "gpt-6-luna"), "Go"), "'prompt_cache_options':{'ttl':'30m'}");
    assert_lacks(talk_export(MODEL(.name = "gpt-6-luna"), "Go"), "retention");
}
/* clang-format on */
