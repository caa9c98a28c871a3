/*
 * The command's reader of files: each gives a verdict, whatever the size of its reads; one that
 * cannot be read is never a reason to try again; and the copy of an answer is that answer.
 */
#include "target.h"

#include "recorded/recording.h"

#include <settle/capture.h>

static bool
keep_copy(settle_str piece, void *copy)
{
    buf_add(copy, piece);
    return true;
}

static void
check_copy(settle_str copy, const settle_message *answer)
{
    struct buf wanted = {0}, got = {0};
    settle_stream *stream;
    settle_capture *capture;
    size_t taken;

    REQUIRE_OK(settle_stream_new(&stream, SETTLE_DIALECT_AUTO));
    REQUIRE_OK(settle_capture_new(&capture, SETTLE_CAPTURE_SAVED, stream));
    if (str_starts(copy, "HTTP/"))
        REQUIRE_OK(settle_capture_feed(capture, copy.data, copy.size));
    else
        REQUIRE(!settle_capture_take(capture, copy.data, copy.size, true, &taken),
                "the copy of one response holds two");
    REQUIRE_OK(settle_capture_finish(capture));
    describe_message(&wanted, answer);
    describe_message(&got, settle_stream_message(stream));
    require_same("an answer and its copy", buf_str(&got), buf_str(&wanted));
    settle_capture_free(capture);
    settle_stream_free(stream);
    buf_fini(&wanted);
    buf_fini(&got);
}

static void
play_next(struct buf *outcome, struct recording *recording)
{
    struct screen screen = {0};
    struct buf copy = {0};
    settle_stream *stream;
    struct played played;

    REQUIRE_OK(settle_stream_new(&stream, SETTLE_DIALECT_AUTO));
    settle_stream_on_event(stream, screen_on_event, &screen);
    played = recording_play(recording, stream, keep_copy, &copy);
    REQUIRE(!played.is_unreadable || (settle_stream_fault(stream) &&
                                      settle_stream_decision(stream)->kind == SETTLE_DECISION_FAIL),
            "what cannot be read is to be tried again");
    if (settle_stream_message(stream))
        check_copy(buf_str(&copy), settle_stream_message(stream));
    buf_printf(outcome, "entry %zu\n", played.entry);
    describe_stream(outcome, stream, &screen);
    settle_stream_free(stream);
    screen_fini(&screen);
    buf_fini(&copy);
}

static void
play_all(struct buf *outcome, FILE *file, size_t chunk)
{
    struct recording *recording;

    rewind(file);
    recording = recording_open(file, chunk);
    REQUIRE(recording_has_more(recording), "a file has no verdict");
    while (recording_has_more(recording))
        play_next(outcome, recording);
    recording_close(recording);
}

void
check_input(settle_str input)
{
    struct dice dice = dice_for(input);
    struct buf whole = {0}, split = {0};
    FILE *file = tmpfile();

    REQUIRE(file && fwrite(input.data, 1, input.size, file) == input.size, "no file can be made");
    play_all(&whole, file, 0);
    play_all(&split, file, 1 + roll(&dice, 60));
    require_same("a file in pieces and whole", buf_str(&split), buf_str(&whole));
    fclose(file);
    buf_fini(&whole);
    buf_fini(&split);
}
