/* Responses in a row, wrapped traces, and files that hold no response. */
#include "files/recordings.h"

#define STREAM_HEAD "HTTP/2 200\r\ncontent-type: text/event-stream\r\n\r\n"

Test(rows, each_bare_response_has_its_verdict)
{
    ASSERT_REPLAYS(text_of("%s%s%s", claude_says("A"), chat_says("B"), chat_says("C")), "A B C ");
    ASSERT_REPLAYS(text_of("%s%s", claude_says("A"), cut_before(claude_says("B"), "message_stop")),
                   "A <cut> ");
}

Test(rows, a_splice_stays_one_broken_response)
{
    const char *spliced = json_of("data: {'type':'message_start','message':{'id':'other'}}\n\n");

    ASSERT_REPLAYS(text_of("%s%s%s", spliced, claude_says("A"), claude_says("B")),
                   "<malformed> B ");
}

Test(rows, each_head_starts_a_response_but_an_interim_one)
{
    ASSERT_REPLAYS(text_of("HTTP/1.1 100 Continue\r\n\r\n" STREAM_HEAD "%s%s" STREAM_HEAD "%s",
                           cut_before(claude_says("A"), "message_stop"),
                           json_of("HTTP/2 429\r\nretry-after: 7\r\n\r\n" SLOW_DOWN),
                           chat_says("HTTP/1.1 200 OK")),
                   "<cut> <rate_limit> HTTP/1.1 200 OK ");
}

Test(rows, a_head_is_found_across_the_edge_of_a_read)
{
    const char *first = text_of(STREAM_HEAD "%s:", cut_before(claude_says("A"), "message_stop"));

    for (size_t before_edge = 0; before_edge < 8; before_edge++) {
        const char *padding = repeated("x", (256 << 10) - strlen(first) - before_edge);
        const char *path =
            file_of(text_of("%s%s" STREAM_HEAD "%s", first, padding, chat_says("B")));

        assert_str(str_of(verdicts_in(SETTLE(1, "replay", "--json", path))), "<cut> B ");
    }
}

Test(rows, a_wrapped_trace_is_the_trace)
{
    const char *two = text_of("%s%s", claude_says("A"), chat_says("B"));

    assert_replays(gzip_of(two), "A B ");
    ASSERT_REPLAYS(with_margin("    ", two), "A B ");
    ASSERT_REPLAYS(with_margin("> ", two), "A B ");
    ASSERT_REPLAYS(text_of("* Connected\n> POST /v1/messages HTTP/2\r\n> x-api-key: " KEY
                           "\r\n>\r\n"
                           "< HTTP/2 200\r\n< content-type: text/event-stream\r\n< \r\n"
                           "%s* Connection #0 left intact\n",
                           claude_says(KEY)),
                   "******************** ");
}

Test(rows, an_sdks_events_are_a_stream)
{
    const char *first = json_of("{'choices':[{'delta':{'content':'A'}}]}\n"
                                "{'choices':[{'delta':{'content':'B'}}]}\n");

    ASSERT_REPLAYS(first, "<cut> ");
    ASSERT_REPLAYS(
        text_of("%s%s", first, json_of("{'choices':[{'delta':{},'finish_reason':'stop'}]}")),
        "AB ");
}

Test(rows, converses_usage_belongs_to_the_answer_before_it)
{
    const char *lines =
        json_of("{'messageStart':{'role':'assistant'}}\n"
                "{'contentBlockDelta':{'contentBlockIndex':0,'delta':{'text':'A'}}}\n"
                "{'messageStop':{'stopReason':'end_turn'}}\n"
                "{'metadata':{'usage':{'inputTokens':3,'outputTokens':41}}}\n");

    ASSERT_REPLAYS(repeated(lines, 2), "A A ");
    assert_has(SETTLE(0, "replay", "--json", file_of(lines)).out, "\"output\":41");
}

Test(rows, what_is_no_response_gets_its_cause)
{
    settle_str packed = gzip_of(claude_says("A"));

    assert_refused(file_of("The server was overloaded.\n"), "wrong_format", "it is text");
    assert_refused(file_of("{\"name\":\"shop\"}\n"), "wrong_format", "it is JSON");
    assert_refused(scratch_file("wide", STR("\xff\xfe"
                                            "d\0a\0")),
                   "wrong_format", "UTF-16");
    assert_refused(scratch_file("cut", str_prefix(packed, packed.size / 2)), "wrong_format",
                   "gzip data is cut");
    assert_has(SETTLE(2, "serve", file_of("Dear all")).err, "(wrong_format): it is text");
}

Test(rows, the_report_names_entries_and_counts_them)
{
    const char *path = scratch_file(
        "two", str_of(text_of("%s%s", claude_says("A"), cut_before(chat_says("B"), "stop"))));
    const char *out = SETTLE(1, "replay", path).out;

    assert_has(out, "two, entry 1: committed");
    assert_has(out, "two, entry 2: discarded");
    assert_has(out, "two: 2 responses, 1 committed and 1 discarded\n");
    assert_has(SETTLE(1, "replay", "--json", path).out, "\"entry\":2");
    assert_lacks(SETTLE(0, "replay", answer_file("A")).out, "entry");
}

Test(rows, the_report_counts_ignored_lines)
{
    const char *whole = claude_says("A"), *start = cut_before(whole, "content_block_start");
    const char *path =
        file_of(text_of("$ curl\n%s: ping\n\nstray\n\n%s", start, whole + strlen(start)));

    assert_has(SETTLE(0, "replay", path).out, "2 lines that are no part of a frame");
    assert_has(SETTLE(0, "replay", "--json", path).out, "\"ignored_lines\":2");
    assert_has(SETTLE(0, "replay", "--json", answer_file("A")).out, "\"ignored_lines\":0");
}
