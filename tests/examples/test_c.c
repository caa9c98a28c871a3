#include "examples/examples.h"

#include <signal.h>

static void
save_images(void)
{
    scratch_file("a.png", STR("\x89PNG\r\n\x1a\nfirst"));
    scratch_file("b.png", STR("\x89PNG\r\n\x1a\nsecond"));
}

static const char *
next_request(void)
{
    return RUN(0, COMMAND, "export", "--history", "h", "--model", "claude-test", "Go on.").out;
}

Test(agent, takes_back_a_cut_answer_and_runs_each_call_once)
{
    save_images();
    cr_assert_str_eq(
        RUN(0, EXAMPLE("agent"), SERVING("cut:11e:" CALLS, CALLS, ANSWER), "h", "Which?").out,
        "I will look. [taken back]\nI will look.\n[a.png: shown]\n[b.png: shown]\n" ANSWER_LINE);
}

Test(agent, returns_an_image_from_its_tool)
{
    save_images();
    RUN(0, EXAMPLE("agent"), SERVING(CALLS, ANSWER), "h", "Which?");
    assert_has(next_request(), json_of("'media_type':'image/png','data':'iVBORw0KGgpmaXJzdA=='"));
    assert_has(next_request(), json_of("'media_type':'image/png','data':'iVBORw0KGgpzZWNvbmQ='"));
}

Test(agent, tells_the_model_of_a_file_that_it_cannot_show)
{
    scratch_file("a.png", STR("PK\3\4\0\0\xff"));
    RUN(0, EXAMPLE("agent"), SERVING(CALLS, ANSWER), "h", "Which?");
    cr_assert_eq(count_of(next_request(), json_of("'is_error':true")), 2);
    assert_has(next_request(), "it is missing");
}

Test(agent, streams_and_keeps_what_ctrl_c_interrupts)
{
    struct process agent = start((struct launch){
        .words = WORDS(EXAMPLE("agent"), SERVING("stall:3e:" ANSWER), "h", "Which?")});

    await_output(&agent, "\"naïve\" is");
    kill(agent.pid, SIGINT);
    cr_assert_str_eq(expect(0, finish(&agent)).out, "\"naïve\" is\n");
    assert_has(RUN(0, COMMAND, "log", "--history", "h").out,
               "stop interrupted)\n  text      \"naïve\" is\n");
}

Test(agent, resumes_with_only_the_calls_that_are_open)
{
    save_images();
    RUN(0, COMMAND, "replay", "--history", "h", "--prompt", "Which?", CALLS);
    RUN(0, COMMAND, "result", "--history", "h", "toolu_1=Seen.");
    cr_assert_str_eq(RUN(0, EXAMPLE("agent"), SERVING(ANSWER), "h").out,
                     "[b.png: shown]\n" ANSWER_LINE);
}

Test(agent, keeps_its_results_through_a_failed_turn)
{
    struct run failed;

    save_images();
    failed = RUN(1, EXAMPLE("agent"), SERVING(CALLS, "status:401"), "h", "Which?");
    cr_assert_eq(count_of(failed.out, "shown"), 2);
    assert_has(failed.err, "discarded");
    cr_assert_str_eq(RUN(0, EXAMPLE("agent"), SERVING(ANSWER), "h").out, ANSWER_LINE);
}

Test(agent, is_never_given_a_call_to_an_unknown_tool)
{
    const char *stray = SOURCE_ROOT "/docs/examples/traces/packing-list.sse";

    assert_has(RUN(0, EXAMPLE("agent"), SERVING(stray, ANSWER), "h", "Pack.").out,
               " [taken back]\n" ANSWER_LINE);
}

Test(agent, stays_short)
{
    cr_assert_lt(count_of(read_file(SOURCE_ROOT "/docs/examples/agent.c").data, "\n"), 140);
}

Test(libuv, gives_each_conversation_one_answer_through_faults)
{
    struct run ended = RUN(0, EXAMPLE("libuv"),
                           SERVING("--pace", "5", "status:529", "reset:3e:" ANSWER,
                                   "cut:50%:" ANSWER, ANSWER, ANSWER, ANSWER, ANSWER),
                           "a", "b", "c", "d");

    cr_assert_eq(count_of(ended.out, "\n"), 4);
    for (const char *prompt = "abcd"; *prompt; prompt++)
        assert_has(ended.out, text_of("%c -> " ANSWER_LINE, *prompt));
}

Test(libuv, goes_on_when_one_conversation_fails)
{
    struct run ended = RUN(1, EXAMPLE("libuv"), SERVING("status:401", ANSWER), "a", "b");

    cr_assert_eq(count_of(ended.out, ANSWER_LINE), 1);
    cr_assert_eq(count_of(ended.err, " failed: "), 1);
}

Test(socket, recovers_from_a_status_and_a_reset)
{
    struct run ended =
        RUN(0, EXAMPLE("socket"), SERVING("status:429:0", "reset:3e:" ANSWER, ANSWER), "Which?");

    cr_assert_str_eq(ended.out, ANSWER_LINE);
    cr_assert_str_eq(ended.err, "rate_limit: backoff\nreset: backoff\n");
}

Test(socket, shows_nothing_of_a_failed_turn)
{
    struct run ended =
        RUN(1, EXAMPLE("socket"), SERVING("reset:3e:" ANSWER, "status:401"), "Which?");

    cr_assert_str_empty(ended.out);
    assert_has(ended.err, "reset: backoff\nauth: fail\n");
}
