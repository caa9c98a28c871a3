#include "cli/command.h"
#include "cli/traces.h"

#include <unistd.h>

Test(usage, prints_the_version)
{
    cr_assert_str_eq(SETTLE(0, "--version").out, text_of("settle %s\n", settle_version()));
}

Test(usage, help_needs_no_other_argument)
{
    assert_has(SETTLE(0, "--help").out, "\n  replay ");
    assert_has(SETTLE(0, "replay", "--help").out, "\n  --chunk SIZE ");
    assert_has(SETTLE(0, "serve", "-h").out, "cut:POINT:TRACE");
    assert_has(SETTLE(2, NULL).err, "usage: settle COMMAND");
}

Test(usage, names_what_is_wrong)
{
    const struct {
        const char *const *words;
        const char *complaint;
    } cases[] = {
        {WORDS("sned"), "sned is not a command"},
        {WORDS("replay"), "too few arguments"},
        {WORDS("send", "two", "prompts"), "too many arguments"},
        {WORDS("replay", "--colour", "t"), "replay has no option --colour"},
        {WORDS("send", "-x"), "send has no option -x"},
        {WORDS("replay", "t", "--dialect"), "--dialect needs a value"},
        {WORDS("replay", "--json=yes", "t"), "--json takes no value"},
        {WORDS("replay", "--dialect", "latin", "t"), "--dialect takes anthropic, "},
        {WORDS("replay", "--chunk", "0", "t"), "--chunk takes a size above 0"},
        {WORDS("replay", "--chunk", "2G", "t"), "--chunk is at most 1G"},
        {WORDS("replay", "--max-event-bytes", "999999999999999G", "t"), "takes a size"},
        {WORDS("replay", "--max-tokens", "-1", "t"), "--max-tokens takes a whole number"},
        {WORDS("replay", "--max-tokens", "12x", "t"), "--max-tokens takes a whole number"},
        {WORDS("replay", "--max-depth", "9999", "t"), "--max-depth 9999 is out of range"},
        {WORDS("replay", "--history", "h", "t"), "--history needs --prompt"},
        {WORDS("replay", "--prompt", "p", "t"), "need --history"},
        {WORDS("send", "--stall-timeout", "nan"), "--stall-timeout takes seconds"},
        {WORDS("send", "--stall-timeout", "-1"), "--stall-timeout takes seconds"},
        {WORDS("send", "Hello"), "--model is needed"},
        {WORDS("log"), "--history is needed"},
        {WORDS("log", "--turns", "3"), "--turns takes a range"},
        {WORDS("log", "--turns", "0..2"), "--turns takes a range"},
        {WORDS("log", "--turns", "0.."), "--turns takes a range"},
        {WORDS("log", "--turns", "3..2"), "--turns takes a range"},
        {WORDS("log", "--turns", "1..2x"), "--turns takes a range"},
        {WORDS("log", "--turns", ""), "--turns takes a range"},
        {WORDS("log", "--last", "0"), "--last takes a number above 0"},
        {WORDS("log", "--last", "1", "--turns", "1.."), "not both"},
        {WORDS("rewind", "--history", "h"), "--turns is needed"},
        {WORDS("rewind", "--history", "h", "--turns", "-1"), "--turns takes a whole number"},
        {WORDS("rename", "--history", "h"), "too few arguments"},
        {WORDS("metadata", "--set", "1", "--clear"), "not both"},
        {WORDS("metadata", "--set", ""), "--set takes a JSON value"},
        {WORDS("replay", "--answer-metadata", "1", "t"), "metadata needs --history"},
        {WORDS("result", "a=1", "--tool-result-metadata", "ab=1"), "the call ab, but no result"},
        {WORDS("result", "ab=1", "--tool-result-metadata", "a=1"), "the call a, but no result"},
        {WORDS("result", "a=1", "--tool-result-metadata", "a="), "the call a is empty"},
        {WORDS("delete", "--history", "h"), "name the one conversation"},
        {WORDS("result", "--history", "h"), "at least one result"},
        {WORDS("serve", "--port", "65536", "status:500"), "--port is at most 65535"},
        {WORDS("serve", "status:99"), "is not status:CODE"},
        {WORDS("serve", "status:429:soon"), "is not status:CODE"},
        {WORDS("serve", "cut:half:t"), "is not FAULT:POINT:TRACE"},
        {WORDS("serve", "stall:101%:t"), "is not FAULT:POINT:TRACE"},
        {WORDS("serve", "reset:3e:missing"), "cannot read missing"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct run rejected = expect(2, run((struct launch){.words = cases[i].words}));

        assert_has(rejected.err, cases[i].complaint);
        cr_assert_str_empty(rejected.out);
    }
    cr_assert_neq(access(scratch_path("h"), F_OK), 0);
}

Test(usage, only_writers_create_a_history)
{
    const char *const *commands[] = {
        WORDS("log", "--history", "h"),
        WORDS("list", "--history", "h"),
        WORDS("fork", "--history", "h", "other"),
        WORDS("rewind", "--history", "h", "--turns", "0"),
        WORDS("rename", "--history", "h", "other"),
        WORDS("metadata", "--history", "h", "--set", "1"),
        WORDS("delete", "--history", "h", "main"),
        WORDS("result", "--history", "h", "id=text"),
        WORDS("export", "--history", "h", "--dialect", "gemini", "--model", "m", "Hello"),
    };

    for (size_t i = 0; i < COUNT_OF(commands); i++)
        expect(2, run((struct launch){.words = commands[i]}));
    cr_assert_neq(access(scratch_path("h"), F_OK), 0);
}

Test(usage, lost_output_is_a_failure)
{
    struct launch launch = {.words = WORDS("replay", call_trace), .out_path = "/dev/full"};

    assert_has(expect(2, run(launch)).err, "cannot write to standard output");
}
