/* The standard's rules for event streams, through the public reader. */
#include "support/scratch.h"
#include "unit/frames.h"

#include <inttypes.h>

#define BYTES(literal)               \
    {                                \
        literal, sizeof(literal) - 1 \
    }

/* Frames as "type[data]", with ? before an unterminated one and ! for a stray line. */
static void
note_frame(const settle_sse_frame *frame, void *log)
{
    buf_add_text(log, frame->kind == SETTLE_SSE_UNTERMINATED ? "?" : "");
    buf_add(log, frame->kind == SETTLE_SSE_STRAY ? STR("!") : frame->type);
    buf_add_char(log, '[');
    for (size_t i = 0; i < frame->data.size; i++)
        buf_add(log, frame->data.data[i] ? (settle_str){frame->data.data + i, 1} : STR("<NUL>"));
    buf_add_char(log, ']');
    if (frame->id.size > 0)
        buf_printf(log, "#%.*s", STR_ARG(frame->id, 100));
    if (frame->retry_ms >= 0)
        buf_printf(log, "~%" PRId64, frame->retry_ms);
}

static void
note_offset(const settle_sse_frame *frame, void *log)
{
    buf_printf(log, "%" PRIu64 " ", frame->offset);
}

/* Reads `first` bytes, then the rest in reads of `size`. */
static const char *
frames_of(settle_str input, size_t first, size_t size, settle_sse_fn *note)
{
    struct buf log = {0};
    const char *kept;
    settle_sse *sse;

    ASSERT_OK(settle_sse_new(&sse, 0, note, &log));
    ASSERT_OK(settle_sse_feed(sse, input.data, first));
    for (input = str_after(input, first); input.size > 0; input = str_after(input, size))
        ASSERT_OK(settle_sse_feed(sse, input.data, MIN(size, input.size)));
    ASSERT_OK(settle_sse_finish(sse));
    settle_sse_free(sse);
    kept = keep(buf_str(&log));
    buf_fini(&log);
    return kept;
}

static void
check_every_split(const char *what, settle_str input, settle_sse_fn *note, const char *wanted)
{
    for (size_t first = 0; first <= input.size; first++) {
        const char *got = frames_of(input, first, first == 0 ? 1 : input.size, note);

        cr_assert_str_eq(got, wanted, "%s, split at %zu: %s", what, first, got);
    }
}

Test(sse, follows_the_standard_at_every_split)
{
    /* clang-format off */
    static const struct {
        const char *what;
        settle_str input;
        const char *frames;
    } cases[] = {
        {"whole characters", BYTES("data: \xe2\x82\xac\n\n"), "message[\xe2\x82\xac]"},
        {"bad UTF-8", BYTES("event: \xff\ndata: \xe2\x82!\n\n"), FFFD "[" FFFD "!]"},
        {"one BOM", BYTES("\xef\xbb\xbf" "data: a\n\n"), "message[a]"},
        {"a second BOM", BYTES("\xef\xbb\xbf\xef\xbb\xbf" "data: a\n\n"), "![\xef\xbb\xbf" "data: a]"},
        {"a later BOM", BYTES("\n\xef\xbb\xbf" "data: a\n\n"), "![\xef\xbb\xbf" "data: a]"},
        {"mixed line ends", BYTES("data: a\r\ndata: b\rdata: c\n\r\ndata: d\r\r"), "message[a\nb\nc]message[d]"},
        {"no other line end", BYTES("data: a\xe2\x80\xa8\0\f\v!\n\n"), "message[a\xe2\x80\xa8<NUL>\f\v!]"},
        {"comments", BYTES(":\n: a\nevent: e\n: b\ndata: c\n\n"), "e[c]"},
        {"at most one space", BYTES("data:a\n\ndata:  b \n\ndata:\tc\n\n"), "message[a]message[ b ]message[\tc]"},
        {"the first colon", BYTES("data: a: b\n\n"), "message[a: b]"},
        {"no colon", BYTES("event: e\nevent\ndata\n\n"), "message[]"},
        {"exact names", BYTES("Data: a\ndata : b\n data: c\ndatas: d\n\n"), "![Data: a]![data : b]![ data: c]![datas: d]"},
        {"the last type", BYTES("event: a\ndata: x\nevent: b\n\n"), "b[x]"},
        {"an id persists until it is cleared",
         BYTES("id: 1\n\ndata: a\n\nid: 2\0\ndata: b\n\nid\ndata: c\n\n"), "message[a]#1message[b]#1message[c]"},
        {"retry takes only digits",
         BYTES("retry: 1s\ndata: a\n\nretry: 15\nretry: -1\nretry:\ndata: b\n\n"), "message[a]message[b]~15"},
        {"a huge retry", BYTES("retry: 99999999999999999999999\ndata: a\n\n"), "message[a]~999999999999999"},
        {"a line of spaces is not blank", BYTES("data: a\n \ndata: b\n\n"), "![ ]message[a\nb]"},
        {"no data still resets the type", BYTES("event: e\n\ndata: a\n\n"), "message[a]"},
        {"empty data", BYTES("data:\n\ndata:\ndata:\n\n"), "message[]message[\n]"},
        {"no blank line", BYTES("data: a\n\nevent: e\ndata: b\n"), "message[a]?e[b]"},
        {"no line end", BYTES("data: a"), "?message[a]"},
        {"an error that is no field", BYTES("error: {}\n\n{\n}"), "![error: {}]![{]![}]"},
        {"nothing", BYTES(""), ""},
    };
    /* clang-format on */

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check_every_split(cases[i].what, cases[i].input, note_frame, cases[i].frames);
}

Test(sse, gives_the_offset_of_each_event)
{
    check_every_split("offsets", STR("data: a\r\n\r\n: b\r\nevent: e\ndata: c\n\ndata: d"),
                      note_offset, "0 16 34 ");
}

Test(sse, does_not_wait_for_the_lf_after_a_cr)
{
    struct buf log = {0};
    settle_sse *sse;

    ASSERT_OK(settle_sse_new(&sse, 0, note_frame, &log));
    ASSERT_OK(settle_sse_feed(sse, "data: a\r\n\r", 10));
    assert_str(buf_str(&log), "message[a]");
    settle_sse_free(sse);
    buf_fini(&log);
}

Test(sse, refuses_an_event_past_its_limit_for_good)
{
    struct buf log = {0};
    settle_sse *sse;

    ASSERT_OK(settle_sse_new(&sse, 10, note_frame, &log));
    ASSERT_OK(settle_sse_feed(sse, "data: abc\n\ndata: abcd", 21));
    ASSERT_STATUS(settle_sse_feed(sse, "e", 1), SETTLE_ERR_LIMIT);
    ASSERT_STATUS(settle_sse_feed(sse, "\n\n", 2), SETTLE_ERR_LIMIT);
    ASSERT_STATUS(settle_sse_finish(sse), SETTLE_ERR_LIMIT);
    assert_str(buf_str(&log), "message[abc]");
    settle_sse_free(sse);
    settle_sse_free(NULL);
    buf_fini(&log);
}
