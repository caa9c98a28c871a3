/* Ctrl-C in `settle send --keep-interrupted`. */
#include "cli/command.h"
#include "cli/socket.h"
#include "cli/traces.h"

#include <signal.h>
#include <sqlite3.h>

/* It has read text and the start of a call, and the server says no more. */
static struct process
start_stalled(void)
{
    const char *blocks = text_of("%s%s", text_block(0, "So far"), call_block(1, "toolu_cut", "{}"));
    const char *url = SERVE(text_of("stall:5e:%s", file_of(stream_of(blocks, "tool_use"))));
    struct process send =
        start((struct launch){.words = WORDS(SEND_TO(url), "--keep-interrupted", "--events",
                                             "--history-timeout", "3600", "Write.")});

    await_output(&send, json_of("'kind':'call'"));
    return send;
}

Test(interrupt, commits_the_prompt_and_the_text_but_no_call)
{
    struct process send = start_stalled();
    const char *out;

    kill(send.pid, SIGINT);
    out = expect(0, finish(&send)).out;
    assert_has(out, json_of("{'type':'retract','block':2,'kind':'call',"));
    assert_has(out, json_of("'stop':'interrupted','text':'So far','thinking':'','tool_calls':[]"));
    assert_has(log_json(), json_of("'text':'Write.'"));
    assert_has(log_json(), json_of("'text':'So far'"));
    assert_lacks(log_json(), "toolu_cut");
}

static struct run
interrupt_before_any_response(const char *last_flag)
{
    struct listener listener = listen_on_loopback();
    struct process send = start((struct launch){
        .words = WORDS(SEND_TO(listener.url), "--keep-interrupted", last_flag, "Write.")});
    const char *request;

    accept_request(listener, &request);
    kill(send.pid, SIGINT);
    return expect(0, finish(&send));
}

Test(interrupt, commits_the_prompt_alone_before_any_text)
{
    struct run ended = interrupt_before_any_response("--");

    cr_assert_str_empty(ended.out);
    assert_has(ended.err, "settle: interrupted");
    assert_has(log_json(), json_of("'text':'Write.'"));
    assert_lacks(log_json(), "assistant");
    assert_has(interrupt_before_any_response("--json").out,
               json_of("'stop':'interrupted','text':'',"));
}

Test(interrupt, a_second_one_gives_up_a_commit_that_waits)
{
    struct process send = start_stalled();
    sqlite3 *other_writer;
    struct run ended;

    cr_assert_eq(sqlite3_open(scratch_path("h"), &other_writer), SQLITE_OK);
    cr_assert_eq(sqlite3_exec(other_writer, "BEGIN IMMEDIATE", NULL, NULL, NULL), SQLITE_OK);
    kill(send.pid, SIGINT);
    await_output(&send, "retract");
    kill(send.pid, SIGINT);
    ended = finish(&send);
    cr_assert_eq(sqlite3_close(other_writer), SQLITE_OK);
    /* The signal may come just before the first try at the commit, which is then never made. */
    if (strstr(ended.out, json_of("'kind':'cancelled'")))
        expect(1, ended);
    else
        assert_has(expect(2, ended).err, "here is its text:\nSo far\n");
    cr_assert_str_empty(SETTLE(0, "list", "--history", "h").out);
}

Test(interrupt, sigterm_still_cancels)
{
    struct process send = start_stalled();

    kill(send.pid, SIGTERM);
    assert_has(expect(1, finish(&send)).out, json_of("'outcome':'discarded'"));
    assert_has(log_json(), json_of("'messages':[]"));
}
