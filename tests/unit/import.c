/* Importing another client's history: what is found, and that the export needs no more mending. */
#include "unit/frames.h"
#include "unit/talk.h"

#include <inttypes.h>

/* What is exported is compared with what was imported, so nothing is to be added. */
static void
open_without_caching(void)
{
    talk_open();
    talk.settings.caching = SETTLE_CACHING_OFF;
}

TestSuite(import, .init = open_without_caching, .fini = talk_close);

struct import_case {
    const char *json;
    const char *findings; /* as "kind@index " */
    const char *sent;     /* part of the export to the model that wrote it */
};

static void
note_finding(const settle_finding *finding, void *user)
{
    const char **findings = user;

    cr_assert_neq(*finding->message, '\0');
    *findings = text_of("%s%s@%" PRId64 " ", *findings, finding->kind, finding->index);
}

static settle_status
import(settle_dialect dialect, const char *model, const char *json, const char **findings)
{
    *findings = "";
    talk_anew();
    return settle_history_import(talk.history, talk.conversation, dialect, model, json,
                                 strlen(json), note_finding, findings);
}

static settle_model
model_for(settle_dialect dialect)
{
    return MODEL(.name = "m", .dialect = dialect);
}

/* An export imports with no findings, and then exports as the same bytes. */
static void
assert_sound(settle_dialect dialect, const char *body)
{
    const char *findings;

    ASSERT_OK(import(dialect, "m", body, &findings));
    cr_assert_str_empty(findings, "%s in %s", findings, body);
    assert_str(str_of(talk_export(model_for(dialect), NULL)), body);
}

static void
check_imports(settle_dialect dialect, const struct import_case *cases, size_t count)
{
    for (const struct import_case *row = cases; row < cases + count; row++) {
        const char *findings, *conversation;

        cr_assert_eq(import(dialect, "m", json_of("%s", row->json), &findings), SETTLE_OK, "%s: %s",
                     row->json, settle_history_error(talk.history));
        cr_expect_str_eq(findings, row->findings, "%s: %s", row->json, findings);
        ASSERT_HAS_JSON(talk_export(model_for(dialect), NULL), row->sent);
        conversation = talk.conversation;
        for (settle_dialect to = SETTLE_DIALECT_ANTHROPIC; settle_dialect_name(to); to++) {
            talk.conversation = conversation;
            assert_sound(to, talk_export(model_for(to), "On"));
        }
    }
}

/* clang-format off */
#define USER(content) "{'role':'user','content':" content "}"
#define ASSISTANT(content) "{'role':'assistant','content':" content "}"
#define GO USER("'Go'") ","
#define TEXT(text) "{'type':'text','text':'" text "'}"
#define USE(id) "{'type':'tool_use','id':'" id "','name':'ls','input':{}}"
#define RESULT(id, text) "{'type':'tool_result','tool_use_id':'" id "','content':'" text "'}"
#define ASKS(id) ASSISTANT("[" USE(id) "]")
#define TELLS(id, text) USER("[" RESULT(id, text) "]")
#define PNG "iVBORw0KGgo="
#define IMAGE(type, data) "{'type':'image','source':{'type':'base64','media_type':'" type "','data':'" data "'}}"
#define PDF "{'type':'document','source':{'type':'base64','media_type':'application/pdf','data':'JVBERi0x'},'title':'T'}"
#define SIGNED(signature) "{'type':'thinking','thinking':'Hm','signature':'" signature "'}"
#define THINKS(signature) ASSISTANT("[" SIGNED(signature) "," TEXT("Hi") "]")
#define SAYS_HI ASSISTANT("[" TEXT("Hi") "]")

static const struct import_case anthropic[] = {
    {"{'system':[" TEXT("A") "],'tools':[{'name':'ls','input_schema':{}},{'type':'web_search','name':'w'}],"
     "'messages':[" GO "{'role':'system','content':'B'}," ASSISTANT("'Hi'") "]}",
     "unsupported_tool@-1 joined_system@1 ", "'system':'A\\n\\nB','tools':[{'name':'ls','input_schema':{}}]"},
    {"[" GO ASKS("a") "," USER("'On'") "]", "missing_result@1 ", "'tool_use_id':'a','content':'No result"},
    {"[" GO ASKS("a") "]", "open_call@1 ", "'is_error':true"},
    {"[" TELLS("a", "Lost") "]", "orphan_result@0 ", "conversation:\\nLost'"},
    {"[" GO ASKS("a") "," USER("[" RESULT("a", "1") "," RESULT("a", "2") "]") "]",
     "repeated_result@2 ", TELLS("a", "2")},
    {"[" GO ASKS("a") "," USER("[" TEXT("On") "," RESULT("a", "1") "]") "]",
     "misplaced_result@2 ", TELLS("a", "1") "," USER("[" TEXT("On") "]")},
    {"[" GO ASKS("a") "," TELLS("a", "1") "," ASKS("a") "," TELLS("a", "2") "]",
     "repeated_id@3 ", "'tool_use_id':'call_"},
    {"[" GO ASKS("a.b") "," TELLS("a.b", "1") "]", "invalid_id@1 ", "'content':'1'"},
    {"[" ASSISTANT("'Hi'") "]", "missing_prompt@0 ", "'messages':[{'role':'user'"},
    {"[" GO USER("[]") "," ASSISTANT("[" TEXT("") "," TEXT(" ") "," TEXT("Hi") "]") "]",
     "empty_text@1 empty_text@2 empty_text@2 ", ASSISTANT("[" TEXT("Hi") "]")},
    {"[" GO ASSISTANT("[]") "]", "empty_message@1 ", "'Go'}]}]}"},
    {"[" USER("'\\ud83d'") "]", "invalid_text@0 ", TEXT(FFFD)},
    {"[" GO ASSISTANT("[{'type':'thinking','thinking':'Hm'}," TEXT("Hi") ","
                      "{'type':'thinking','thinking':'Hm','signature':'S'}]") "]",
     "unsigned_thinking@1 dangling_thinking@1 ", ASSISTANT("[" TEXT("Hi") "]")},
    {"[" GO ASSISTANT("[" TEXT("Hi") ",{'type':'server_tool_use','id':'s'}]") "," USER("'On'") "]",
     "unpaired_server_tool@1 ", ASSISTANT("[" TEXT("Hi") "]")},
    {"[" GO ASSISTANT("[{'type':'tool_use','id':'a','name':'ls','input':{},'index':0,'partial_json':''}]") ","
     TELLS("a", "1") "]", "dropped_member@1 dropped_member@1 ", ASKS("a")},
    {"[" GO ASKS("a") "," USER("[{'type':'tool_result','tool_use_id':'a','is_error':true,'content':["
        TEXT("1") "," IMAGE("image/png", PNG) "," TEXT(" ") "," TEXT("2") "]}]") "]",
     "empty_text@2 ", "'content':[" TEXT("1") "," IMAGE("image/png", PNG) "," TEXT("2") "],'is_error':true}"},
    {"[" USER("[{'type':'tool_result','tool_use_id':'z','content':[" IMAGE("image/png", PNG) "]}]") "]",
     "orphan_result@0 ", "conversation:\\n'}," IMAGE("image/png", PNG)},
    {"[" GO ASKS("a") "," USER("[{'type':'tool_result','tool_use_id':'a','content':{'n':1}}]") "]",
     "invalid_result@2 ", "'content':'{`n`:1}'"},
    {"[" GO ASKS("a") "," ASKS("b") "," TELLS("a", "1") "," TELLS("b", "2") "]",
     "", ASSISTANT("[" USE("a") "," USE("b") "]") "," USER("[" RESULT("a", "1") "," RESULT("b", "2") "]")},
    {"[{'role': 'user', 'content': 'Go'},\r\n" ASSISTANT("[{'type':'tool_use','id':'a','name':'ls','input':{\r\n 's': '` \\\\', 'n': 1 }}]") "]",
     "open_call@1 ", "'input':{'s':'` \\\\','n':1}"},
    {"[" USER("[" PDF "]") "]", "", PDF},
    {"[" USER("[" IMAGE("image/jpeg", PNG) "]") "]", "wrong_media_type@0 ", IMAGE("image/png", PNG)},
    {"[" USER("[" IMAGE("image/png", "iVBO\\nRw0KGgo") "]") "]", "invalid_media@0 ", IMAGE("image/png", PNG)},
    {"[" USER("[" IMAGE("image/png", "AAAA") "]") "]", "invalid_media@0 ", "since it was damaged"},
    {"[" USER("[" TEXT("Go") ",{'type':'file'}]") "," ASSISTANT("[{'type':'tool-call'}," TEXT("Hi") "]") "]",
     "unknown_block@0 unknown_block@1 ", USER("[" TEXT("Go") "]") "," SAYS_HI},
    {"[{'role':'user','content':'Go','at':1},{'role':'assistant','id':'m','at':2,'content':[" SIGNED("S") "," TEXT("Hi") "]}]",
     "dropped_member@0 ", THINKS("S")},
    {"[" GO THINKS("S") "," TELLS("z", "1") "," THINKS("T") "," GO THINKS("U") "]",
     "orphan_result@2 void_signature@3 ", "1'}]}," SAYS_HI "," USER("[" TEXT("Go") "]") "," SAYS_HI},
    {"[" GO ASSISTANT("[" SIGNED("S") "," USE("a") "]") "," GO THINKS("T") "]",
     "missing_result@1 void_signature@3 ", SIGNED("S")},
    {"[" GO ASSISTANT("[" SIGNED("S") ",{'type':'text','text':'A','n':1}," SIGNED("T") "," TEXT("B") "]") "]",
     "dropped_member@1 void_signature@1 ", "[" SIGNED("S") "," TEXT("A") "," TEXT("B") "]"},
    {"{'system':[" TEXT("A") "," TEXT("B") "],'messages':[" GO THINKS("S") "]}",
     "joined_system@-1 void_signature@1 ", SAYS_HI},
    {"[" THINKS("S") "]", "missing_prompt@0 void_signature@0 ", SAYS_HI},
    {"[" USER("[{'type':'image','source':{'type':'url','url':'u'}},{'type':'document','source':{}}]") "]",
     "", "[{'type':'image','source':{'type':'url','url':'u'}},{'type':'document','source':{}}]"},
};

#define CALLS(id, name, json) "{'role':'assistant','tool_calls':[{'id':'" id "'," C_FUNCTION(name, json) "}]},"
#define TOOL(id) "{'role':'tool','tool_call_id':'" id "','content':'1'}"
#define LONG_ID "call_0123456789012345678901234567890123456789"

static const struct import_case chat[] = {
    {"{'tools':[{'function':{'name':'ls'}},{'type':'custom'}],'messages':[{'role':'developer','content':'A'},"
     GO "{'role':'assistant','content':'Hi','reasoning_content':'Hm'}]}",
     "unsupported_tool@-1 ", "'content':'Hi','reasoning_content':'Hm'"},
    {"[" GO CALLS("a", "ls", "{`n`") TOOL("a") "]", "invalid_arguments@1 ", "{`INVALID_JSON`:`{\\\\`n\\\\``}"},
    {"[" GO CALLS("a", "", "{}") TOOL("a") "]", "invalid_arguments@1 ", "'name':'unnamed'"},
    {"[" GO CALLS("a", "ls", "{`s`:`\\\\ud83d`}") TOOL("a") "]", "invalid_text@1 ", FFFD},
    {"[" GO CALLS(LONG_ID, "ls", "") TOOL(LONG_ID) "]", "invalid_id@1 ", "'content':'1'"},
    {"[" GO "{'role':'assistant'," "'function_call':{'name':'ls'}},{'role':'function','name':'ls','content':'1'}]",
     "invalid_id@1 ", "'content':'1'"},
    {"[" GO "{'role':'assistant','content':null,'tool_calls':[]}]", "empty_message@1 ", "'Go'}]}"},
    {"[" USER("[" TEXT("A") "," TEXT("B") "]") "]", "", USER("'A\\nB'")},
    {"[" GO ASSISTANT("'A'") "," ASSISTANT("'B'") "]", "", ASSISTANT("'A\\n\\nB'")},
    {"[" GO ASSISTANT("[{'type':'reasoning','text':'Hm'}," TEXT("Hi") "]") "]", "unknown_block@1 ", ASSISTANT("'Hi'")},
    {"[{'role':'user','name':'Ann','content':'Go'}]", "dropped_member@0 ", USER("'Go'")},
    {"[" GO CALLS("a", "ls", "{}") "{'role':'tool','tool_call_id':'a','content':[{'type':'image_url','image_url':{'url':'u'}}]}]",
     "", "{'type':'image_url','image_url':{'url':'u'}}"},
    {"[" USER("[{'type':'image_url','image_url':{'url':'data:image/png;base64," PNG "'}},{'type':'file'}]") "]",
     "", "{'url':'data:image/png;base64," PNG "'}},{'type':'file'}]"},
};

#define OUTPUT(id, output) "{'type':'function_call_output','call_id':'" id "','output':" output "}"

static const struct import_case responses[] = {
    {"{'instructions':'A','tools':[{'type':'function','name':'ls'},{'type':'web_search'}],'input':'Go'}",
     "unsupported_tool@-1 ", "{'type':'input_text','text':'Go'}"},
    {"[{'role':'developer','content':'A'}," GO R_REASONING("rs", "'encrypted_content':'E','summary':[]") ","
     R_FUNCTION("a", "{}") "," OUTPUT("a", "'1'") "," ASSISTANT("'Hi'") "]",
     "", "'encrypted_content':'E','summary':[]}," R_FUNCTION("a", "{}")},
    {"[" GO R_REASONING("rs", "'summary':[]") "," R_MESSAGE("m1", "Hi") "]",
     "unsigned_thinking@1 ", "'Go'}]},{'type':'message','role'"},
    {"[" GO "{'type':'note','role':'user'}]", "unknown_block@1 empty_message@1 ", "'Go'}]}]}"},
    {"[" OUTPUT("z", "'1'") "," R_REASONING("rs", "'encrypted_content':'E','summary':[]") "," R_MESSAGE("m1", "Hi") "]",
     "orphan_result@0 ", "'encrypted_content':'E'"},
    {"[" GO R_FUNCTION("a", "{}") "," USER("'On'") "]", "missing_result@1 ", "'output':'Error: No result"},
    {"[" GO R_FUNCTION("a", "{}") "," OUTPUT("a", "[{'type':'input_text','text':'1'},"
        "{'type':'input_image','image_url':'u'},{'type':'input_file'}]") "]",
     "", "'output':[{'type':'input_text','text':'1'},{'type':'input_image','detail':'auto','image_url':'u'},{'type':'input_file'}]"},
};

#define SAYS(role, parts) "{'role':'" role "','parts':[" parts "]}"
#define START "{'parts':[{'text':'Go'}]},"
#define LS "{'functionCall':{'name':'ls'}}"
#define ANSWER(response) "{'functionResponse':{'name':'ls','response':" response "}}"

static const struct import_case gemini[] = {
    {"{'system_instruction':{'parts':[{'text':'A'}]},'tools':[{'googleSearch':{}},{'function_declarations':["
     "{'name':'ls','parameters':{'type':'OBJECT','title':'T'}}]}],'contents':[{'parts':[{'text':'Go'}]}]}",
     "unsupported_tool@-1 ", "'parametersJsonSchema':{'type':'object','title':'T'}"},
    {"[" START SAYS("model", LS) "," SAYS("model", LS) "," SAYS("user", ANSWER("{'error':'No'}")) ","
     SAYS("function", ANSWER("{'n': 1}")) "]",
     "", SAYS("user", ANSWER("{'error':'No'}") "," ANSWER("{'output':'{`n`:1}'}"))},
    {"[" START SAYS("model", LS) "," SAYS("user", "{'functionResponse':{'id':'x','name':'ls'}}") "]",
     "", ANSWER("{'output':''}")},
    {"[" START SAYS("model", "{'text':'A'}") "," SAYS("user", "") "," SAYS("model", LS) "]",
     "empty_text@2 open_call@1 ", "[{'text':'A'},{'functionCall'"},
    {"{'tools':[{'functionDeclarations':[{'name':'ls','parameters':{'type':'ARRAY','items':{'anyOf':[{'type':'OBJECT',"
     "'default':{'type':'UP'}}]}}}]}],'contents':[{'parts':[{'text':'Go'}]}]}",
     "", "{'type':'array','items':{'anyOf':[{'type':'object','default':{'type':'UP'}}]}}"},
    {"[" START SAYS("model", "{'note':{}},{'text':'A','n':1}") "]", "dropped_member@1 unknown_block@1 ", "[{'text':'A'}]"},
    {"[" START SAYS("model", "") "]", "empty_message@1 ", "'Go'}]}]}"},
    {"[" SAYS("user", "{'inline_data':{'mime_type':'image/png','data':'" PNG "'}},{'fileData':{'fileUri':'u'}}") "]",
     "", "[{'inlineData':{'mimeType':'image/png','data':'" PNG "'}},{'fileData':{'fileUri':'u'}}]"},
};

Test(import, mends_anthropic) { check_imports(SETTLE_DIALECT_ANTHROPIC, anthropic, COUNT_OF(anthropic)); }
Test(import, mends_chat) { check_imports(SETTLE_DIALECT_OPENAI_CHAT, chat, COUNT_OF(chat)); }
Test(import, mends_responses) { check_imports(SETTLE_DIALECT_OPENAI_RESPONSES, responses, COUNT_OF(responses)); }
Test(import, mends_gemini) { check_imports(SETTLE_DIALECT_GEMINI, gemini, COUNT_OF(gemini)); }

Test(import, detects_the_dialect_and_takes_the_model_from_the_body)
{
    const struct {
        settle_dialect dialect;
        const char *json, *own;
    } cases[] = {
        {SETTLE_DIALECT_ANTHROPIC,
         "\xef\xbb\xbf{'model':'m',\r\n'messages':[" GO ASSISTANT("[{'type':'redacted_thinking','data':'D'}," TEXT("Hi") "]") "]}",
         "'data':'D'"},
        {SETTLE_DIALECT_OPENAI_CHAT, chat[0].json, "'reasoning_content':'Hm'"},
        {SETTLE_DIALECT_OPENAI_RESPONSES, responses[1].json, "'encrypted_content':'E'"},
        {SETTLE_DIALECT_GEMINI, "[" START SAYS("model", "{'text':'Hi','thoughtSignature':'S'}") "]", "'thoughtSignature':'S'"},
    };
    const char *findings;

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ASSERT_OK(import(SETTLE_DIALECT_AUTO, NULL, json_of("%s", cases[i].json), &findings));
        ASSERT_HAS_JSON(talk_export(model_for(cases[i].dialect), "On"), cases[i].own);
        cr_assert_eq(strstr(talk_export(MODEL(.name = "other", .dialect = cases[i].dialect), "On"),
                            json_of("%s", cases[i].own)) == NULL, i == 0);
    }
}

Test(import, refuses_a_model_whose_name_would_swell_each_record)
{
    const char *findings;

    ASSERT_STATUS(import(SETTLE_DIALECT_AUTO, NULL, json_of("{'model':'%s','input':'Go'}", repeated("m", 1025)),
                         &findings), SETTLE_ERR_LIMIT);
}

Test(import, refuses_what_is_no_conversation_and_stores_nothing)
{
    static const struct {
        settle_dialect dialect;
        const char *json, *words;
    } cases[] = {
        {SETTLE_DIALECT_AUTO, "", "empty"},
        {SETTLE_DIALECT_AUTO, "[" GO, "stops being JSON"},
        {SETTLE_DIALECT_AUTO, "{'n':1}", "neither"},
        {SETTLE_DIALECT_AUTO, "[]", "no messages"},
        {SETTLE_DIALECT_GEMINI, "[" GO ASKS("a") "]", "anthropic, not gemini"},
        {SETTLE_DIALECT_GEMINI, "[{'role':'robot'}]", "element 0"},
        {SETTLE_DIALECT_GEMINI, "[" SAYS("user", LS) "]", "element 0"},
        {SETTLE_DIALECT_GEMINI, "[" START SAYS("model", ANSWER("{}")) "]", "element 1"},
        {SETTLE_DIALECT_ANTHROPIC, "[" GO "1]", "element 1"},
        {SETTLE_DIALECT_ANTHROPIC, "[" USER("[{'n':1}]") "]", "element 0"},
        {SETTLE_DIALECT_ANTHROPIC, "[" USER("[" USE("a") "]") "]", "element 0"},
        {SETTLE_DIALECT_ANTHROPIC, "[" USER("[{'type':'tool_result','content':[" USE("a") "]}]") "]", "tool_use"},
        {SETTLE_DIALECT_ANTHROPIC, "[" GO ASSISTANT("{'text':'Hi'}") "]", "element 1 has content that is neither"},
        {SETTLE_DIALECT_AUTO, "{'messages':[]}\n{'messages':[]}\n", "one at a time"},
        {SETTLE_DIALECT_AUTO, USER("'A'") "\n{'role':\n" USER("'B'") "\n", "stops being JSON on line"},
        {SETTLE_DIALECT_OPENAI_CHAT, "[{'role':'User'}]", "element 0 has the role \"User\""},
        {SETTLE_DIALECT_OPENAI_CHAT, "[" USER("[{'n':1}]") "]", "element 0"},
        {SETTLE_DIALECT_OPENAI_RESPONSES, "[" GO "{'type':'item_reference'}]", "element 1"},
        {SETTLE_DIALECT_OPENAI_RESPONSES, "[" GO "{'type':'computer_call'}]", "does not support"},
        {SETTLE_DIALECT_OPENAI_RESPONSES, "[" USER("[{'type':'input_text'}]") "]", "element 0"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *findings;
        settle_head head;

        cr_assert_eq(import(cases[i].dialect, NULL, json_of("%s", cases[i].json), &findings),
                     SETTLE_ERR_INPUT, "%s", cases[i].json);
        assert_has(settle_history_error(talk.history), cases[i].words);
        ASSERT_OK(settle_history_head(talk.history, talk.conversation, &head));
        cr_assert_eq(head, 0);
    }
}
/* clang-format on */

Test(import, takes_back_the_deepest_arguments_that_can_commit)
{
    const char *arguments =
        text_of("%s1%s", repeated("{\"k\":", JSON_MAX_DEPTH), repeated("}", JSON_MAX_DEPTH));
    const char *body = json_of(
        "{'tools':[{'name':'f','input_schema':{'type':'object'}}],'messages':[" GO
        "{'role':'assistant','content':[{'type':'tool_use','id':'a','name':'f','input':%s}]}]}",
        arguments);

    for (settle_dialect dialect = SETTLE_DIALECT_ANTHROPIC; settle_dialect_name(dialect);
         dialect++) {
        const char *findings;

        ASSERT_OK(import(SETTLE_DIALECT_ANTHROPIC, "m", body, &findings));
        ASSERT_OK(import(dialect, "m", talk_export(model_for(dialect), NULL), &findings));
        cr_assert_str_empty(findings);
        assert_has(talk_export(model_for(SETTLE_DIALECT_ANTHROPIC), NULL), arguments);
    }
}
