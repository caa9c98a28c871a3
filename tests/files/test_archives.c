/* HAR files and cassettes, through `settle replay` and `settle serve`. */
#include "cli/socket.h"
#include "files/recordings.h"

#define URL "https://service.example/v1/messages"
#define LAST_CHUNK "\r\n0\r\n\r\n"

static const char *
har_entry(const char *url, int status, const char *content)
{
    return json_of(
        "{'request':{'method':'POST','url':'%s','headers':[{'name':'x-api-key','value':'" KEY
        "'}]},'response':{'status':%d,'headers':[{'name':'retry-after','value':'7'},"
        "{'name':'content-encoding','value':'gzip'}],'content':{%s}}}",
        url, status, content);
}

static const char *
har_text(const char *body)
{
    return text_of("'text':%s", as_json_string(body));
}

static const char *
har_of(const char *entries)
{
    return text_of("{\"log\":{\"entries\":[%s]}}", entries);
}

static const char *
session(void)
{
    const char *packed =
        text_of("'encoding':'base64','text':'%s'", as_base64(gzip_of(chat_says("B"))));

    return har_of(
        text_of("%s,%s,%s,%s", har_entry("https://service.example/track", 500, "'text':'No'"),
                har_entry(URL, 429, har_text(json_of(SLOW_DOWN))),
                har_entry(URL, 200, har_text(claude_says("A"))), har_entry(URL, 200, packed)));
}

static const char *
vcrpy_entry(const char *scalar)
{
    return text_of("- request:\n    method: POST\n    uri: " URL "\n    headers:\n"
                   "      Authorization:\n      - Bearer " KEY "\n"
                   "  response:\n    body:\n      string: %s\n    status:\n      code: 200\n",
                   scalar);
}

Test(archives, a_har_gives_its_model_calls_in_order)
{
    const char *out = SETTLE(1, "replay", file_of(session())).out;

    ASSERT_REPLAYS(session(), "<rate_limit> A B ");
    assert_replays(gzip_of(session()), "<rate_limit> A B ");
    assert_has(out, ", entry 2: discarded");
    assert_has(out, "3 responses, 2 committed and 1 discarded; 1 other entry skipped\n");
}

Test(archives, each_recorders_cassette_is_read)
{
    const char *block = with_margin("        ", claude_says("A"));

    ASSERT_REPLAYS(
        text_of("interactions:\n%s%s", vcrpy_entry(as_json_string(claude_says("A"))),
                vcrpy_entry(text_of("!!binary |\n        %s", as_base64(gzip_of(chat_says("B")))))),
        "A B ");
    ASSERT_REPLAYS(text_of("---\nhttp_interactions:\n- request:\n    method: post\n    uri: " URL
                           "\n"
                           "  response:\n    status:\n      code: 200\n    body:\n"
                           "      string: |+\n%s  recorded_at: today\n",
                           block),
                   "A ");
    ASSERT_REPLAYS(text_of("version: 2\ninteractions:\n- request:\n    url: " URL
                           "\n    method: POST\n"
                           "  response:\n    body: |+\n%s    status: 200 OK\n    code: 200\n",
                           block),
                   "A ");
}

Test(archives, only_another_method_has_a_call_skipped)
{
    const char *after_method = strstr(vcrpy_entry(as_json_string(chat_says("A"))), "\n    uri:");

    ASSERT_REPLAYS(text_of("interactions:\n- request:\n    method: get%s"
                           "- request:\n    method: POST.%s",
                           after_method, after_method),
                   "A ");
}

Test(archives, an_alias_stands_for_its_value)
{
    ASSERT_REPLAYS(text_of("interactions:\n%s%s",
                           vcrpy_entry(text_of("&same %s", as_json_string(chat_says("A")))),
                           vcrpy_entry("*same")),
                   "A A ");
}

Test(archives, an_echoed_key_reaches_neither_the_output_nor_the_journal)
{
    const char *echo = json_of("{'error':{'message':'Bad key " KEY " or q-0123456789'}}");
    const char *path = file_of(har_of(har_entry(URL "?key=q-0123456789", 401, har_text(echo))));
    const char *out = SETTLE(1, "replay", "--history", "h", "--prompt", "Go", path).out;
    const char *shown[] = {out, log_json()};

    for (size_t i = 0; i < COUNT_OF(shown); i++)
        assert_has(shown[i], "Bad key ******************** or ************");
}

Test(archives, a_broken_one_gets_its_cause)
{
    const char *har = session(), *cassette = text_of("interactions:\n%s", vcrpy_entry("x"));

    assert_refused(scratch_file("har", str_between(har, strstr(har, KEY) + strlen(KEY))),
                   "wrong_format", "JSON is cut short");
    assert_refused(scratch_file("yaml", str_between(cassette, strstr(cassette, "  response:"))),
                   "wrong_format", "cut short");
    assert_refused(file_of(har_of(har_entry("https://service.example/track", 200, "'text':'{}'"))),
                   "wrong_format", "none of its entries");
    assert_refused(file_of(har_of(har_entry(URL, 200, "'size':900"))), "wrong_format",
                   "without its body");
}

Test(archives, serve_gives_each_call_with_its_head)
{
    int fd = connect_to(SERVE(file_of(session())));
    const char *wanted[] = {"retry-after: 7\r\n", claude_says("A"), chat_says("B"),
                            "HTTP/1.1 410 "};

    for (size_t i = 0; i < COUNT_OF(wanted); i++) {
        const char *response;

        send_text(fd, "POST / HTTP/1.1\r\nContent-Length: 0\r\n\r\n");
        response = receive_until(fd, LAST_CHUNK);
        assert_has(response, wanted[i]);
        assert_lacks(response, "gzip");
    }
}
