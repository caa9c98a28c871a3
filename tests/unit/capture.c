/* HTTP responses from a socket, and as people save them. */
#include "stream/stream.h"
#include "unit/frames.h"
#include "unit/reading.h"

#define BODY C_TEXT("Hi") C_END("stop")
#define VALID "end text(Hi)"
#define OK "HTTP/1.1 200 OK\r\n"
#define CHUNKED OK "Transfer-Encoding: chunked\r\n\r\n"

struct capture_case {
    const char *what, *bytes, *outcome;
    const char *words; /* if set, part of the fault's message */
};

static const char *
in_chunks(const char *body, const char *line_end)
{
    const char *all = "";

    for (settle_str rest = str_of(body); rest.size > 0; rest = str_after(rest, 26))
        all = text_of("%s%zx%s%.*s%s", all, MIN(rest.size, 26), line_end, STR_ARG(rest, 26),
                      line_end);
    return text_of("%s0%s%s", all, line_end, line_end);
}

static struct reading *
read_capture(settle_capture_form form, const char *written, size_t read_size)
{
    struct reading *reading = reading_new(SETTLE_DIALECT_AUTO, (struct way){0});
    settle_str bytes = str_of(json_of("%s", written));
    settle_capture *capture;

    ASSERT_OK(settle_capture_new(&capture, form, reading->stream));
    while (bytes.size > 0 &&
           settle_capture_feed(capture, bytes.data, MIN(bytes.size, read_size)) == SETTLE_OK)
        bytes = str_after(bytes, read_size);
    cr_assert_eq(settle_capture_finish(capture) == SETTLE_OK,
                 settle_stream_message(reading->stream) != NULL);
    settle_capture_free(capture);
    return reading;
}

static void
check_captures(settle_capture_form form, const struct capture_case *cases, size_t count)
{
    static const size_t read_sizes[] = {1, 2, 7, 19, 20, 21, SIZE_MAX};

    for (const struct capture_case *row = cases; row < cases + count; row++) {
        for (size_t i = 0; i < COUNT_OF(read_sizes); i++) {
            struct reading *reading = read_capture(form, row->bytes, read_sizes[i]);
            const char *outcome = outcome_of(reading->stream);

            cr_assert_str_eq(outcome, row->outcome, "%s, in reads of %zu: %s", row->what,
                             read_sizes[i], outcome);
            if (row->words)
                assert_has(settle_stream_fault(reading->stream)->message, row->words);
            reading_free(reading);
        }
    }
}

Test(capture, reads_every_saved_form)
{
    const char *chunks = in_chunks(BODY, "\r\n");
    /* clang-format off */
    const struct capture_case cases[] = {
        {"a bare body", BODY, VALID, NULL},
        {"a bare body with a BOM", "\xef\xbb\xbf" BODY, VALID, NULL},
        {"raw HTTP", text_of(CHUNKED "%s\n", chunks), VALID, NULL},
        {"raw HTTP that lost its CRs",
         text_of("HTTP/1.1 200 OK\ntransfer-encoding: chunked\n\n%s", in_chunks(BODY, "\n")), VALID, NULL},
        {"a chunk with an extension", text_of(CHUNKED "1;a=b\r\n\n\r\n%s", chunks), VALID, NULL},
        {"curl -i, which has decoded the body",
         OK "Transfer-Encoding: chunked\r\nContent-Encoding: gzip\r\n\r\n" BODY, VALID, NULL},
        {"a wrong length", OK "Content-Length: 3\r\n\r\n" BODY, VALID, NULL},
        {"HTTP/2", "HTTP/2 200 \r\ncontent-type: text/event-stream\r\n\r\n" BODY, VALID, NULL},
        {"a BOM, a blank line and bare LFs", "\xef\xbb\xbf\nHTTP/1.0 200\na: b\n\n" BODY, VALID, NULL},
        {"a proxy, a redirect and a 100 first",
         "HTTP/1.1 200 Connection established\r\n\r\nHTTP/1.1 307 Moved\r\nTransfer-Encoding: chunked\r\n\r\n"
         "HTTP/1.1 100 Continue\r\n\r\n" OK "\r\n" BODY, VALID, NULL},
        {"an error", "HTTP/2 401\n\n{'error':'No'}", "auth > fail", "No"},
        {"an error with nothing after its head", "HTTP/2 529\nretry-after: 1", "overloaded > backoff", NULL},
        {"a retry glued to an error", "HTTP/2 429\n\n{'type':'error'}" OK "\r\n" BODY, "rate_limit > backoff", NULL},
        {"a cut chunk", text_of(CHUNKED "%.50s", chunks), "cut > backoff", NULL},
        {"a wrong chunk size", CHUNKED "3\r\n" BODY, "malformed > backoff", "as HTTP"},
        {"a second response", text_of(CHUNKED "%s" OK, chunks), "malformed > backoff", "more after"},
        {"no status", "HTTP/1.1\r\n\r\n" BODY, "malformed > backoff", "as HTTP"},
        {"an endless head", text_of(OK "%s", repeated("a: b\r\n", 50000)), "too_large > fail", "256 KiB"},
        {"nothing", "", "cut > backoff", "empty"},
    };
    /* clang-format on */

    check_captures(SETTLE_CAPTURE_SAVED, cases, COUNT_OF(cases));
}

Test(capture, reads_the_wire_strictly)
{
    /* clang-format off */
    const struct capture_case cases[] = {
        {"chunks", text_of(CHUNKED "%s", in_chunks(BODY, "\r\n")), VALID, NULL},
        {"a length", text_of(OK "Content-Length: %zu\r\n\r\n" BODY "more", strlen(BODY)), VALID, NULL},
        {"up to the close", "HTTP/1.1 103 Early\r\nLink: a\r\n\r\n" OK "\r\n" BODY, VALID, NULL},
        {"a close after the last event", OK "Content-Length: 999\r\n\r\n" BODY, VALID, NULL},
        {"a close before it", OK "Content-Length: 999\r\n\r\n" C_TEXT("Hi"), "cut > backoff", "closed"},
        {"a close at once", "", "cut > backoff", NULL},
        {"an error", "HTTP/1.1 413 Big\r\nContent-Length: 0\r\n\r\n", "overflow > compact", NULL},
        {"a bare body", BODY, "malformed > backoff", "as HTTP"},
        {"an endless reason", text_of("HTTP/1.1 200 %s", repeated("b", 300000)), "too_large > fail", NULL},
        {"endless interim heads", repeated("HTTP/1.1 100 Go\r\n\r\n", 20000), "too_large > fail", NULL},
        {"an endless extension", text_of(CHUNKED "1;%s", repeated("b", 300000)), "too_large > fail", NULL},
        {"a long body", text_of(OK "\r\n:%s\n" BODY, repeated("b", 300000)), VALID, NULL},
        {"an endless header", text_of(OK "a: %s", repeated("b", 300000)), "too_large > fail", "256 KiB"},
    };
    /* clang-format on */

    check_captures(SETTLE_CAPTURE_WIRE, cases, COUNT_OF(cases));
}

Test(capture, passes_on_the_headers_of_the_last_head_only)
{
    struct reading *reading = read_capture(
        SETTLE_CAPTURE_SAVED,
        "HTTP/2 307\nrequest-id: old\n\nHTTP/2 429\nRetry-After: 7\nX-Request-Id: new\n\n", 5);
    const settle_fault *fault = settle_stream_fault(reading->stream);

    cr_assert(fault->status == 429 && fault->wait_ms == 7000);
    assert_str(str_of(fault->request_id), "new");
    reading_free(reading);
}

static void
note_status(int status, void *log)
{
    buf_printf(log, "%d|", status);
}

static void
note_header(settle_str name, settle_str value, void *log)
{
    buf_printf(log, "%.*s=%.*s|", STR_ARG(name, 99), STR_ARG(value, 99));
}

static void
note_body(settle_str piece, void *log)
{
    buf_add(log, piece);
}

Test(capture, unpacks_without_the_framing)
{
    settle_capture_sink sink = {sizeof sink, note_status, note_header, note_body};
    const char *saved =
        text_of(OK "Connection: close\r\nA: b\r\nTransfer-Encoding: chunked\r\n\r\n%s",
                in_chunks(BODY, "\r\n"));
    struct buf log = {0};

    ASSERT_OK(settle_capture_unpack(saved, strlen(saved), &sink, &log));
    assert_str(buf_str(&log), "200|A=b|" BODY);
    ASSERT_STATUS(settle_capture_unpack("HTTP/x y\n\n", 10, &sink, &log), SETTLE_ERR_INPUT);
    sink.size = 1;
    ASSERT_STATUS(settle_capture_unpack("", 0, &sink, &log), SETTLE_ERR_USAGE);
    buf_fini(&log);
}

static void
note_piece(int attempt, settle_str piece, void *log)
{
    (void)attempt;
    buf_add(log, piece);
}

Test(capture, is_recorded_without_keys_or_cookies_however_it_is_split)
{
    const settle_str key = STR("sk-a/b"),
                     body = str_of(json_of("{'error':'sk-a/b sk-a\\/\\u0062 sk-a'}"));

    for (size_t size = 1; size <= body.size; size++) {
        struct reading *reading = reading_new(SETTLE_DIALECT_AUTO, (struct way){0});
        struct buf log = {0};
        const struct stream_options options = {.secrets = {&key, 1},
                                               .capture = {.fn = note_piece, .user = &log}};

        settle_stream_free(reading->stream);
        ASSERT_OK(stream_open(&reading->stream, &options));
        settle_stream_set_status(reading->stream, 401);
        settle_stream_add_header(reading->stream, "set-cookie", 10, "a", 1);
        settle_stream_add_header(reading->stream, "request-id", 10, "r\r\nb: c", 7);
        reading_feed(reading, body, (struct way){.read_size = size});
        assert_str(buf_str(&log), json_of("HTTP/1.1 401 \r\nrequest-id: r\r\n\r\n"
                                          "{'error':'[redacted] [redacted] sk-a'}"));
        assert_str(str_of(settle_stream_fault(reading->stream)->message),
                   "[redacted] [redacted] sk-a");
        buf_fini(&log);
        reading_free(reading);
    }
}
