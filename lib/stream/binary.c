/*
 * A body in AWS's binary framing. Each payload goes the way of a server-sent event's data.
 *
 * Invariant: an event's name is in its headers and not in its shape, so there are shapes only while
 * the frames have the headers that those were learned with.
 */
#include "stream/internal.h"

#include "base/base64.h"
#include "eventstream/fields.h"

#include <stdlib.h>

struct binary_reader {
    struct eventstream_splitter splitter;
    struct buf headers;               /* Those of the last frame. */
    struct eventstream_fields fields; /* They point into `headers`. */
    struct buf line;                  /* The event in hand, with an LF after it. */
    bool has_lost_its_place;
};

struct binary_reader *
binary_new(void)
{
    return calloc(1, sizeof(struct binary_reader));
}

void
binary_free(struct binary_reader *reader)
{
    if (!reader)
        return;
    buf_fini(&reader->splitter.pending);
    buf_fini(&reader->headers);
    buf_fini(&reader->line);
    free(reader);
}

static void
take_headers(settle_stream *stream, settle_str headers)
{
    struct binary_reader *reader = stream->binary;

    if (str_equal(headers, buf_str(&reader->headers)))
        return;
    shapes_drop(&stream->shapes);
    buf_clear(&reader->headers);
    buf_add(&reader->headers, headers);
    if (reader->headers.failed)
        draft_fail_memory(&stream->draft);
    else if (!eventstream_read_fields(buf_str(&reader->headers), &reader->fields))
        draft_fail(&stream->draft, SETTLE_FAULT_MALFORMED, "a frame's headers cannot be read");
}

/*
 * The bytes of a chunk that is spelt just as Bedrock spells it, which needs no parser; or nothing.
 */
static settle_str
usual_bytes(settle_str payload)
{
    const settle_str start = STR("{\"bytes\":\""), padding = STR("\",\"p\":\""), end = STR("\"}");
    settle_str inner, rest;
    const char *quote;

    if (payload.size < start.size + end.size || !str_starts(payload, start.data) ||
        !str_ends(payload, end.data))
        return STR("");
    inner = str_between(payload.data + start.size, payload.data + payload.size - end.size);
    quote = memchr(inner.data, '"', inner.size);
    if (!quote)
        return inner;
    rest = str_between(quote, inner.data + inner.size);
    return str_starts(rest, padding.data) && str_is_made_of(str_after(rest, padding.size), "")
               ? str_between(inner.data, quote)
               : STR("");
}

static void
parse_chunk(settle_stream *stream, settle_str payload, struct buf *event)
{
    struct json *bytes = json_get(stream_parse(stream, payload, false), "bytes");
    struct buf unescaped = {0};
    settle_str text = json_body(bytes);

    if (bytes && bytes->has_escapes) {
        json_add_decoded(&unescaped, bytes);
        text = buf_str(&unescaped);
    }
    if (unescaped.failed)
        buf_fail(event);
    else if (!base64_decode(event, text) && !event->failed && stream->draft.ending != ENDING_CLOSED)
        draft_fail(&stream->draft, SETTLE_FAULT_MALFORMED, "a chunk's bytes are not base64");
    buf_fini(&unescaped);
}

static void
unwrap_chunk(settle_stream *stream, settle_str payload, struct buf *event)
{
    settle_str bytes = usual_bytes(payload);

    if (bytes.size == 0 || !base64_decode(event, bytes))
        parse_chunk(stream, payload, event);
}

/* InvokeModel wraps each of the model's own events in a chunk, as base64. */
static void
read_event(settle_stream *stream, settle_str payload)
{
    struct binary_reader *reader = stream->binary;
    bool is_chunk = str_is(reader->fields.event_type, "chunk"), is_one_line;
    struct buf *line = &reader->line;

    buf_clear(line);
    if (is_chunk)
        unwrap_chunk(stream, payload, line);
    else
        buf_add(line, payload);
    /* A shape ends in an LF, so one that matches a single line has matched all of it. */
    is_one_line = !memchr(buf_str(line).data, '\n', line->size);
    buf_add_char(line, '\n');
    if (line->failed)
        draft_fail_memory(&stream->draft);
    if (!stream->draft.has_failed && is_one_line && stream_match_shapes(stream, buf_str(line)) > 0)
        return;
    stream->shapes.frames++;
    if (!stream->draft.has_failed && str_trim(buf_str(line)).size > 0)
        stream_read_data(stream, str_trim(buf_str(line)),
                         is_chunk ? STR("") : reader->fields.event_type,
                         is_one_line ? buf_str(line) : STR(""), false);
}

static void
read_frame(settle_stream *stream, const struct eventstream_frame *frame)
{
    const struct eventstream_fields *fields = &stream->binary->fields;

    take_headers(stream, frame->headers);
    if (!stream->draft.has_failed && str_is(fields->message_type, "event") &&
        (fields->content_type.size == 0 || str_has(fields->content_type, "json"))) {
        read_event(stream, frame->payload);
        return;
    }
    stream->shapes.frames++;
    if (stream->draft.has_failed)
        return;
    if (str_is(fields->message_type, "exception"))
        stream_read_error(stream, frame->payload, fields->exception_type);
    else if (str_is(fields->message_type, "error"))
        stream_read_error(stream, fields->error_message, fields->error_code);
    else if (!str_is(fields->message_type, "event"))
        draft_fail(&stream->draft, SETTLE_FAULT_MALFORMED, "a frame is no event and no error");
}

static void
fail_with_flaw(settle_stream *stream, enum eventstream_result flaw)
{
    struct draft *draft = &stream->draft;

    if (flaw == EVENTSTREAM_NO_MEMORY)
        draft_fail_memory(draft);
    else if (flaw == EVENTSTREAM_PAST_MAX_BYTES)
        draft_fail_limit(draft, SETTLE_LIMIT_EVENT_BYTES);
    else if (flaw == EVENTSTREAM_PAST_OWN_LIMIT)
        draft_fail(draft, SETTLE_FAULT_TOO_LARGE,
                   "a frame is past AWS's limits of %d bytes of headers and %d of payload",
                   EVENTSTREAM_MOST_HEADER_BYTES, EVENTSTREAM_MOST_PAYLOAD_BYTES);
    else if (flaw == EVENTSTREAM_BAD_SIZES)
        draft_fail(draft, SETTLE_FAULT_MALFORMED, "a frame's sizes contradict each other");
    else if (flaw == EVENTSTREAM_BAD_LAST_CRC)
        draft_fail(draft, SETTLE_FAULT_MALFORMED, "a frame does not match its CRC");
    else if (stream->shapes.frames > 0 || stream->headers.says_binary)
        draft_fail(draft, SETTLE_FAULT_MALFORMED, "a frame's sizes do not match their CRC");
    else
        draft_fail(draft, SETTLE_FAULT_WRONG_FORMAT,
                   "the response is binary, but no event stream of AWS's");
}

uint64_t
binary_read_frames(settle_stream *stream, settle_str *input, bool halts)
{
    struct binary_reader *reader = stream->binary;
    uint64_t offset = reader->splitter.offset;

    while (input->size > 0 && !stream->draft.has_failed && !reader->has_lost_its_place) {
        struct eventstream_frame frame;
        enum eventstream_result result;

        offset = reader->splitter.offset;
        result = eventstream_split(&reader->splitter, input,
                                   (size_t)stream->limits.of[SETTLE_LIMIT_EVENT_BYTES], &frame);
        if (result == EVENTSTREAM_FRAME)
            read_frame(stream, &frame);
        else if (result != EVENTSTREAM_NEEDS_MORE)
            reader->has_lost_its_place = true;
        if (reader->has_lost_its_place && stream->draft.ending != ENDING_CLOSED)
            fail_with_flaw(stream, result);
        if (halts && stream->draft.ending != ENDING_NONE)
            break;
    }
    if (reader->has_lost_its_place)
        *input = STR("");
    buf_clear(&reader->line);
    buf_trim(&reader->line);
    buf_trim(&reader->splitter.pending);
    return offset;
}

/* Converse counts its tokens after its stop, so a cut there loses nothing of the answer. */
void
binary_read_rest(settle_stream *stream)
{
    if (stream->binary->splitter.pending.size > 0 && stream->draft.ending < ENDING_FINAL)
        draft_fail(&stream->draft, SETTLE_FAULT_CUT, "the stream ended inside a frame");
}
