#include "examples/examples.h"

#define ASK "LD_LIBRARY_PATH=" BUILD_ROOT "/lib", PYTHON, SOURCE_ROOT "/docs/examples/ask.py"

Test(python, streams_takes_back_and_commits)
{
    struct run ended = RUN(0, ASK, SERVING("cut:3e:" ANSWER, ANSWER), "h", "Which is longer?");

    cr_assert_str_eq(ended.out, ANSWER_LINE);
    cr_assert_str_eq(ended.err, "\"naïve\" is [taken back]\n" ANSWER_LINE);
    assert_has(RUN(0, COMMAND, "log", "--history", "h").out, ANSWER_LINE);
}

Test(python, fails_with_the_words_of_the_server)
{
    const char *error = json_of("HTTP/1.1 401 No\r\n\r\n{'error':{'message':'Who are you?'}}");
    struct run ended = RUN(1, ASK, SERVING(scratch_file("error", str_of(error))), "h", "Which?");

    cr_assert_str_empty(ended.out);
    assert_has(ended.err, "Who are you?");
}
