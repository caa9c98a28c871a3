#include "examples/examples.h"

Test(agent, runs_each_call_once_through_a_cut)
{
    struct run ended =
        RUN(0, EXAMPLE("agent"), SERVING("cut:11e:" CALLS, CALLS, ANSWER), "h", "Which is longer?");

    cr_assert_str_eq(ended.out, "I will count.\ncount_bytes: 6\ncount_bytes: 3\n" ANSWER_LINE);
}

Test(agent, resumes_with_only_the_calls_that_are_open)
{
    RUN(0, COMMAND, "replay", "--history", "h", "--prompt", "Which is longer?", CALLS);
    RUN(0, COMMAND, "result", "--history", "h", "toolu_1=6");
    cr_assert_str_eq(RUN(0, EXAMPLE("agent"), SERVING(ANSWER), "h").out,
                     "count_bytes: 3\n" ANSWER_LINE);
}

Test(agent, keeps_its_results_through_a_failed_turn)
{
    struct run failed = RUN(1, EXAMPLE("agent"), SERVING(CALLS, "status:401"), "h", "Which?");

    cr_assert_eq(count_of(failed.out, "count_bytes"), 2);
    assert_has(failed.err, "discarded");
    cr_assert_str_eq(RUN(0, EXAMPLE("agent"), SERVING(ANSWER), "h").out, ANSWER_LINE);
}

Test(agent, tells_the_model_of_an_unknown_tool)
{
    RUN(0, EXAMPLE("agent"), SERVING(SOURCE_ROOT "/docs/examples/traces/packing-list.sse", ANSWER),
        "h", "Pack.");
    assert_has(RUN(0, COMMAND, "log", "--history", "h").out, "The tools are: count_bytes.");
}

Test(agent, is_under_a_hundred_lines)
{
    cr_assert_lt(count_of(read_file(SOURCE_ROOT "/docs/examples/agent.c").data, "\n"), 100);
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
