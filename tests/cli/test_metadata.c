/* The host's own JSON, on conversations, prompts, answers and results. */
#include "cli/command.h"
#include "cli/traces.h"

#define METADATA "metadata", "--history", "h"
#define REPLAY "replay", "--history", "h", "--prompt", "Hello"
#define ALL_THREE \
    "--conversation-metadata", "[1]", "--prompt-metadata", "[2]", "--answer-metadata", "[3]"

Test(metadata, of_a_conversation_is_set_read_listed_and_cleared)
{
    SETTLE(0, REPLAY, answer_file("Hi"));
    cr_assert_str_empty(SETTLE(0, METADATA).out);
    SETTLE(0, METADATA, "--set", json_of("{'title':\n 'Blå sky'}"));
    cr_assert_str_eq(SETTLE(0, METADATA).out, json_of("{'title':'Blå sky'}\n"));
    assert_has(log_json(), json_of("'conversation':'main','metadata':{'title':'Blå sky'},"));
    assert_has(SETTLE(0, "list", "--history", "h", "--json").out,
               json_of(",'metadata':{'title':'Blå sky'}}\n"));

    assert_has(SETTLE(2, METADATA, "--set", "{title}").err, "JSON");
    assert_has(SETTLE(0, METADATA).out, "Blå sky");
    SETTLE(0, METADATA, "--clear");
    assert_lacks(log_json(), "metadata");
    assert_has(SETTLE(2, METADATA, "--conversation", "other", "--set", "1").err, "other");
}

static void
assert_all_three_are_stored(void)
{
    const char *out = SETTLE(0, "log", "--history", "h").out;

    assert_has(out, "== conversation main\n  metadata  [1]\n");
    assert_has(out, "  text      Hello\n  metadata  [2]\n");
    assert_has(out, "  text      Hi\n  metadata  [3]\n");
    assert_has(log_json(), json_of("'metadata':[2]},{'turn':1,'role':'assistant'"));
}

Test(metadata, commits_with_a_live_turn_or_not_at_all)
{
    const char *url = SERVE("status:401", answer_file("Hi"));

    SETTLE(1, SEND_TO(url), ALL_THREE, "Hello");
    assert_lacks(log_json(), "metadata");
    assert_has(SETTLE(0, SEND_TO(url), "--json", ALL_THREE, "Hello").out,
               json_of("'metadata':[3]"));
    assert_all_three_are_stored();
    assert_lacks(SETTLE(0, "export", "--history", "h", MODEL_AT(url)).out, "[2]");
}

Test(metadata, commits_with_a_replayed_turn)
{
    SETTLE(0, REPLAY, ALL_THREE, answer_file("Hi"));
    assert_all_three_are_stored();
}

Test(metadata, that_is_not_json_stops_a_turn_before_any_result_or_request)
{
    const char *url = SERVE(answer_file("Hi"));

    SETTLE(0, REPLAY, call_trace);
    assert_has(
        SETTLE(2, SEND_TO(url), "--tool-result", "toolu_demo=Saved", "--answer-metadata", "{oops")
            .err,
        "answer");
    assert_lacks(log_json(), "Saved");
    cr_assert_str_eq(SETTLE(0, SEND_TO(url), "Hello").out, "Hi\n");
}

Test(metadata, of_a_prompt_needs_a_prompt)
{
    SETTLE(0, REPLAY, call_trace);
    assert_has(SETTLE(2, SEND_TO(SERVE(answer_file("Hi"))), "--tool-result", "toolu_demo=Saved",
                      "--prompt-metadata", "1")
                   .err,
               "prompt");
}

Test(metadata, goes_with_the_last_result_for_its_call)
{
    const char *out;

    SETTLE(0, REPLAY, call_trace);
    out = SETTLE(2, "result", "--history", "h", "toolu_demo=Lost", "--tool-result-metadata",
                 "toolu_demo=[")
              .err;
    assert_has(out, "toolu_demo: the metadata cannot be read");
    SETTLE(0, "result", "--history", "h", "--tool-result-metadata", "toolu_demo=[4]",
           "--tool-error", "toolu_demo=Busy", "--tool-result", "toolu_demo=Saved");
    out = SETTLE(0, "log", "--history", "h").out;
    assert_has(out, "toolu_demo: Saved\n  metadata  [4]\n");
    cr_assert_eq(count_of(out, "metadata"), 1);
}

Test(metadata, reaches_a_terminal_without_its_controls)
{
    const char *json = "\"\xc2\x9b"
                       "2J\"";
    const char *const *commands[] = {
        WORDS(METADATA),
        WORDS("log", "--history", "h"),
        WORDS("log", "--history", "h", "--json"),
        WORDS("list", "--history", "h", "--json"),
    };

    SETTLE(0, REPLAY, "--conversation-metadata", json, "--prompt-metadata", json,
           answer_file("Hi"));
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        const char *out = expect(0, run((struct launch){commands[i], .on_terminal = true})).out;

        assert_has(out, "\\u009b2J");
        assert_lacks(out, "\xc2\x9b");
    }
}
