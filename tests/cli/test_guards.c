#include "cli/command.h"
#include "cli/socket.h"
#include "cli/traces.h"

#include <signal.h>

#define KEY "dummy-key-0123456789"

/* As JSON: a title, a cleared screen, a C1 CSI, DEL, a lone CR and a right-to-left override. */
#define CONTROLS "A\\u001b]0;title\\u0007\\u001b[2J\\u009b31m\\u007f\\rB\\u202eC"

static void
assert_harmless(int code, const char *const *words)
{
    static const char *const harmful[] = {"\033]", "\a",  "\033[2J", "\xc2\x9b",
                                          "\x7f",  "\rB", "\x80\xae"};
    const char *out = expect(code, run((struct launch){words, .on_terminal = true})).out;

    assert_has(out, "]0;title");
    for (size_t i = 0; i < COUNT_OF(harmful); i++)
        assert_lacks(out, harmful[i]);
}

Test(guards, no_control_in_an_answer_reaches_a_terminal)
{
    const char *blocks =
        text_of("%s%s%s", thinking_block(0, CONTROLS, "c2ln"), text_block(1, CONTROLS),
                call_block(2, "toolu_1", "{`\\u009b`:`\\u202e\\\\u001b[2J`}"));
    const char *whole = file_of(stream_of(blocks, "tool_use"));
    const char *url = SERVE("--repeat", text_of("cut:9e:%s", whole), whole);

    assert_harmless(0, WORDS(SEND_TO(url), "Hi"));
    assert_harmless(0, WORDS(SEND_TO(url), "--json", "Hi"));
    assert_harmless(0, WORDS("replay", whole));
    assert_harmless(0, WORDS("replay", "--json", whole));
    assert_harmless(1, WORDS("replay", file_of(stream_of(blocks, "max_tokens"))));
    assert_harmless(0, WORDS("log", "--history", "h"));
    assert_harmless(0, WORDS("log", "--history", "h", "--json"));
    assert_harmless(0, WORDS("export", "--history", "h", MODEL_AT(url)));
    assert_harmless(
        0, WORDS("compact", "--history", "h", MODEL_AT(SERVE("--repeat", answer_file(CONTROLS)))));
}

Test(guards, no_control_in_an_error_reaches_a_terminal)
{
    const char *error = error_file(500, CONTROLS, CONTROLS);
    const char *url = SERVE("--repeat", error);

    assert_harmless(1, WORDS(SEND_TO(url), "Hi"));
    assert_harmless(1, WORDS(SEND_TO(url), "--json", "Hi"));
    assert_harmless(1, WORDS("replay", error));
    assert_harmless(0, WORDS("log", "--history", "h"));
    assert_harmless(2, WORDS("replay", "\033]0;title\a"));
}

Test(guards, json_on_a_terminal_keeps_its_value)
{
    struct launch launch = {WORDS("replay", "--json", answer_file("a\\u009b\\u2066\\u00a0\\u2014")),
                            .on_terminal = true};

    assert_has(expect(0, run(launch)).out, json_of("'text':'a\\u009b\\u2066\xc2\xa0\xe2\x80\x94'"));
}

Test(guards, a_control_is_found_at_any_offset)
{
    const char *text = "", *shown = "";

    for (size_t gap = 0; gap < 40; gap++) {
        const char *plain = repeated("x", gap);

        text = text_of("%s%s\\u001b%s\\u0085%s\\u202e", text, plain, plain, plain);
        shown = text_of("%s%s\\x1b%s\\u0085%s\\u202e", shown, plain, plain, plain);
    }
    assert_has(SETTLE(0, "replay", answer_file(text)).out, text_of(" %s\n", shown));
}

Test(guards, a_key_that_the_server_echoes_is_kept_nowhere)
{
    const char *url = SERVE("--repeat", error_file(500, "api_error", "Choked on " KEY),
                            error_file(401, "authentication_error", "Bad key " KEY "."));
    const char *const *commands[] = {WORDS(SEND_TO(url), "--record", "saved", "Hi"),
                                     WORDS(SEND_TO(url), "--json", "Hi")};
    const char *const files[] = {"saved/000001.http", "saved/000002.http", "h"};

    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        struct run failed =
            expect(1, run((struct launch){commands[i], .variable = "SETTLE_API_KEY=" KEY}));
        const char *output = text_of("%s%s", failed.out, failed.err);

        assert_has(output, "Bad key ");
        assert_lacks(output, KEY);
    }
    assert_has(log_json(), "Bad key ");
    assert_lacks(log_json(), KEY);
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        cr_assert_not(str_has(read_file(scratch_path(files[i])), KEY), "it is in %s", files[i]);
        cr_assert_not(str_has(read_file(scratch_path(files[i])), "crumb"), "a cookie is in %s",
                      files[i]);
    }
}

Test(guards, a_line_break_in_a_header_or_a_key_is_rejected)
{
    struct listener listener = listen_on_loopback();
    const char *crlf = "X-Key: " KEY "\r\nX-More: 1", *lf = "X-Key: " KEY "\nX-More: 1";
    const struct launch launches[] = {
        {.words = WORDS(SEND_TO(listener.url), "--header", crlf, "Hi")},
        {.words = WORDS(SEND_TO(listener.url), "--header", lf, "Hi")},
        {WORDS(SEND_TO(listener.url), "Hi"), .variable = "SETTLE_API_KEY=" KEY "\r\nX-More: 1"},
    };

    for (size_t i = 0; i < COUNT_OF(launches); i++)
        assert_lacks(expect(2, run(launches[i])).err, KEY);
    cr_assert_not(is_readable(listener.fd));
}

Test(guards, a_password_in_a_history_url_is_never_printed)
{
    const char *url = "postgresql://me:hunter2@[malformed/db"; /* libpq's error quotes it */

    assert_lacks(SETTLE(2, "log", "--history", url).err, "hunter2");
    assert_lacks(SETTLE(2, "log", text_of("--histroy=%s", url)).err, "hunter2");
    assert_lacks(SETTLE(2, "log", url).err, "hunter2");
    assert_lacks(SETTLE(2, text_of("--history=%s", url), "log").err, "hunter2");
}

Test(guards, a_signal_in_mid_answer_leaves_a_clean_history)
{
    const int signals[] = {SIGINT, SIGTERM};
    const char *stalled = text_of("stall:15e:%s", call_trace);
    const char *url = SERVE(stalled, stalled, answer_file("Hello."));

    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        struct process send =
            start((struct launch){WORDS(SEND_TO(url), "Pack."), .on_terminal = true});

        await_output(&send, "call write_file");
        kill(send.pid, signals[i]);
        assert_has(expect(1, finish(&send)).out, "took back text");
        assert_has(log_json(), json_of("'messages':[],'open_calls':[]"));
    }
    SETTLE(0, SEND_TO(url), "Hi");
    assert_lacks(SETTLE(0, "export", "--history", "h", MODEL_AT(url)).out, "Pack.");
}
