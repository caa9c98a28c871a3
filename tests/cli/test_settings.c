/* The flags that say what is asked of a model in one turn. */
#include "cli/command.h"
#include "cli/socket.h"
#include "cli/traces.h"

#define EXPORT(model, ...) SETTLE(0, "export", "--model", model, __VA_ARGS__, "Hi").out

/* As Notepad saves it. */
static const char *
schema_file(void)
{
    return file_of(json_of("\xef\xbb\xbf{\r\n  'type': 'object',\r\n  'required': ['city'],\r\n"
                           "  'properties': {'city': {'type': 'string'}}\r\n}\r\n"));
}

Test(settings, each_effort_reaches_the_request)
{
    static const char *const efforts[] = {"none", "low", "medium", "high"};

    for (size_t i = 0; i < COUNT_OF(efforts); i++)
        assert_has(EXPORT("gpt-6-luna", "--effort", efforts[i]),
                   text_of("\"effort\":\"%s\"", efforts[i]));
    assert_lacks(EXPORT("gpt-6-luna", "--"), "effort");
}

Test(settings, each_kind_of_caching_reaches_the_request)
{
    assert_has(EXPORT("claude-opus-5-6", "--"), "cache_control");
    cr_assert_str_eq(EXPORT("claude-opus-5-6", "--cache", "short"),
                     EXPORT("claude-opus-5-6", "--"));
    assert_lacks(EXPORT("claude-opus-5-6", "--cache", "short"), "1h");
    assert_has(EXPORT("claude-opus-5-6", "--cache", "long"), json_of("'ttl':'1h'"));
    assert_lacks(EXPORT("claude-opus-5-6", "--cache", "off"), "cache_control");
}

Test(settings, each_tool_choice_reaches_the_request)
{
    static const char *const cases[][2] = {
        {"none", "'tool_choice':'none'"},
        {"required", "'tool_choice':'required'"},
        {"write_file", "'tool_choice':{'type':'function','name':'write_file'}"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_has(EXPORT("gpt-6-luna", "--tools", tools_file, "--tool-choice", cases[i][0]),
                   json_of(cases[i][1]));
    assert_lacks(EXPORT("gpt-6-luna", "--tools", tools_file, "--tool-choice", "auto"),
                 json_of("'tool_choice':{"));
}

Test(settings, a_tool_choice_that_cannot_be_met_stores_and_sends_nothing)
{
    struct listener listener = listen_on_loopback();

    SETTLE(0, SEND_TO(SERVE(call_trace)), "--tools", tools_file, "Pack.");
    assert_has(SETTLE(2, SEND_TO(listener.url), "--tool-result", "toolu_demo=Saved",
                      "--tool-choice", "read_file")
                   .err,
               "read_file");
    SETTLE(2, SEND_TO(listener.url), "--tool-result", "toolu_demo=Saved", "--tools", file_of("[]"),
           "--tool-choice", "required");
    assert_lacks(log_json(), "Saved");
    cr_assert_not(is_readable(listener.fd));
}

Test(settings, one_that_a_parameter_contradicts_stores_and_sends_nothing)
{
    const char *const cases[][4] = {
        {"--effort", "low", "thinking={'type':'disabled'}", "an effort is set, but"},
        {"--tool-choice", "none", "tool_choice={'type':'any'}", "a tool choice is set, but"},
        {"--schema", schema_file(), "output_config={'format':{}}", "has a schema, but"},
    };
    struct listener listener = listen_on_loopback();

    SETTLE(0, SEND_TO(SERVE(call_trace)), "--tools", tools_file, "Pack.");
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_has(SETTLE(2, SEND_TO(listener.url), "--tool-result", "toolu_demo=Saved",
                          cases[i][0], cases[i][1], "--param", json_of(cases[i][2]))
                       .err,
                   cases[i][3]);
    assert_lacks(log_json(), "Saved");
    cr_assert_not(is_readable(listener.fd));
}

Test(settings, a_forced_call_goes_with_results)
{
    const char *url = SERVE("--repeat", call_trace);

    SETTLE(0, SEND_TO(url), "--tools", tools_file, "Pack.");
    assert_has(
        SETTLE(0, SEND_TO(url), "--tool-result", "toolu_demo=Saved", "--tool-choice", "write_file")
            .out,
        " write_file {");
    assert_has(log_json(), "Saved");
}

Test(settings, a_schema_reaches_the_request)
{
    assert_has(EXPORT("gpt-6-luna", "--schema", schema_file()), json_of("'required':['city']"));
}

Test(settings, an_answer_that_breaks_the_schema_is_corrected)
{
    const char *url = SERVE(answer_file("{}"), answer_file("{\\\"city\\\":\\\"Oslo\\\"}"));
    struct run ended = SETTLE(0, SEND_TO(url), "--schema", schema_file(), "Where?");
    const char *log = SETTLE(0, "log", "--history", "h").out;

    cr_assert_str_eq(ended.out, json_of("{'city':'Oslo'}\n"));
    assert_has(ended.err, "settle: attempt 1: invalid_input: ");
    assert_has(ended.err, "settle: correct");
    assert_has(log, "turn 1: assistant, corrected (");
    assert_has(log, "turn 1: note, asking for a correction\n");
    cr_assert_eq(count_of(log_json(), json_of("'is_corrected':true")), 2);
}

Test(settings, corrections_have_a_budget)
{
    const char *url = SERVE("--repeat", answer_file("{}"));
    const char *out = SETTLE(1, SEND_TO(url), "--json", "--schema", schema_file(),
                             "--max-corrections", "1", "Where?")
                          .out;

    cr_assert_eq(count_of(out, json_of("'number':")), 2);
    assert_has(out, json_of("'error':{'kind':'invalid_input',"));
}

Test(settings, unchecked_commits_a_breach)
{
    const char *url = SERVE(answer_file("{}"));

    cr_assert_str_eq(
        SETTLE(0, SEND_TO(url), "--schema", schema_file(), "--unchecked", "Where?").out, "{}\n");
}

Test(settings, a_budget_of_tokens_caps_the_limit)
{
    struct listener listener = listen_on_loopback();
    struct process send = start(
        (struct launch){.words = WORDS(SEND_TO(listener.url), "--max-turn-tokens", "3000", "Hi")});

    assert_has(answer_request(listener, 200, stream_of(text_block(0, "Well. "), "max_tokens")),
               json_of("'max_tokens':3000"));
    assert_has(answer_request(listener, 200, stream_of(text_block(0, "Hello."), "end_turn")),
               json_of("'max_tokens':2995"));
    expect(0, finish(&send));
}

Test(settings, a_summary_takes_effort_and_caching)
{
    struct listener listener = listen_on_loopback();
    const char *long_answer = answer_file(repeated("Hello there. ", 200));
    struct process compact;
    const char *request;

    SETTLE(0, "replay", "--history", "h", "--prompt", "Hi", long_answer, long_answer);
    compact = start((struct launch){
        .words = WORDS("compact", "--history", "h", MODEL_AT(listener.url), "--model",
                       "claude-opus-5-6", "--effort", "low", "--cache", "off")});
    request = answer_request(listener, 200, stream_of(text_block(0, "Greetings."), "end_turn"));
    expect(0, finish(&compact));
    assert_has(request, json_of("'effort':'low'"));
    assert_lacks(request, "cache_control");
}

Test(notes, go_before_the_prompt_and_are_marked_in_the_log)
{
    const char *body = EXPORT("gpt-6-luna", "--note", "First.", "--note", "Second.");

    cr_assert(strstr(body, "First.") && strstr(body, "Second.") && strstr(body, "Hi"));
    cr_assert(strstr(body, "First.") < strstr(body, "Second.") &&
              strstr(body, "Second.") < strstr(body, "\"Hi\""));
    SETTLE(0, SEND_TO(SERVE(answer_file("Seen."))), "--note", "a.c has changed.", "Look.");
    assert_has(SETTLE(0, "log", "--history", "h").out,
               "turn 1: note\n  text      a.c has changed.\nturn 1: user\n  text      Look.\n");
    assert_has(log_json(),
               json_of("'role':'user','is_note':true,'blocks':[{'kind':'text','text':'a.c"));
    cr_assert_eq(count_of(log_json(), "is_note"), 1);
}

Test(notes, need_no_prompt)
{
    struct launch launch = {WORDS(SEND_TO(SERVE(answer_file("Seen."))), "--note", "It is noon."),
                            .input = ""};

    cr_assert_str_eq(expect(0, run(launch)).out, "Seen.\n");
    assert_has(log_json(), "It is noon.");
}
