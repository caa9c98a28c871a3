/* What `settle send --events` prints. */
#include "cli/command.h"
#include "cli/traces.h"

#include <signal.h>

Test(events, tell_a_turn_from_its_request_to_its_outcome)
{
    const char *blocks = text_of("%s%s", thinking_block(0, "Hm.", "c2ln"), text_block(1, "Hello."));
    struct run ended =
        SETTLE(0, SEND_TO(SERVE(file_of(stream_of(blocks, "end_turn")))), "--events", "Hi");

    cr_assert(str_starts(str_of(ended.out), json_of("{'type':'request','attempt':1,'dialect':'"
                                                    "anthropic','model':'m','is_summary':false}\n"
                                                    "{'type':'start','block':1,'kind':'thinking'}\n"
                                                    "{'type':'thinking','block':1,'text':'Hm.'}\n"
                                                    "{'type':'end','block':1,'kind':'thinking'}\n"
                                                    "{'type':'start','block':2,'kind':'text'}\n"
                                                    "{'type':'text','block':2,'text':'Hello.'}\n"
                                                    "{'type':'end','block':2,'kind':'text'}\n"
                                                    "{'type':'commit'}\n"
                                                    "{'type':'outcome','outcome':'committed',")),
              "%s", ended.out);
    cr_assert_eq(count_of(ended.out, "\n"), 9);
    cr_assert_str_empty(ended.err);
}

Test(events, retract_a_cut_call_and_give_its_id_only_in_the_outcome)
{
    const char *out = SETTLE(0, SEND_TO(SERVE(cut_in_call, call_trace)), "--events", "Pack.").out;
    const char *retry = strstr(out, json_of("{'type':'request','attempt':2,"));
    const char *outcome = strstr(out, json_of("{'type':'outcome',"));

    cr_assert(retry && outcome);
    assert_has(out, json_of("'kind':'call','name':'write_file'}\n{'type':'input','block':"));
    assert_has(out, json_of("'kind':'text','text':'" CALL_TEXT "'}\n"));
    cr_assert_geq(count_of(out, json_of("'type':'retract'")), 2);
    assert_lacks(retry, "retract");
    assert_has(out, json_of("{'type':'decision','attempt':1,'usage':{"));
    assert_has(out, json_of("'decision':{'kind':'backoff',"));
    cr_assert_gt(strstr(out, "toolu_demo"), outcome);
}

Test(events, arrive_while_the_response_is_open)
{
    const char *url = SERVE(text_of("stall:3e:%s", answer_file("So far")));
    struct process send = start((struct launch){.words = WORDS(SEND_TO(url), "--events", "Hi")});
    const char *out;

    await_output(&send, "So far");
    kill(send.pid, SIGTERM);
    out = expect(1, finish(&send)).out;
    assert_has(out, json_of("{'type':'retract','block':1,'kind':'text','text':'So far'}\n"));
    assert_has(out, json_of("{'type':'fail','error':{'kind':'cancelled',"));
    assert_has(out, json_of("}}\n{'type':'outcome','outcome':'discarded',"));
}

Test(events, name_each_loss)
{
    const char *url = SERVE("--repeat", answer_file("They said hello."));
    const char *long_answer = answer_file(repeated("Hello there. ", 200));
    const char *out;

    SETTLE(0, "replay", "--history", "h", "--prompt", "Hi", long_answer, long_answer);
    out = SETTLE(0, "compact", "--events", "--history", "h", MODEL_AT(url)).out;
    assert_has(out, json_of("'is_summary':true}\n"));
    assert_has(out, json_of("{'type':'loss','kind':'summarised','message':"));
}

Test(events, keep_controls_from_a_terminal)
{
    const char *url = SERVE(answer_file("a\\u001b[2J\\u009bb"));
    struct launch launch = {WORDS(SEND_TO(url), "--events", "Hi"), .on_terminal = true};
    const char *out = expect(0, run(launch)).out;

    assert_has(out, json_of("{'type':'text','block':1,'text':'a\\u001b[2J\\u009bb'}\r\n"));
    assert_lacks(out, "\033");
    assert_lacks(out, "\xc2\x9b");
}
