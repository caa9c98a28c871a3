/* The commands that work on a history without a server. */
#include "cli/command.h"
#include "cli/traces.h"

#include <stdlib.h>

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
                            "'kind':'text','text':'Pack.'}],'id':'"));
    assert_has(out, json_of("'open_calls':[{'id':'toolu_demo','name':'write_file','input':{"));
    assert_has(out, json_of("'usage':{'committed':{'input':96,'output':58,"));
    assert_has(out, json_of("'wasted':{'input':10,'output':5,"));
}

static void
commit_turns(int count)
{
    for (int turn = 1; turn <= count; turn++)
        commit(text_of("Prompt %d", turn), answer_file(text_of("Answer %d", turn)));
}

Test(log, shows_a_range_of_turns_without_the_journal)
{
    const struct {
        const char *flag, *value, *turns;
    } cases[] = {
        {"--turns", "2..3", "23"}, {"--turns", "2..2", "2"}, {"--turns", "3..", "34"},
        {"--turns", "..2", "12"},  {"--turns", "4..9", "4"}, {"--turns", "5..", ""},
        {"--last", "1", "4"},      {"--last", "9", "1234"},
    };

    commit_turns(4);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *json =
            SETTLE(0, "log", "--json", "--history", "h", cases[i].flag, cases[i].value).out;
        const char *text = SETTLE(0, "log", "--history", "h", cases[i].flag, cases[i].value).out;

        cr_assert_eq(count_of(json, "\"role\""), 2 * strlen(cases[i].turns), "%s", json);
        cr_assert_eq(count_of(text, "\nturn "), 2 * strlen(cases[i].turns), "%s", text);
        for (const char *turn = cases[i].turns; *turn; turn++) {
            assert_has(json, text_of("Prompt %c", *turn));
            assert_has(text, text_of("Answer %c", *turn));
        }
        assert_lacks(json, "attempts");
        assert_lacks(text, "attempts");
    }
}

/* The id and the time of the answer in a turn's JSON. */
static const char *
stored_members_of(const char *outcome)
{
    const char *start = strstr(outcome, "},\"id\":\"");

    cr_assert_not_null(start, "%s", outcome);
    assert_lacks(start, "\"time_ms\":null");
    return text_of("%.*s", (int)(strchr(strstr(start, "time_ms"), ',') - start - 1), start + 1);
}

Test(log, has_the_id_and_the_time_that_the_turn_reported)
{
    const char *trace = answer_file("Hi");
    const char *sent = SETTLE(0, SEND_TO(SERVE(trace)), "--json", "Hello").out;
    const char *replayed =
        SETTLE(0, "replay", "--json", "--history", "h", "--prompt", "Again", trace).out;

    cr_assert_eq(count_of(log_json(), stored_members_of(sent)), 1);
    cr_assert_eq(count_of(log_json(), stored_members_of(replayed)), 1);
    assert_has(SETTLE(0, "replay", "--json", trace).out, json_of("'id':null,'time_ms':null"));
}

Test(log, has_the_timing_of_live_attempts_alone)
{
    const char *trace = answer_file("Hi");
    const char *out = SETTLE(0, SEND_TO(SERVE("status:529", trace)), "--json", "Hello").out;

    assert_lacks(out, json_of("'duration_ms':null"));
    cr_assert_eq(count_of(out, "first_content_ms"), 2);
    cr_assert_eq(count_of(out, json_of("'first_content_ms':null")), 1);
    commit("Again", trace);
    cr_assert_eq(count_of(log_json(), json_of("'duration_ms':null")), 1);
    out = SETTLE(0, "log", "--history", "h").out;
    cr_assert_eq(count_of(out, "\n  took "), 2);
    cr_assert_eq(count_of(out, " s, with content after "), 1);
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

Test(rewind, says_what_it_dropped_and_keeps_the_journal_and_the_forks)
{
    commit_turns(3);
    SETTLE(0, "fork", "--history", "h", "whole");
    cr_assert_str_eq(SETTLE(0, "rewind", "--history", "h", "--turns", "1").out,
                     "dropped turn 2: user \"Prompt 2\"\ndropped turn 2: assistant \"Answer 2\"\n"
                     "dropped turn 3: user \"Prompt 3\"\ndropped turn 3: assistant \"Answer 3\"\n"
                     "main has 1 turn\n");
    assert_has(log_json(), "Answer 1");
    assert_lacks(log_json(), "Prompt 2");
    cr_assert_eq(count_of(log_json(), "is_kept"), 3);
    assert_has(SETTLE(0, "log", "--history", "h", "--conversation", "whole").out, "Answer 3");
    cr_assert_str_eq(SETTLE(0, "rewind", "--history", "h", "--turns", "1").out,
                     "main has 1 turn\n");
}

Test(rewind, changes_and_prints_nothing_when_it_fails)
{
    const char *before;

    commit_turns(2);
    before = log_json();
    cr_assert_str_empty(SETTLE(2, "rewind", "--history", "h").out);
    cr_assert_str_empty(SETTLE(2, "rewind", "--history", "h", "--turns", "3").out);
    cr_assert_str_empty(
        SETTLE(2, "rewind", "--history", "h", "--conversation", "other", "--turns", "0").out);
    cr_assert_str_eq(log_json(), before);
}

Test(rewind, gets_past_a_damaged_turn)
{
    settle_str file;
    char *damaged;

    commit_turns(2);
    file = read_file(scratch_path("h"));
    damaged = memcpy(malloc(file.size), file.data, file.size);
    for (char *at; (at = memmem(damaged, file.size, "Answer 2", 8)) != NULL;)
        *at = 'a';
    scratch_file("h", (settle_str){damaged, file.size});
    free(damaged);
    assert_has(SETTLE(2, "log", "--history", "h").err, "damaged");
    assert_has(SETTLE(0, "rewind", "--history", "h", "--turns", "1").out, "could not be read");
    assert_has(log_json(), "Answer 1");
}

Test(rename, moves_a_conversation_to_a_name_that_is_free)
{
    commit_turns(1);
    SETTLE(0, "fork", "--history", "h", "taken");
    assert_has(SETTLE(2, "rename", "--history", "h", "taken").err, "taken");
    SETTLE(0, "rename", "--history", "h", "kjøkken");
    assert_has(SETTLE(0, "log", "--history", "h", "--conversation", "kjøkken").out, "Answer 1");
    assert_has(SETTLE(2, "rename", "--history", "h", "again").err, "main");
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
