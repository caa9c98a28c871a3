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
