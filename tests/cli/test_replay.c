#include "cli/command.h"
#include "cli/traces.h"

/* The demo's trace, up to the middle of its call. */
static const char *
cut_file(void)
{
    const char *whole = read_file(call_trace).data;

    return file_of(keep(str_between(whole, strstr(whole, "ve\\\\n- water"))));
}

Test(replay, prints_a_committed_turn_as_one_line)
{
    const char *blocks =
        text_of("%s%s%s", thinking_block(0, "Hm.", "c2ln"), text_block(1, "One\\ntwo"),
                call_block(2, "toolu_1", "{\\r\\n`a`:\\n1}"));
    const char *out = SETTLE(0, "replay", "--json", file_of(stream_of(blocks, "tool_use"))).out;

    assert_has(out, json_of("{'outcome':'committed','dialect':'anthropic','stop':'tool_use',"
                            "'text':'One\\ntwo','thinking':'Hm.',"
                            "'tool_calls':[{'id':'toolu_1','name':'look','input':{  'a': 1}}],"
                            "'message':{"));
    assert_has(out, json_of("'usage':{'input':10,'output':5,'cache_read':null,"));
    cr_assert_eq(count_of(out, "\n"), 1);
    assert_lacks(out, "\r");
}

Test(replay, prints_a_discarded_turn_with_its_error_and_decision)
{
    const char *out = SETTLE(1, "replay", "--json", "--dialect", "anthropic",
                             error_file(529, "overloaded_error", "Busy"))
                          .out;

    assert_has(out, json_of("{'outcome':'discarded','dialect':'anthropic','stop':null,'tool_calls':"
                            "[],'usage':{'input':null,"));
    assert_has(out, json_of("'error':{'kind':'overloaded','message':'Busy','code':'overloaded_"
                            "error','status':529,'request_id':'req_7','offset':"));
    assert_has(out, json_of("'decision':{'kind':'backoff',"));
}

Test(replay, shows_a_person_the_answer)
{
    const char *out = SETTLE(0, "replay", call_trace).out;

    assert_has(out, ": committed (anthropic, ");
    assert_has(out, "  text      " CALL_TEXT "\n");
    assert_has(out, "  call      toolu_demo write_file {");
    assert_has(out, "  tokens    96 input, 58 output\n");
}

Test(replay, shows_where_it_broke_what_was_dropped_and_what_comes_next)
{
    const char *path = cut_file();
    const char *out = SETTLE(1, "replay", path).out;

    assert_has(out, "  fault     cut: ");
    assert_has(out, text_of("  where     byte %zu of the body, frame 1", read_file(path).size));
    assert_has(out, "  dropped   text \"" CALL_TEXT "\"\n"
                    "            call write_file \"{\"path\": \"packing.md\"");
    assert_has(out, "  next      backoff for ");
}

Test(replay, shortens_long_dropped_text_between_characters)
{
    const char *trace = stream_of(text_block(0, repeated("\xe2\x82\xac", 1000)), "max_tokens");
    const char *edge = repeated("\xe2\x82\xac", 33);

    assert_has(SETTLE(1, "replay", file_of(trace)).out,
               text_of("text \"%s\" ... \"%s\" (3000 bytes)\n", edge, edge));
}

Test(replay, gives_one_result_for_any_chunk_size)
{
    const char *path = answer_file(repeated("A long answer. ", 20000));
    const char *wanted = SETTLE(0, "replay", "--json", path).out;
    const char *const sizes[] = {"1", "61", "100K", "1M"};

    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        cr_assert_eq(strcmp(SETTLE(0, "replay", "--json", "--chunk", sizes[i], path).out, wanted),
                     0);
}

Test(replay, reads_standard_input)
{
    struct launch launch = {WORDS("replay", "-"), .input = read_file(call_trace).data};

    assert_has(expect(0, run(launch)).out, "standard input: committed");
}

Test(replay, content_that_is_no_answer_is_a_discarded_turn)
{
    const char *const contents[] = {"", "<html><body>Sign in</body></html>", "\x1f\x8b\x08 gzip"};

    for (size_t i = 0; i < COUNT_OF(contents); i++)
        assert_has(SETTLE(1, "replay", "--json", file_of(contents[i])).out,
                   json_of("{'outcome':'discarded','dialect':null,"));
}

Test(replay, judges_the_other_traces_when_one_cannot_be_read)
{
    struct run ended = SETTLE(2, "replay", "--json", "missing", cut_file(), ".", call_trace);

    assert_has(ended.err, "cannot read missing: No such file");
    assert_has(ended.err, "cannot read .: Is a directory");
    cr_assert_eq(count_of(ended.out, "\n"), 2);
    assert_has(ended.out, json_of("'trace':'%s'}\n", call_trace));
    SETTLE(1, "replay", cut_file(), call_trace);
}

Test(replay, commits_only_the_whole_trace)
{
    const char *log;

    SETTLE(1, "replay", "--history", "h", "--prompt", "Pack.", cut_file());
    assert_has(log_json(), json_of("'messages':[],'open_calls':[],'attempts':[{"));
    SETTLE(0, "replay", "--history", "h", "--prompt", "Pack.", call_trace);
    log = log_json();
    cr_assert_eq(count_of(log, CALL_TEXT), 1);
    cr_assert_eq(count_of(log, json_of("'role':'user'")), 1);
}

Test(replay, applies_limits)
{
    assert_has(SETTLE(1, "replay", "--max-blocks", "1", call_trace).out, "too_large");
    assert_has(SETTLE(1, "replay", "--max-response-bytes", "1K", call_trace).out, "too_large");
}

Test(replay, knows_the_token_limit_that_was_sent)
{
    const char *path = file_of(
        json_of("data: {'choices':[{'index':0,'delta':{'content':'Hi'},'finish_reason':'stop'}],"
                "'usage':{'prompt_tokens':3,'completion_tokens':7}}\n\ndata: [DONE]\n\n"));

    SETTLE(0, "replay", "--max-tokens", "8", path);
    assert_has(SETTLE(1, "replay", "--json", "--max-tokens", "7", path).out,
               json_of("'stop':'max_tokens'"));
}
