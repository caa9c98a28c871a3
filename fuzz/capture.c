/*
 * The HTTP reader, from a socket and from a file: any split gives the same result, and a saved
 * response that is taken apart and handed over part by part gives that result too.
 */
#include "target.h"

#include <settle/capture.h>

static bool
feed(settle_str piece, void *capture)
{
    return settle_capture_feed(capture, piece.data, piece.size) == SETTLE_OK;
}

static settle_stream *
watched_stream(struct screen *screen)
{
    settle_stream *stream;

    REQUIRE_OK(settle_stream_new(&stream, SETTLE_DIALECT_AUTO));
    settle_stream_on_event(stream, screen_on_event, screen);
    return stream;
}

static void
read_capture(struct buf *outcome, settle_str input, settle_capture_form form, size_t most)
{
    struct dice dice = dice_for(input);
    struct screen screen = {0};
    settle_stream *stream = watched_stream(&screen);
    settle_capture *capture;
    settle_status status;

    REQUIRE_OK(settle_capture_new(&capture, form, stream));
    in_pieces(input, most, &dice, feed, capture);
    status = settle_capture_finish(capture);
    REQUIRE(status == (settle_stream_message(stream) ? SETTLE_OK : SETTLE_ERR_FAULT),
            "a capture's status is not its stream's");
    describe_stream(outcome, stream, &screen);
    settle_capture_free(capture);
    settle_stream_free(stream);
    screen_fini(&screen);
}

static void
pass_status(int status, void *stream)
{
    settle_stream_set_status(stream, status);
}

static void
pass_header(settle_str name, settle_str value, void *stream)
{
    settle_stream_add_header(stream, name.data, name.size, value.data, value.size);
}

static void
pass_body(settle_str piece, void *stream)
{
    REQUIRE(settle_stream_feed(stream, piece.data, piece.size) != SETTLE_ERR_USAGE,
            "a body came after its end");
}

static void
check_unpacking(settle_str input, settle_str wanted)
{
    static const settle_capture_sink sink = {sizeof sink, pass_status, pass_header, pass_body};
    struct screen screen = {0};
    settle_stream *stream = watched_stream(&screen);
    struct buf got = {0};

    if (settle_capture_unpack(input.data, input.size, &sink, stream) == SETTLE_OK) {
        settle_stream_finish(stream);
        describe_stream(&got, stream, &screen);
        require_same("a response that was taken apart", buf_str(&got), wanted);
    }
    settle_stream_free(stream);
    screen_fini(&screen);
    buf_fini(&got);
}

static void
check_form(settle_str input, settle_capture_form form)
{
    static const size_t piece_sizes[] = {1, 60};
    struct buf whole = {0}, split = {0};

    read_capture(&whole, input, form, SIZE_MAX);
    for (size_t i = 0; i < COUNT_OF(piece_sizes); i++) {
        buf_clear(&split);
        read_capture(&split, input, form, piece_sizes[i]);
        require_same(form == SETTLE_CAPTURE_WIRE ? "split and whole, from a socket"
                                                 : "split and whole, from a file",
                     buf_str(&split), buf_str(&whole));
    }
    if (form == SETTLE_CAPTURE_SAVED)
        check_unpacking(input, buf_str(&whole));
    buf_fini(&whole);
    buf_fini(&split);
}

void
check_input(settle_str input)
{
    check_form(input, SETTLE_CAPTURE_WIRE);
    check_form(input, SETTLE_CAPTURE_SAVED);
}
