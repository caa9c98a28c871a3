/* `settle import` of JSON Lines, and of what Claude Code and Codex save. */
#include "files/recordings.h"

/* clang-format off */
#define TEXT(text) "{'type':'text','text':'" text "'}"
#define USE(id) "{'type':'tool_use','id':'" id "','name':'ls','input':{}}"
#define RESULT(id) "{'type':'tool_result','tool_use_id':'" id "','content':'" id "'}"
#define SAYS(role, blocks) "{'role':'" role "','content':[" blocks "]}"
#define USER(text) SAYS("user", TEXT(text))
#define ANSWER(text) SAYS("assistant", TEXT(text))

#define LINE(uuid, parent, rest) "{'uuid':'" uuid "','parentUuid':" parent "," rest "}\n"
#define INPUT(block) "'type':'user','message':" SAYS("user", block)
#define BLOCK(id, block) \
    "'type':'assistant','message':{'id':'" id "','model':'claude-x','role':'assistant','content':[" block "]}"

#define WRAPPED(type, payload) "{'type':'" type "','payload':" payload "}\n"
#define ITEM(role, kind, text) \
    WRAPPED("response_item", "{'type':'message','role':'" role "','content':[{'type':'" kind "_text','text':'" text "'}]}")

static void
assert_imports(const char *lines, const char *findings, const char *messages)
{
    const char *path = file_of(json_of("%s", lines));
    const char *out = SETTLE(0, "import", "--history", "h", path).out;

    assert_has(out, findings);
    assert_has(SETTLE(0, "export", "--history", "h", "--model", "claude-x", "--cache", "off").out,
               json_of("'messages':[%s]", messages));
}

Test(transcripts, lines_import_as_their_array_would)
{
    assert_imports("\xef\xbb\xbf" USER("Go") "\r\n\r\n" SAYS("assistant", USE("a")) "\r\n" SAYS("user", RESULT("a")),
                   "nothing to mend", USER("Go") "," SAYS("assistant", USE("a")) "," SAYS("user", RESULT("a")));
}

Test(transcripts, one_line_is_enough)
{
    assert_imports(USER("Go") "\n", "nothing to mend", USER("Go"));
}

Test(transcripts, a_last_line_that_is_cut_is_reported)
{
    assert_imports(USER("Go") "\n{'role':'assis", "message 1: left_out", USER("Go"));
}

Test(transcripts, claude_codes_parallel_calls_are_one_answer)
{
    assert_imports("{'type':'summary','summary':'S'}\n"
                   LINE("1", "null", INPUT(TEXT("Go")))
                   LINE("2", "'1'", BLOCK("m", USE("a")))
                   LINE("s", "null", "'isSidechain':true," INPUT(TEXT("Aside")))
                   LINE("3", "'2'", INPUT(RESULT("a")))
                   LINE("4", "'2'", BLOCK("m", USE("b")))
                   LINE("5", "'4'", INPUT(RESULT("b")))
                   LINE("5", "'4'", INPUT(RESULT("b")))
                   LINE("6", "'5'", "'type':'attachment','attachment':{'type':'queued_command','prompt':'Also'}")
                   LINE("7", "'6'", BLOCK("n", TEXT("Done"))),
                   "nothing to mend",
                   USER("Go") "," SAYS("assistant", USE("a") "," USE("b")) ","
                   SAYS("user", RESULT("a") "," RESULT("b")) "," USER("Also") "," ANSWER("Done"));
    assert_has(log_json(), "\"model\":\"claude-x\"");
}

Test(transcripts, claude_codes_rewound_turns_and_errors_are_left_out)
{
    assert_imports(LINE("1", "null", INPUT(TEXT("Go")))
                   LINE("2", "'1'", BLOCK("m", TEXT("Hi")))
                   LINE("3", "'2'", INPUT(TEXT("Wrong")))
                   LINE("4", "'3'", BLOCK("n", TEXT("Oh")))
                   LINE("5", "'2'", INPUT(TEXT("Right")))
                   LINE("6", "'5'", "'isApiErrorMessage':true," BLOCK("e", TEXT("Overloaded")))
                   LINE("7", "'lost'", BLOCK("o", TEXT("Done"))),
                   "message 2: left_out",
                   USER("Go") "," ANSWER("Hi") "," USER("Right") "," ANSWER("Done"));
}

Test(transcripts, claude_code_goes_on_from_its_summary)
{
    assert_imports(LINE("1", "null", INPUT(TEXT("Go")))
                   LINE("2", "null", "'type':'system','subtype':'compact_boundary'")
                   LINE("3", "'2'", "'isCompactSummary':true," INPUT(TEXT("So far"))),
                   "message 0: left_out", USER("So far"));
}

Test(transcripts, codex_gives_each_item_once_and_none_that_was_rolled_back)
{
    assert_imports(WRAPPED("session_meta", "{'base_instructions':{'text':'Be brief'}}")
                   ITEM("user", "input", "Go")
                   WRAPPED("event_msg", "{'type':'user_message','message':'Go'}")
                   WRAPPED("turn_context", "{'model':'gpt-x'}")
                   WRAPPED("response_item", "{'type':'ghost_snapshot'}")
                   ITEM("assistant", "output", "Hi")
                   ITEM("user", "input", "Wrong")
                   ITEM("assistant", "output", "Oh")
                   WRAPPED("event_msg", "{'type':'thread_rolled_back','num_turns':1}"),
                   "with 1 finding\n", USER("Go") "," ANSWER("Hi"));
    assert_has(log_json(), "\"model\":\"gpt-x\"");
    assert_has(log_json(), "Be brief");
}
/* clang-format on */
