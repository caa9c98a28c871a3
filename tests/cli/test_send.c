#include "cli/command.h"
#include "cli/socket.h"
#include "cli/traces.h"

#include <sqlite3.h>
#include <sys/stat.h>

static const char *
hello(void)
{
    return stream_of(text_block(0, "Hello."), "end_turn");
}

Test(send, a_pipe_gets_only_the_committed_answer)
{
    struct run ended = SETTLE(0, SEND_TO(SERVE("status:529", cut_in_call, call_trace)), "Pack.");

    cr_assert(str_starts(str_of(ended.out), CALL_TEXT "\ncall toolu_demo write_file {\"path\":"));
    cr_assert_eq(count_of(ended.out, "\n"), 2);
    assert_has(ended.err,
               "settle: attempt 1: overloaded: Overloaded (HTTP 529)\nsettle: backoff for ");
    assert_has(ended.err, "settle: attempt 2: ");
    assert_lacks(ended.err, "\033");
    cr_assert_eq(count_of(log_json(), CALL_TEXT), 1);
}

Test(send, a_pipe_gets_the_text_as_it_is)
{
    cr_assert_str_eq(SETTLE(0, SEND_TO(SERVE(answer_file("a\\r\\n\\fb\\n"))), "Hi").out,
                     "a\r\n\fb\n");
}

Test(send, json_has_the_answer_and_the_attempts)
{
    const char *url = SERVE(text_of("reset:50%%:%s", call_trace),
                            text_of("stall:3e:%s", call_trace), file_of(hello()));
    const char *out = SETTLE(0, SEND_TO(url), "--json", "--stall-timeout", "1", "Hi").out;

    assert_has(
        out, json_of("{'outcome':'committed','dialect':'anthropic','stop':'end','text':'Hello.',"));
    assert_has(out, json_of("'attempts':[{'number':1,"));
    assert_has(out, json_of("'error':{'kind':'reset',"));
    assert_has(out, json_of("'error':{'kind':'stall',"));
    cr_assert_eq(count_of(out, json_of("'is_kept':true")), 1);
    cr_assert_eq(count_of(out, "\n"), 1);
}

Test(send, a_failure_says_what_was_tried)
{
    const char *url =
        SERVE("--repeat", "status:503", error_file(401, "authentication_error", "Who are you?"));
    struct run ended = SETTLE(1, SEND_TO(url), "Hi");

    cr_assert_str_empty(ended.out);
    assert_has(ended.err,
               "settle: auth: Who are you? (authentication_error, HTTP 401, request req_7)\n");
    assert_has(ended.err, "attempt 1: discarded (m)");
    assert_has(ended.err, "  decision  fail");

    ended = SETTLE(1, SEND_TO(url), "--json", "Hi");
    assert_has(
        ended.out,
        json_of("{'outcome':'discarded','dialect':'anthropic','stop':null,'tool_calls':[],"));
    assert_has(ended.out, json_of("'decision':{'kind':'fail',"));
    assert_has(log_json(), json_of("'messages':[]"));
}

Test(send, keeps_to_its_budgets_and_limits)
{
    const char *url = SERVE("--repeat", cut_in_call);
    const char *out = SETTLE(1, SEND_TO(url), "--json", "--max-backoffs", "1", "Hi").out;

    cr_assert_eq(count_of(out, json_of("'number':")), 2);
    assert_has(out, json_of("'tool_calls':[],'usage':{'input':192,"));
    assert_has(SETTLE(1, SEND_TO(url), "--max-blocks", "1", "Hi").err, "settle: too_large: ");
}

Test(send, does_not_retry_past_the_end_of_a_script)
{
    const char *err = SETTLE(1, SEND_TO(SERVE("status:500")), "Hi").err;

    assert_has(err, "no response left");
    assert_lacks(err, "attempt 3");
}

Test(send, reads_the_prompt_from_standard_input)
{
    const char *url = SERVE("--repeat", file_of(hello()));

    expect(0, run((struct launch){WORDS(SEND_TO(url)), .input = "\xef\xbb\xbfPiped"}));
    expect(0, run((struct launch){WORDS(SEND_TO(url), "-"), .input = "Dashed"}));
    expect(2, run((struct launch){WORDS(SEND_TO(url)), .input = "\n"}));
    assert_has(log_json(), json_of("'text':'Piped'"));
    assert_has(log_json(), json_of("'text':'Dashed'"));
}

Test(send, a_result_outlives_a_failed_turn_which_then_resumes)
{
    const char *url = SERVE(call_trace, "status:401", file_of(hello()));
    struct launch resume = {WORDS(SEND_TO(url)), .input = ""};

    SETTLE(0, SEND_TO(url), "--tools", tools_file, "Pack.");
    assert_has(expect(2, run(resume)).err, "settle: usage: ");
    SETTLE(1, SEND_TO(url), "--tool-result", "toolu_demo=Saved");
    cr_assert_str_eq(expect(0, run(resume)).out, "Hello.\n");
    cr_assert_eq(count_of(log_json(), "Saved"), 1);
}

Test(send, a_mistake_stores_and_sends_nothing)
{
    const char *const cases[][3] = {
        {"--tools", file_of("[{\"name\":"), "file-1: "},
        {"--tools", "missing", "cannot read missing"},
        {"--system-file", "missing", "cannot read missing"},
        {"--image", file_of("Not a picture"), "is not a PNG"},
        {"--param", "effort=high", "\"effort\" is not NAME=JSON"},
        {"--param", "effort", "\"effort\" is not NAME=JSON"},
        {"--param", "top_k=1,\"top_p\":0.5", "\"top_k\" is not NAME=JSON, with one value"},
        {"--param", "top_k=1,2", "\"top_k\" is not NAME=JSON"},
        {"--param", "top_k=", "\"top_k\" is not NAME=JSON"},
        {"--param", "messages=[]", "messages is settle's to set"},
        {"--effort", "lo", "--effort takes none|low|medium|high, not \"lo\""},
        {"--cache", "", "--cache takes off|short|long"},
        {"--tool-choice", "", "needs a tool's name"},
        {"--schema", "missing", "cannot read missing"},
        {"--schema", scratch_file("blank", STR("\r\n")), "blank: the schema is empty"},
        {"--schema", scratch_file("list", STR("[]")), "list: the schema cannot be read"},
        {"--note", " ", "a note is blank"},
        {"--header", "no colon", "header"},
        {"--max-requests", "0", "--max-requests: "},
        {"--continue-wording", " ", "--continue-wording: "},
        {"--fallback-max-tokens", "9", "must follow a --fallback-model"},
        {"--tool-error", "no id", "call's id"},
        {"--ca-file", "missing", "cannot read missing"},
        {"--record", "missing/folder", "cannot record in missing/folder"},
        {"--", " ", "the prompt is blank"},
    };
    struct listener listener = listen_on_loopback();

    SETTLE(0, "replay", "--history", "h", "--prompt", "Pack.", call_trace);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_has(SETTLE(2, SEND_TO(listener.url), "--tool-result", "toolu_demo=Saved",
                          cases[i][0], cases[i][1])
                       .err,
                   cases[i][2]);
    assert_lacks(log_json(), "Saved");
    cr_assert_not(is_readable(listener.fd));
}

Test(send, judges_a_parameter_by_its_own_models_dialect)
{
    assert_has(SETTLE(0, "export", "--model", "gemini-x", "--param", "messages=[1]", "Hi").out,
               json_of("'messages':[1]"));
    assert_has(SETTLE(2, "export", "--model", "gemini-x", "--param", "contents=[]", "Hi").err,
               "contents is settle's to set");
}

Test(send, words_its_own_request_as_told)
{
    struct listener listener = listen_on_loopback();
    struct process send = start((struct launch){
        .words = WORDS(SEND_TO(listener.url), "--continue-wording", "More!", "Hi")});

    answer_request(listener, 200, stream_of(text_block(0, "Well. "), "max_tokens"));
    assert_has(answer_request(listener, 200, hello()), "More!");
    cr_assert_str_eq(expect(0, finish(&send)).out, "Well. Hello.\n");
}

Test(send, only_a_fallback_on_the_same_server_shares_headers_parameters_and_the_key)
{
    struct listener first = listen_on_loopback(), other = listen_on_loopback();
    struct process send = start(
        (struct launch){WORDS(SEND_TO(first.url), "--max-backoffs", "0", "--header", "X-Team: red",
                              "--param", "top_k=3", "--fallback-model", "near", "--fallback-model",
                              "far", "--fallback-url", other.url, "--fallback-dialect", "anthropic",
                              "--fallback-header", "X-Own: blue", "Hi"),
                        .variable = "SETTLE_API_KEY=dummy-key-123456"});
    const char *const shared[] = {"X-Team: red", "top_k", "dummy-key-123456"};
    const char *near, *far;

    answer_request(first, 500, "");
    near = answer_request(first, 500, "");
    far = answer_request(other, 200, hello());
    assert_has(expect(0, finish(&send)).err, "settle: asking far\n");
    assert_has(near, json_of("'model':'near'"));
    assert_lacks(near, "X-Own");
    assert_has(far, json_of("'model':'far'"));
    assert_has(far, "X-Own: blue");
    for (size_t i = 0; i < COUNT_OF(shared); i++) {
        assert_has(near, shared[i]);
        assert_lacks(far, shared[i]);
    }
}

/* It has no prompt, so it could send nothing even if it were let through. */
Test(send, shares_no_header_between_models_whose_names_pick_their_providers)
{
    struct launch launch = {WORDS("send", "--model", "claude-x", "--header", "X-Team: red",
                                  "--fallback-model", "gpt-x"),
                            .input = ""};

    assert_has(expect(2, run(launch)).err, "give --dialect or --url");
}

Test(send, the_loser_of_a_race_keeps_its_text)
{
    struct listener listener = listen_on_loopback();
    struct process send = start((struct launch){.words = WORDS(SEND_TO(listener.url), "Slow")});
    const char *request;
    int fd = accept_request(listener, &request);
    struct run lost;

    SETTLE(0, "replay", "--history", "h", "--prompt", "Quick", answer_file("First."));
    reply(fd, 200, read_file(call_trace).data);
    lost = expect(1, finish(&send));
    cr_assert_str_empty(lost.out);
    assert_has(lost.err, "settle: conflict: ");
    assert_has(lost.err, "\n" CALL_TEXT "\n");
    assert_lacks(lost.err, "toolu_demo");
    assert_lacks(log_json(), CALL_TEXT);
}

Test(send, an_answer_that_cannot_be_stored_is_not_lost)
{
    struct listener listener = listen_on_loopback();
    struct process send = start(
        (struct launch){.words = WORDS(SEND_TO(listener.url), "--history-timeout", "0.05", "Hi")});
    const char *request;
    int fd = accept_request(listener, &request);
    sqlite3 *other_writer;
    struct run ended;

    cr_assert_eq(sqlite3_open(scratch_path("h"), &other_writer), SQLITE_OK);
    cr_assert_eq(sqlite3_exec(other_writer, "BEGIN IMMEDIATE", NULL, NULL, NULL), SQLITE_OK);
    reply(fd, 200, hello());
    ended = expect(2, finish(&send));
    cr_assert_eq(sqlite3_close(other_writer), SQLITE_OK);
    cr_assert_str_empty(ended.out);
    assert_has(ended.err, "settle: store: ");
    assert_has(ended.err, "\nHello.\n");
}

Test(send, records_private_captures_after_the_earlier_ones)
{
    const char *url = SERVE("status:529", call_trace, file_of(hello()));
    struct stat status;

    SETTLE(0, SEND_TO(url), "--record", "saved", "Pack.");
    scratch_file("saved/000007.http", STR("Mine"));
    SETTLE(0, SEND_TO(url), "--record", "saved", "Never mind.");
    assert_has(SETTLE(1, "replay", "saved/000001.http").out, "overloaded");
    assert_has(SETTLE(0, "replay", "saved/000002.http").out, CALL_TEXT);
    assert_str(read_file(scratch_path("saved/000007.http")), "Mine");
    assert_has(SETTLE(0, "replay", "saved/000008.http").out, "Hello.");
    cr_assert(stat(scratch_path("saved"), &status) == 0 && (status.st_mode & 077) == 0);
    cr_assert(stat(scratch_path("saved/000001.http"), &status) == 0 && (status.st_mode & 077) == 0);
}

Test(compact, puts_a_summary_in_place_of_older_turns)
{
    const char *url = SERVE("--repeat", answer_file("They said hello."));
    const char *long_answer = answer_file(repeated("Hello there. ", 200));
    const char *body;

    SETTLE(0, "replay", "--history", "h", "--prompt", "Hi", long_answer, long_answer);
    cr_assert_str_eq(SETTLE(0, "compact", "--history", "h", MODEL_AT(url)).out,
                     "They said hello.\n");
    body = SETTLE(0, "export", "--history", "h", MODEL_AT(url), "And now?").out;
    assert_has(body, "They said hello.");
    cr_assert_lt(count_of(body, "Hello there."), 400);
    cr_assert_eq(count_of(log_json(), "Hello there."), 400);

    SETTLE(0, "replay", "--history", "h", "--prompt", "Hi", long_answer, long_answer);
    assert_has(SETTLE(0, "compact", "--json", "--history", "h", MODEL_AT(url)).out,
               json_of("'text':'They said hello.'"));
}
