/* Calls whose input is any text: how they are read, and how each target gets them back. */
#include "message/patch.h"
#include "unit/frames.h"
#include "unit/reading.h"
#include "unit/talk.h"

#define RESPONSES SETTLE_DIALECT_OPENAI_RESPONSES
#define OPENAI_CHAT MODEL(.name = "gpt-x", .dialect = SETTLE_DIALECT_OPENAI_CHAT)

TestSuite(free_form, .init = talk_open, .fini = talk_close);

/* clang-format off */
#define CUSTOM(text) "{'type':'custom_tool_call','id':'ctc_a','call_id':'a','name':'sh','input':'" text "'}"
#define R_PIECE(text) R_AT("custom_tool_call_input.delta", 0, "'delta':'" text "'")
#define PATCH(operation) \
    "{'type':'apply_patch_call','id':'apc_a','call_id':'a','status':'completed','operation':{" operation "}}"
#define UPDATE(diff) PATCH("'type':'update_file','path':'a.c','diff':'" diff "'")
#define R_DIFF(text) R_AT("apply_patch_call_operation_diff.delta", 0, "'delta':'" text "'")
#define UPDATE_TEXT(rest) "*** Begin Patch\\n*** Update File: a.c\\n" rest
#define C_CUSTOM(index, id, text) \
    C_ENTRY("'index':" #index ",'id':'" id "','type':'custom','custom':{'name':'sh','input':'" text "'}")
#define C_PIECE(text) C_ENTRY("'index':0,'custom':{'input':'" text "'}")
#define SCRIPT "echo `a\\\\b`\\n\\t{é"

static const struct stream_case items[] = {
    {"text that is no JSON",
     R_START R_ADDED(0, CUSTOM("")) R_PIECE("echo `a\\\\") R_PIECE("b`\\n") R_PIECE("\\t{\\u00e9")
     R_DONE(0, CUSTOM(SCRIPT)) R_END,
     "tool_use call(a sh {'input':'" SCRIPT "'})", CUSTOM(SCRIPT)},
    {"no text", R_DONE(0, CUSTOM("")) R_END, "tool_use call(a sh {'input':''})", CUSTOM("")},
    {"a character in two deltas, which stand where the item has no text",
     R_ADDED(0, CUSTOM("")) R_PIECE("\\ud83d") R_PIECE("\\ude00 \\ud83d") R_DONE(0, CUSTOM("")) R_END,
     "tool_use call(a sh {'input':'\xf0\x9f\x98\x80 \xef\xbf\xbd'})", NULL},
    {"the finished item overrules the deltas",
     R_ADDED(0, CUSTOM("")) R_PIECE("rm") R_DONE(0, CUSTOM("ls")) R_END,
     "tool_use call(a sh {'input':'ls'})", NULL},
    {"and the form that it was added in",
     R_ADDED(0, R_FUNCTION("a", "")) R_INPUT(0, "{") R_DONE(0, CUSTOM("ls")) R_END,
     "tool_use call(a sh {'input':'ls'})", CUSTOM("ls")},
    {"only in the final output", R_START R_OUTPUT(CUSTOM("ls")), "tool_use call(a sh {'input':'ls'})", NULL},
    {"a call that is never finished", R_ADDED(0, CUSTOM("")) R_PIECE("rm -r /tmp") R_END, "cut > backoff", NULL},
    {"a patch",
     R_ADDED(0, UPDATE("")) R_DIFF("@@\\n-a") R_DIFF("\\n+b\\n") R_DONE(0, UPDATE("@@\\n-a\\n+b\\n")) R_END,
     "tool_use call(a apply_patch {'input':'" UPDATE_TEXT("@@\\n-a\\n+b\\n*** End Patch\\n") "'})",
     UPDATE("@@\\n-a\\n+b\\n")},
    {"a diff that only the deltas have, without its last line break",
     R_ADDED(0, UPDATE("")) R_DIFF("+b") R_DONE(0, UPDATE("")) R_END,
     "tool_use call(a apply_patch {'input':'" UPDATE_TEXT("+b\\n*** End Patch") "'})", UPDATE("+b")},
    {"a diff before its path", R_DIFF("+b") R_DONE(0, UPDATE("")) R_END,
     "tool_use call(a apply_patch {'input':'" UPDATE_TEXT("+b\\n*** End Patch") "'})", NULL},
    {"a deletion", R_DONE(0, PATCH("'type':'delete_file','path':'a.c'")) R_END,
     "tool_use call(a apply_patch {'input':'*** Begin Patch\\n*** Delete File: a.c\\n*** End Patch\\n'})",
     PATCH("'type':'delete_file','path':'a.c'")},
    {"an unknown operation", R_DONE(0, PATCH("'type':'shred_file','path':'a.c'")) R_END,
     "invalid_call > backoff", "unknown type"},
    {"a path that would read as two lines", R_DONE(0, PATCH("'type':'create_file','path':'a\\n+b'")) R_END,
     "invalid_call > backoff", "one line"},
    {"a result in an answer", R_DONE(0, "{'type':'custom_tool_call_output'}") R_END, "malformed > backoff", NULL},
};

static const struct stream_case chunks[] = {
    {"text that looks like echoed arguments",
     C_CUSTOM(0, "a", "{}") C_PIECE("{}") C_PIECE("{}") C_PIECE("\\n") C_END("tool_calls"),
     "tool_use call(a sh {'input':'{}{}{}\\n'})", "'type':'custom','custom':{'name':'sh','input':'{}{}{}\\n'}"},
    {"two calls at one index", C_CUSTOM(0, "a", "ls") C_CUSTOM(0, "b", "pwd") C_END("tool_calls"),
     "tool_use call(a sh {'input':'ls'}) call(b sh {'input':'pwd'})", NULL},
    {"an id before the rest",
     C_ENTRY("'index':0,'id':'a'") C_ENTRY("'index':0,'custom':{'name':'sh','input':'ls'}") C_END("tool_calls"),
     "tool_use call(a sh {'input':'ls'})", NULL},
    {"an empty custom beside a function",
     C_ENTRY("'index':0,'id':'a','custom':{'name':'','input':''}," C_FUNCTION("ls", "{}")) C_END("tool_calls"),
     "tool_use call(a ls {})", NULL},
    {"both forms in one call", C_CALL(0, "a", "ls", "{") C_PIECE("}") C_END("tool_calls"),
     "invalid_call > backoff", "both"},
};

Test(free_form, calls_are_read)
{
    CHECK_CASES(RESPONSES, items);
    CHECK_CASES(SETTLE_DIALECT_OPENAI_CHAT, chunks);
}

Test(free_form, calls_stream_as_json)
{
    assert_events(RESPONSES, R_ADDED(0, CUSTOM("")) R_PIECE("a\\n") R_PIECE("b") R_DONE(0, CUSTOM("a\\nb")) R_END,
                  json_of("+1 call sh; 1 {'input':'a\\n; 1 b; 1 '}; -1; "));
}

#define SH "[{'name':'sh','format':{'type':'text'}}]"
#define TEXT_SCHEMA \
    "{'type':'object','properties':{'input':{'type':'string'}},'required':['input'],'additionalProperties':false}"

Test(free_form, tools_are_declared_natively_only_where_the_server_has_the_form)
{
    talk.tools = SH;
    ASSERT_HAS_JSON(talk_export(GPT, "Go"), "[{'type':'custom','name':'sh','format':{'type':'text'}}]");
    ASSERT_HAS_JSON(talk_export(OPENAI_CHAT, "Go"), "[{'type':'custom','custom':{'name':'sh','format':{'type':'text'}}}]");
    ASSERT_HAS_JSON(talk_export(CHAT_MODEL, "Go"), "'function':{'name':'sh','parameters':" TEXT_SCHEMA);
    ASSERT_HAS_JSON(talk_export(MODEL(.name = "gpt-4.1"), "Go"), "'function','name':'sh','parameters':" TEXT_SCHEMA);
    ASSERT_HAS_JSON(talk_export(CLAUDE, "Go"), "{'name':'sh','input_schema':" TEXT_SCHEMA);
    ASSERT_HAS_JSON(talk_export(GEMINI_MODEL, "Go"), "{'name':'sh','parametersJsonSchema':" TEXT_SCHEMA);
}

Test(free_form, a_grammar_is_stored_and_reaches_every_model)
{
    talk.tools = "[{'type':'custom','custom':{'name':'sh','format':{'type':'grammar',"
                 "'grammar':{'syntax':'regex','definition':'\\\\d+'}}}}]";
    talk_turn(GPT, "Go", NAMES(R_TEXT(0, "m", "Hi") R_END));
    talk.tools = NULL;
    ASSERT_HAS_JSON(talk_export(GPT, "On"), "'format':{'type':'grammar','syntax':'regex','definition':'\\\\d+'}}");
    ASSERT_HAS_JSON(talk_export(OPENAI_CHAT, "On"), "'grammar','grammar':{'syntax':'regex','definition':'\\\\d+'}}}}");
    ASSERT_HAS_JSON(talk_export(CLAUDE, "On"), "this regular expression:\\n\\\\d+'");
}

Test(free_form, a_custom_call_goes_to_each_dialect)
{
    talk.tools = SH;
    talk_turn(GPT, "Go", NAMES(R_DONE(0, CUSTOM("a\\n")) R_END));
    talk_result("a", "No", true);
    ASSERT_HAS_JSON(talk_export(GPT, NULL),
                    CUSTOM("a\\n") ",{'type':'custom_tool_call_output','call_id':'a','output':'Error: No'}");
    ASSERT_HAS_JSON(talk_export(OPENAI_CHAT, NULL), "{'id':'a','type':'custom','custom':{'name':'sh','input':'a\\n'}}");
    ASSERT_HAS_JSON(talk_export(CHAT_MODEL, NULL), "'function':{'name':'sh','arguments':'{`input`:`a\\\\n`}'}");
    ASSERT_HAS_JSON(talk_export(MODEL(.name = "gpt-4.1"), NULL), "{'type':'function_call','call_id':'a','name':'sh'");
    ASSERT_HAS_JSON(talk_export(CLAUDE, NULL), "'name':'sh','input':{'input':'a\\n'}");
    ASSERT_HAS_JSON(talk_export(GEMINI_MODEL, NULL), "'name':'sh','args':{'input':'a\\n'}");
}

Test(free_form, a_function_call_becomes_a_custom_one_only_if_it_is_one_string)
{
    talk_turn(CHAT_MODEL, "Go", NAMES(C_CALL(0, "a", "sh", "{ `input`: `a\\\\n` }")
                                      C_CALL(1, "b", "sh", "{`input`:`a`,`n`:1}")
                                      C_CALL(2, "c", "sh", "{`input`:1}") C_END("tool_calls")));
    talk.tools = SH;
    ASSERT_HAS_JSON(talk_export(GPT, "On"),
                    "{'type':'custom_tool_call','call_id':'a','name':'sh','input':'a\\n'},"
                    "{'type':'function_call','call_id':'b','name':'sh','arguments':'{`input`:`a`,`n`:1}'},"
                    "{'type':'function_call','call_id':'c','name':'sh','arguments':'{`input`:1}'},"
                    "{'type':'custom_tool_call_output','call_id':'a'");
    ASSERT_HAS_JSON(talk_export(GPT, "On"), "{'type':'function_call_output','call_id':'b'");
}

Test(free_form, a_patch_goes_back_as_it_came_with_its_failure)
{
    talk.tools = "[{'type':'apply_patch'}]";
    talk_turn(GPT, "Go", NAMES(R_DONE(0, UPDATE("+b\\n")) R_END));
    ASSERT_HAS_JSON(talk.body, "'tools':[{'type':'apply_patch'}]");
    talk_result("a", "No", true);
    ASSERT_HAS_JSON(talk_export(GPT, NULL),
                    UPDATE("+b\\n") ",{'type':'apply_patch_call_output','call_id':'a','status':'failed','output':'No'}");
    talk_result("a", "", false);
    ASSERT_HAS_JSON(talk_export(GPT, NULL), "'status':'completed','output':''}");
    ASSERT_HAS_JSON(talk_export(CLAUDE, NULL), "'input':{'input':'" UPDATE_TEXT("+b\\n*** End Patch\\n") "'}");
    ASSERT_HAS_JSON(talk_export(CLAUDE, NULL), "{'name':'apply_patch','description':'Creates,");
    ASSERT_HAS_JSON(talk_export(OPENAI_CHAT, NULL), "'custom':{'name':'apply_patch','input':'*** Begin");
}

Test(free_form, another_models_patch_is_an_operation_only_if_it_is_one)
{
#define G_PATCH(rest) G_CALL("'name':'apply_patch','args':{'input':'" UPDATE_TEXT(rest) "'}")
    const char *body;

    talk.tools = "[{'type':'apply_patch'}]";
    talk_turn(GEMINI_MODEL, "Go", NAMES(G_PATCH("+b\\n*** End Patch\\n")
                                        G_PATCH("+b\\n*** Delete File: b.c\\n*** End Patch\\n") G_END("STOP")));
    body = talk_export(GPT, "On");
    ASSERT_HAS_JSON(body, "'status':'completed','operation':{'type':'update_file','path':'a.c','diff':'+b\\n'}},"
                          "{'type':'function_call'");
    ASSERT_HAS_JSON(body, "Delete File: b.c");
    ASSERT_HAS_JSON(body, "{'type':'apply_patch_call_output'");
    ASSERT_HAS_JSON(body, "{'type':'function_call_output'");
}
/* clang-format on */

Test(free_form, a_patchs_text_loses_nothing)
{
    static const char *const diffs[] = {
        "", "\n", "+a", "+a\n", "+a\n\n", "*** End Patch", "*** End Patch\n", "+a\r\n",
    };

    for (size_t i = 0; i < COUNT_OF(diffs); i++) {
        struct patch patch = {STR("create_file"), STR(" a b"), str_of(diffs[i])}, again;
        struct buf text = {0};

        cr_assert(patch_add_start(&text, &patch));
        patch_add_rest(&text, patch.diff);
        cr_assert(patch_read(buf_str(&text), &again));
        assert_str(again.type, "create_file");
        assert_str(again.path, " a b");
        assert_str(again.diff, diffs[i]);
        buf_fini(&text);
    }
}

Test(free_form, imported_calls_go_back_in_their_forms)
{
    static const char items_sent[] =
        CUSTOM("ls") ",{'type':'custom_tool_call_output','call_id':'a','output':'1'}";
    static const char patch_sent[] =
        "{'type':'apply_patch_call','call_id':'b','status':'completed','operation':{'type':"
        "'delete_file','path':'p'}},{'type':'apply_patch_call_output','call_id':'b','status':"
        "'failed','output':'2'}";
    static const char tools[] =
        "'tools':[{'type':'custom','name':'sh','format':{'type':'text'}},{'type':'apply_patch'}]";
    const char *file = json_of("{%s,'input':[{'role':'user','content':'Go'},%s,%s]}", tools,
                               items_sent, patch_sent);

    ASSERT_OK(settle_history_import(talk.history, talk.conversation, SETTLE_DIALECT_AUTO, NULL,
                                    file, strlen(file), NULL, NULL));
    ASSERT_HAS_JSON(talk_export(GPT, NULL), tools);
    ASSERT_HAS_JSON(talk_export(GPT, NULL), text_of("%s,%s", items_sent, patch_sent));
}
