/*
 * AWS's binary framing. Any split gives the frames and the flaw that a plain reading finds, and the
 * same events and end of a stream. Each input is also checked with its CRCs made right.
 */
#include "target.h"

#include "base/bytes.h"
#include "eventstream/split.h"
#include "oracle/binary.h"

enum { WORD = 4, SIZES = 2 * WORD, PRELUDE = 3 * WORD, OVERHEAD = 4 * WORD };

static size_t
word_at(settle_str bytes, size_t offset)
{
    return (size_t)read_big_endian(bytes.data + offset, WORD);
}

static void
add_frame(struct buf *frames, settle_str headers, settle_str payload)
{
    buf_printf(frames, "%zu %zu ", headers.size, payload.size);
    buf_add(frames, headers);
    buf_add(frames, payload);
}

/* Describes the frames, and gives what ends them. */
static enum eventstream_result
read_plainly(struct buf *frames, settle_str rest, size_t max_bytes)
{
    while (rest.size >= PRELUDE) {
        size_t size = word_at(rest, 0), headers = word_at(rest, WORD);

        if (reference_crc(str_prefix(rest, SIZES)) != word_at(rest, SIZES))
            return EVENTSTREAM_BAD_FIRST_CRC;
        if (size < OVERHEAD || size - OVERHEAD < headers)
            return EVENTSTREAM_BAD_SIZES;
        if (size > max_bytes)
            return EVENTSTREAM_PAST_MAX_BYTES;
        if (headers > EVENTSTREAM_MOST_HEADER_BYTES ||
            size - OVERHEAD - headers > EVENTSTREAM_MOST_PAYLOAD_BYTES)
            return EVENTSTREAM_PAST_OWN_LIMIT;
        if (size > rest.size)
            break;
        if (reference_crc(str_prefix(rest, size - WORD)) != word_at(rest, size - WORD))
            return EVENTSTREAM_BAD_LAST_CRC;
        add_frame(frames, (settle_str){rest.data + PRELUDE, headers},
                  str_after(str_prefix(rest, size - WORD), PRELUDE + headers));
        rest = str_after(rest, size);
    }
    return EVENTSTREAM_NEEDS_MORE;
}

struct splitting {
    struct eventstream_splitter splitter;
    size_t max_bytes;
    struct buf frames;
    enum eventstream_result result;
};

static bool
split_piece(settle_str piece, void *user)
{
    struct splitting *splitting = user;
    struct eventstream_frame frame;

    while ((splitting->result = eventstream_split(
                &splitting->splitter, &piece, splitting->max_bytes, &frame)) == EVENTSTREAM_FRAME)
        add_frame(&splitting->frames, frame.headers, frame.payload);
    return splitting->result == EVENTSTREAM_NEEDS_MORE;
}

static void
check_frames(settle_str body, size_t max_bytes, size_t most_piece_bytes, struct dice *dice)
{
    struct splitting splitting = {.max_bytes = max_bytes, .result = EVENTSTREAM_NEEDS_MORE};
    struct buf wanted = {0};
    enum eventstream_result end = read_plainly(&wanted, body, max_bytes);

    in_pieces(body, most_piece_bytes, dice, split_piece, &splitting);
    require_same("the frames and a plain reading's", buf_str(&splitting.frames), buf_str(&wanted));
    REQUIRE(splitting.result == end, "the frames end with %d, not %d", splitting.result, end);
    buf_fini(&splitting.splitter.pending);
    buf_fini(&splitting.frames);
    buf_fini(&wanted);
}

static bool
feed(settle_str piece, void *stream)
{
    return settle_stream_feed(stream, piece.data, piece.size) == SETTLE_OK;
}

static struct buf
read_stream(settle_str body, size_t most_piece_bytes, struct dice *dice)
{
    const settle_str name = STR("content-type"), type = STR("application/vnd.amazon.eventstream");
    struct screen screen = {0};
    struct buf outcome = {0};
    settle_stream *stream;

    REQUIRE_OK(settle_stream_new(&stream, SETTLE_DIALECT_AUTO));
    settle_stream_add_header(stream, name.data, name.size, type.data, type.size);
    settle_stream_on_event(stream, screen_on_event, &screen);
    in_pieces(body, most_piece_bytes, dice, feed, stream);
    settle_stream_finish(stream);
    describe_stream(&outcome, stream, &screen);
    settle_stream_free(stream);
    screen_fini(&screen);
    return outcome;
}

static void
check_body(settle_str body, struct dice *dice)
{
    static const size_t piece_sizes[] = {1, 7, 300, SIZE_MAX};
    struct buf whole = read_stream(body, SIZE_MAX, dice);

    for (size_t i = 0; i < COUNT_OF(piece_sizes); i++) {
        struct buf split = read_stream(body, piece_sizes[i], dice);

        require_same("split and whole", buf_str(&split), buf_str(&whole));
        check_frames(body, one_in(dice, 4) ? roll(dice, 400) : SIZE_MAX, piece_sizes[i], dice);
        buf_fini(&split);
    }
    buf_fini(&whole);
}

/* A fuzzer cannot guess a CRC, so without this it would get past no frame that it has changed. */
static void
add_resealed(struct buf *out, settle_str rest)
{
    while (rest.size >= PRELUDE) {
        size_t size = word_at(rest, 0), headers = word_at(rest, WORD);

        if (size < OVERHEAD || size - OVERHEAD < headers || size > rest.size) {
            add_prelude(out, size, headers);
            rest = str_after(rest, PRELUDE);
            break;
        }
        add_binary_frame(out, (settle_str){rest.data + PRELUDE, headers},
                         str_after(str_prefix(rest, size - WORD), PRELUDE + headers));
        rest = str_after(rest, size);
    }
    buf_add(out, rest);
}

void
check_input(settle_str input)
{
    struct dice dice = dice_for(input);
    struct buf resealed = {0};

    check_body(input, &dice);
    add_resealed(&resealed, input);
    check_body(buf_str(&resealed), &dice);
    buf_fini(&resealed);
}
