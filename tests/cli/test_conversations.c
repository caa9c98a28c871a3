/* The commands that work on a history without a server. */
#include "cli/command.h"
#include "cli/traces.h"

#define EXPORT "export", "--history", "h", "--dialect", "anthropic", "--model", "m"

static void
commit(const char *prompt, const char *trace)
{
    SETTLE(0, "replay", "--history", "h", "--prompt", prompt, trace);
}

static void
commit_two_calls(void)
{
    const char *calls =
        text_of("%s%s", call_block(0, "toolu_a", "{}"), call_block(1, "toolu_b", "{}"));

    commit("Look twice.", file_of(stream_of(calls, "tool_use")));
}

Test(log, shows_messages_open_calls_attempts_and_tokens)
{
    const char *out;

    SETTLE(1, "replay", "--history", "h", "--prompt", "Pack.",
           file_of(stream_of(text_block(0, "Lost"), "max_tokens")));
    commit("Pack.", call_trace);
    out = SETTLE(0, "log", "--history", "h").out;
    assert_has(out, "turn 1: user\n  text      Pack.\nturn 1: assistant (anthropic, ");
    assert_has(out, "== open calls\n  call      toolu_demo write_file {");
    assert_has(out, "  fault     max_tokens: ");
    assert_has(out, "  committed 96 input, 58 output\n  wasted    10 input, 5 output\n");
    assert_lacks(out, "Lost");

    out = log_json();
    assert_has(out, json_of("{'conversation':'main','messages':[{'turn':1,'role':'user','blocks':[{"
                            "'kind':'text','text':'Pack.'}]},"));
    assert_has(out, json_of("'open_calls':[{'id':'toolu_demo','name':'write_file','input':{"));
    assert_has(out, json_of("'usage':{'committed':{'input':96,'output':58,"));
    assert_has(out, json_of("'wasted':{'input':10,'output':5,"));
}

Test(log, prints_nothing_for_an_unknown_conversation)
{
    struct run ended;

    commit("Hello", answer_file("Hi"));
    ended = SETTLE(2, "log", "--json", "--history", "h", "--conversation", "other");
    cr_assert_str_empty(ended.out);
    cr_assert_str_not_empty(ended.err);
}

Test(log, leaves_a_foreign_file_alone)
{
    const char *notes = repeated("These are not a database.\n", 100);
    const char *path = file_of(notes);

    SETTLE(2, "log", "--history", path);
    SETTLE(2, "replay", "--history", path, "--prompt", "Hello", call_trace);
    assert_str(read_file(path), notes);
}

Test(conversations, are_forked_listed_and_deleted)
{
    const char *out;

    commit("First", answer_file("One"));
    commit("Second", answer_file("Two"));
    SETTLE(0, "fork", "--history", "h", "--turns", "1", "early");
    SETTLE(0, "fork", "--history", "h", "whole");
    SETTLE(2, "fork", "--history", "h", "early");
    SETTLE(2, "fork", "--history", "h", "--turns", "3", "late");
    out = SETTLE(0, "list", "--history", "h").out;
    assert_has(out, " 1 turn   early\n");
    assert_has(out, " 2 turns  whole\n");

    SETTLE(0, "delete", "--history", "h", "main");
    SETTLE(0, "delete", "--history", "h", "--conversation", "whole");
    SETTLE(2, "delete", "--history", "h", "main");
    out = SETTLE(0, "list", "--history", "h", "--json").out;
    assert_has(out, json_of("{'name':'early','turns':1,'time_ms':"));
    cr_assert_eq(count_of(out, "\n"), 1);
    out = SETTLE(0, "log", "--history", "h", "--conversation", "early").out;
    assert_has(out, "One");
    assert_lacks(out, "Two");
}

Test(result, stores_text_errors_and_files)
{
    commit_two_calls();
    SETTLE(0, "result", "--history", "h", "toolu_a=x=1", "--tool-error", "toolu_b=Denied");
    assert_has(log_json(), json_of("'id':'toolu_a','is_error':false,'text':'x=1'"));
    assert_has(log_json(), json_of("'id':'toolu_b','is_error':true,'text':'Denied'"));
    assert_has(log_json(), json_of("'open_calls':[]"));
    SETTLE(0, "result", "--history", "h", "--tool-result-file",
           text_of("toolu_b=%s", file_of("\xef\xbb\xbfSaved")));
    assert_has(SETTLE(0, EXPORT).out, json_of("'Saved'"));
}

Test(result, a_malformed_one_stores_none_and_an_unknown_one_only_fails_itself)
{
    commit_two_calls();
    assert_has(SETTLE(2, "result", "--history", "h", "toolu_a=Seen", "no id").err, "call's id");
    assert_lacks(log_json(), "Seen");
    assert_has(SETTLE(2, "result", "--history", "h", "toolu_x=Lost", "toolu_a=Seen").err,
               "toolu_x");
    assert_has(log_json(), "Seen");
}

Test(import, reports_and_mends_a_broken_history)
{
    const char *path = file_of(json_of("\xef\xbb\xbf[{'role':'user','content':'Look.'},"
                                       "{'role':'assistant','content':[{'type':'tool_use','id':'"
                                       "toolu_a','name':'look','input':{}}]},"
                                       "{'role':'user','content':'Well?'}]"));
    const char *out = SETTLE(0, "import", "--history", "h", path).out;
    struct launch again = {WORDS("import", "--history", "h", "--conversation", "again", "-"),
                           .input = SETTLE(0, EXPORT).out};

    assert_has(out, ": missing_result: ");
    assert_has(out, "imported main, with 1 finding\n");
    assert_has(again.input, "tool_result");
    cr_assert_str_eq(expect(0, run(again)).out, "imported again, with nothing to mend\n");
    assert_has(SETTLE(0, "import", "--json", "--history", "h", "--conversation", "c", path).out,
               json_of("{'conversation':'c','findings':[{'kind':'missing_result','index':"));
    cr_assert_str_empty(SETTLE(2, "import", "--json", "--history", "h", path).out);
}

Test(import, names_what_it_cannot_read)
{
    assert_has(SETTLE(2, "import", "--history", "h", file_of("Dear diary")).err, "JSON");
    assert_has(SETTLE(2, "import", "--history", "h", file_of("\xff\xfe[")).err, "is UTF-16");
}

Test(export, renders_the_history_and_writes_nothing)
{
    const char *before, *body;

    commit("First", answer_file("One"));
    before = log_json();
    body = SETTLE(0, EXPORT, "--system", "Be brief.", "--tools", tools_file, "--max-tokens", "77",
                  "--param", "top_k=1", "--param", "top_k=2", "--param", "user=\"me\"", "Second")
               .out;
    assert_has(body, "First");
    assert_has(body, "One");
    assert_has(body, "Second");
    assert_has(body, "Be brief.");
    assert_has(body, "write_file");
    assert_has(body, json_of("'max_tokens':77"));
    assert_has(body, json_of("'top_k':2"));
    assert_has(body, json_of("'user':'me'"));
    cr_assert_eq(count_of(body, "top_k"), 1);
    cr_assert_eq(count_of(body, "\n"), 1);
    cr_assert_str_eq(log_json(), before);
}

Test(export, needs_no_history_but_something_to_send)
{
    const char *body =
        SETTLE(0, "export", "--dialect", "openai-chat", "--model", "m", "--max-tokens", "9",
               "--limit-field", "n_predict", "--reasoning-field", "", "--system-file",
               file_of("From a file."), "--image", file_of("\x89PNG\r\n\x1a\n........"), "Hello")
            .out;

    assert_has(body, json_of("'n_predict':9"));
    assert_has(body, "From a file.");
    assert_has(body, "data:image/png;base64,");
    cr_assert_str_empty(SETTLE(2, "export", "--dialect", "gemini", "--model", "m").out);
}
