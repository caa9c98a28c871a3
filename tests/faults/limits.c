/*
 * Input without end, against the default limits, in a process whose memory and time are capped. It
 * is refused, and the refusal names the limit.
 */
#include "support/scratch.h"

#include <sys/resource.h>

#define MIB (UINT64_C(1) << 20)
#define EVENT_LIMIT "limit of 67108864 bytes in an event"
#define CONTENT_LIMIT "limit of 268435456 bytes of content"
#define RESPONSE_LIMIT "limit of 1073741824 bytes in a response"
#define DEPTH_LIMIT "limit of 256 levels of JSON nesting"
#define BLOCK_LIMIT "limit of 10000 blocks"

#define MESSAGE_START "data: {'type':'message_start','message':{}}\n\n"
#define TEXT_START(index) \
    "data: {'type':'content_block_start','index':" index ",'content_block':{'type':'text'}}\n\n"
#define CHUNK(delta) "data: {'choices':[{'delta':" delta "}]}\n\n"
#define PART(part) "data: {'candidates':[{'content':{'parts':[" part "]}}]}\n\n"
#define ASSIGNMENT(path)                                                                           \
    PART("{'functionCall':{'willContinue':true,'partialArgs':[{'jsonPath':'" path "','nullValue':" \
         "null}]}}")
#define OPEN_CALL PART("{'functionCall':{'name':'n','willContinue':true}}")

/* A sanitizer takes far more time, and terabytes of address space. */
#ifdef UNDER_SANITIZER
enum { CPU_SECONDS = 400, CAPS_MEMORY = false };
#else
enum { CPU_SECONDS = 60, CAPS_MEMORY = true };
#endif

enum { READ_BYTES = 64 << 10, PROCESS_MIB = 200 };

/* Beyond what the test's process needs for itself. */
static void
cap(unsigned mebibytes)
{
    struct rlimit memory = {(PROCESS_MIB + mebibytes) * MIB, RLIM_INFINITY};

    cr_assert(setrlimit(RLIMIT_CPU, &(struct rlimit){CPU_SECONDS, CPU_SECONDS}) == 0);
    cr_assert(!CAPS_MEMORY || setrlimit(RLIMIT_DATA, &memory) == 0);
}

struct flood {
    const char *start, *unit; /* as for json_of(); a # in the unit counts up */
    uint64_t most_bytes;      /* by which it must have been refused */
    bool is_http;
};

static void
fill(struct buf *read, const char *unit, uint64_t *count)
{
    const char *mark = strchr(unit, '#');

    if (mark)
        buf_clear(read);
    while (read->size < READ_BYTES) {
        buf_add(read, mark ? str_between(unit, mark) : str_of(unit));
        if (mark)
            buf_printf(read, "%llu%s", (unsigned long long)(*count)++, mark + 1);
    }
}

/* Gives the stream, which has ended with a fault. */
static settle_stream *
pour(struct flood flood)
{
    const char *start = json_of("%s", flood.start), *unit = json_of("%s", flood.unit);
    uint64_t poured = 0, count = 0;
    settle_capture *capture;
    settle_stream *stream;
    struct buf read = {0};
    settle_status status;

    ASSERT_OK(settle_stream_new(&stream, SETTLE_DIALECT_AUTO));
    ASSERT_OK(settle_capture_new(
        &capture, flood.is_http ? SETTLE_CAPTURE_WIRE : SETTLE_CAPTURE_SAVED, stream));
    status = settle_capture_feed(capture, start, strlen(start));
    for (; status == SETTLE_OK && poured <= flood.most_bytes; poured += read.size) {
        fill(&read, unit, &count);
        status = settle_capture_feed(capture, read.data, read.size);
    }
    cr_assert(status == SETTLE_ERR_FAULT, "%.200s: %s after %llu bytes", unit,
              settle_status_text(status), (unsigned long long)poured);
    settle_capture_free(capture);
    buf_fini(&read);
    return stream;
}

/* Gives the stream, which has ended. */
static settle_stream *
read_whole(const char *body, settle_event_fn *on_event)
{
    settle_stream *stream;

    body = json_of("%s", body);
    ASSERT_OK(settle_stream_new(&stream, SETTLE_DIALECT_AUTO));
    settle_stream_on_event(stream, on_event, NULL);
    ASSERT_OK(settle_stream_feed(stream, body, strlen(body)));
    settle_stream_finish(stream);
    return stream;
}

static void
assert_too_large(settle_stream *stream, const char *limit)
{
    assert_has(settle_stream_fault(stream)->message, limit);
    cr_assert_eq(settle_stream_fault(stream)->kind, SETTLE_FAULT_TOO_LARGE);
    cr_assert_eq(settle_stream_decision(stream)->kind, SETTLE_DECISION_FAIL);
    settle_stream_free(stream);
}

static void
assert_refused(const char *start, const char *unit, uint64_t most_mebibytes, const char *limit)
{
    assert_too_large(pour((struct flood){start, unit, most_mebibytes * MIB, false}), limit);
}

Test(limits, endless_line)
{
    cap(2 * 64);
    assert_refused("data: ", "x", 64, EVENT_LIMIT);
    assert_refused(": ", "x", 64, EVENT_LIMIT);
    assert_refused("{'a':'", "x", 64, EVENT_LIMIT);
}

Test(limits, endless_event)
{
    cap(2 * 64);
    assert_refused("", "data: one of many lines of an event that never ends\n", 64, EVENT_LIMIT);
    assert_refused("{'a':[\n", "'one of many lines of a body that never ends',\n", 64, EVENT_LIMIT);
}

Test(limits, endless_line_for_the_sse_reader)
{
    const char *read = repeated("x", READ_BYTES);
    uint64_t poured = 0;
    settle_sse *sse;

    cap(2 * 64);
    ASSERT_OK(settle_sse_new(&sse, 0, NULL, NULL));
    while (poured <= 64 * MIB && settle_sse_feed(sse, read, READ_BYTES) == SETTLE_OK)
        poured += READ_BYTES;
    cr_assert_eq(poured, 64 * MIB);
    ASSERT_STATUS(settle_sse_finish(sse), SETTLE_ERR_LIMIT);
    settle_sse_free(sse);
}

Test(limits, endless_comments)
{
    cap(0);
    assert_refused("", text_of(": %s\n\n", repeated("waiting ", 120)), 1024, RESPONSE_LIMIT);
}

Test(limits, endless_pings)
{
    cap(0);
    assert_refused(MESSAGE_START, "event: ping\ndata: {'type':'ping'}\n\n", 1024, RESPONSE_LIMIT);
}

Test(limits, endless_blocks)
{
    cap(0);
    assert_refused(MESSAGE_START, TEXT_START("#"), 2, BLOCK_LIMIT);
    assert_refused(MESSAGE_START, TEXT_START("0"), 2, BLOCK_LIMIT);
    assert_refused("", CHUNK("{'tool_calls':[{'index':#,'function':{'name':'n'}}]}"), 2,
                   BLOCK_LIMIT);
    assert_refused("", CHUNK("{'reasoning':'a','content':'b'}"), 2, BLOCK_LIMIT);
    assert_refused("", PART("{'functionCall':{'name':'n'}}"), 2, BLOCK_LIMIT);
}

Test(limits, endless_items)
{
    cap(0);
    assert_refused("", "data: {'type':'response.output_item.added','item':{'type':'message'}}\n\n",
                   2, BLOCK_LIMIT);
    assert_refused("",
                   "data: {'type':'response.output_text.delta','content_index':#,'delta':'a'}\n\n",
                   2, BLOCK_LIMIT);
}

/* A buffer that doubles may ask for twice what it holds. */
static void
assert_content_refused(const char *start, const char *before, const char *after)
{
    cap(2 * 256);
    assert_refused(start, text_of("%s%s%s", before, repeated("word ", 2000), after), 270,
                   CONTENT_LIMIT);
}

Test(limits, endless_text)
{
    assert_content_refused("", "data: {'choices':[{'delta':{'content':'", "'}}]}\n\n");
}

Test(limits, endless_arguments)
{
    assert_content_refused("", "data: {'type':'response.function_call_arguments.delta','delta':'",
                           "'}\n\n");
}

Test(limits, endless_signature)
{
    assert_content_refused(MESSAGE_START TEXT_START("0"),
                           "data: {'type':'content_block_delta','index':0,'delta':{'type':"
                           "'signature_delta','signature':'#",
                           "'}}\n\n");
}

Test(limits, endless_annotations)
{
    assert_content_refused("", "data: {'choices':[{'delta':{'annotations':['", "']}}]}\n\n");
}

/* Each of these makes settle keep far more than the bytes that ask for it. */
Test(limits, endless_members)
{
    cap(3 * 256);
    assert_refused(OPEN_CALL, text_of(ASSIGNMENT("$.k#%s"), repeated(".a", 200)), 16,
                   CONTENT_LIMIT);
}

static void
assert_item_ends(const char *members, const char *list)
{
    settle_stream *stream = read_whole(
        text_of("data: {'type':'response.completed','response':{'output':[{%s,'%s':[%s{}]},"
                "{'type':'message','content':'Done.'}]}}\n\n",
                members, list, repeated("{'text':'a'},", 9000)),
        NULL);

    ASSERT_OK(settle_stream_finish(stream));
    settle_stream_free(stream);
}

/* What an item's parts share must not cost memory or time for each of them. */
Test(limits, large_item_with_many_parts)
{
    cap(128);
    assert_item_ends(text_of("'type':'reasoning','id':'%s'", repeated("r", MIB)), "summary");
    assert_item_ends(text_of("%s'type':'message'", repeated("'k':null,", MIB)), "content");
}

Test(limits, deep_nesting)
{
    const char *deep = repeated("[", 1000000);

    cap(0);
    assert_refused(text_of("data: {'a':%s\n\n", deep), "\n", 0, DEPTH_LIMIT);
    assert_refused(text_of("{'a':%s%s}\n", deep, repeated("]", 1000000)), "\n", 0, DEPTH_LIMIT);
    assert_refused(text_of(OPEN_CALL ASSIGNMENT("$%s"), repeated(".a", 1000000)), "\n", 0,
                   DEPTH_LIMIT);
}

static void
preview(const settle_event *event, void *user)
{
    const settle_preview *view;

    (void)user;
    ASSERT_OK(settle_event_preview(event, &view));
}

Test(limits, deep_arguments)
{
    cap(0);
    assert_too_large(
        read_whole(text_of(CHUNK("{'tool_calls':[{'function':{'name':'n','arguments':'%s'}}]},"
                                 "'finish_reason':'tool_calls'"),
                           repeated("{`a`:", 1000000)),
                   preview),
        DEPTH_LIMIT);
}

Test(limits, deep_import)
{
    const char *deep = repeated("[", 1000000);
    settle_history *history;

    cap(0);
    ASSERT_OK(settle_history_open(&history, NULL, SETTLE_HISTORY_CREATE));
    ASSERT_STATUS(settle_history_import(history, "talk", SETTLE_DIALECT_AUTO, NULL, deep,
                                        strlen(deep), NULL, NULL),
                  SETTLE_ERR_LIMIT);
    assert_has(settle_history_error(history), "2064 deep");
    settle_history_close(history);
}

/* An error keeps its own kind, and the start of its words. */
Test(limits, huge_error_body)
{
    static const char *const starts[] = {"", "{'error':{'message':'", "<html><title>", "[[[["};

    cap(0);
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        settle_stream *stream = pour((struct flood){text_of("HTTP/1.1 500 No\r\n\r\n%s", starts[i]),
                                                    "maximum context ", MIB, true});

        cr_assert_eq(settle_stream_fault(stream)->kind, SETTLE_FAULT_SERVER);
        cr_assert_leq(strlen(settle_stream_fault(stream)->message), 8192);
        settle_stream_free(stream);
    }
}

Test(limits, endless_head)
{
    static const char *const units[] = {"X-More: #\r\n", "x"};

    cap(0);
    for (size_t i = 0; i < 2 * COUNT_OF(units); i++)
        assert_too_large(pour((struct flood){"HTTP/1.1 200 OK\r\n", units[i / 2], 4 * MIB, i % 2}),
                         "limit");
}

/* None of these bytes reaches a header or the body. */
Test(limits, endless_framing)
{
    static const struct flood floods[] = {
        {"HTTP/1.1 200 ", "x", 4 * MIB, true},
        {"", "HTTP/1.1 100 Continue\r\n\r\n", 4 * MIB, true},
        {"", "\r\n", 4 * MIB, true},
        {"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1;", "x", 4 * MIB, true},
    };

    cap(0);
    for (size_t i = 0; i < COUNT_OF(floods); i++)
        assert_too_large(pour(floods[i]), "limit");
}

/* An index is a name, not a size. */
Test(limits, huge_index)
{
    static const char *const indexes[] = {"2147483647", "9223372036854775807", "1e400"};
    static const char *const bodies[][2] = {
        {MESSAGE_START "data: {'type':'content_block_start','index':",
         ",'content_block':{'type':'text','text':'a'}}\n\ndata: {'type':'message_delta','delta':"
         "{'stop_reason':'end_turn'}}\n\ndata: {'type':'message_stop'}\n\n"},
        {"data: {'choices':[{'finish_reason':'stop','delta':{'tool_calls':[{'index':",
         ",'function':{'name':'n'}}]}}]}\n\n"},
        {"data: {'type':'response.output_item.done','output_index':",
         ",'item':{'type':'message','content':'a'}}\n\ndata: {'type':'response.completed'}\n\n"},
    };

    cap(0);
    for (size_t i = 0; i < COUNT_OF(indexes); i++) {
        settle_stream *stream;

        for (size_t j = 0; j < COUNT_OF(bodies); j++) {
            stream = read_whole(text_of("%s%s%s", bodies[j][0], indexes[i], bodies[j][1]), NULL);
            ASSERT_OK(settle_stream_finish(stream));
            cr_assert_eq(settle_message_block_count(settle_stream_message(stream)), 1);
            settle_stream_free(stream);
        }
        stream = pour(
            (struct flood){text_of(OPEN_CALL ASSIGNMENT("$.a[%s]"), indexes[i]), "\n", 0, false});
        cr_assert_eq(settle_stream_fault(stream)->kind, SETTLE_FAULT_INVALID_CALL);
        settle_stream_free(stream);
    }
}

Test(limits, huge_retry_after)
{
    const char *nines = repeated("9", 400);
    const char *const responses[] = {
        text_of("Retry-After: %s\r\n\r\n", nines),
        text_of("Retry-After-Ms: %s.%s\r\n\r\n", nines, nines),
        "Retry-After: Fri, 31 Dec 9999 23:59:59 GMT\r\nDate: Sun, 06 Nov 1994 08:49:37 GMT\r\n\r\n",
        text_of("\r\n{'error':'Please try again in %sh%sm%ss.'}", nines, nines, nines),
    };

    cap(0);
    for (size_t i = 0; i < COUNT_OF(responses); i++) {
        settle_stream *stream =
            pour((struct flood){text_of("HTTP/1.1 429 Slow\r\n%s", responses[i]), " ", MIB, true});

        cr_assert_eq(settle_stream_fault(stream)->kind, SETTLE_FAULT_RATE_LIMIT);
        cr_assert_eq(settle_stream_decision(stream)->kind, SETTLE_DECISION_FAIL);
        assert_has(settle_stream_decision(stream)->reason, "a longer wait than is allowed");
        settle_stream_free(stream);
    }
}
