#include "stream/internal.h"

#include "base/utf8.h"

#include <stdlib.h>

void
stream_set_limits(settle_stream *stream, const struct limits *limits)
{
    stream->limits = *limits;
    stream->splitter.max_bytes = stream->shapes.max_frame_bytes =
        (size_t)limits->of[SETTLE_LIMIT_EVENT_BYTES];
    stream->draft.sink.content_room = (size_t)limits->of[SETTLE_LIMIT_CONTENT_BYTES];
    stream->tape.max_depth = (size_t)limits->of[SETTLE_LIMIT_DEPTH];
}

void
stream_use_scans(settle_stream *stream, const struct scans *scans,
                 const struct json_scans *json_scans)
{
    stream->splitter.scans = scans;
    stream->tape.scans = json_scans;
}

settle_status
stream_open(settle_stream **out, const struct stream_options *options)
{
    settle_dialect dialect = options->dialect;
    settle_stream *stream;

    *out = NULL;
    if (dialect != SETTLE_DIALECT_AUTO && !dialect_of(dialect))
        return SETTLE_ERR_USAGE;
    stream = calloc(1, sizeof *stream);
    if (!stream)
        return SETTLE_ERR_NOMEM;
    stream->dialect = dialect_of(dialect);
    stream->shapes.sink = &stream->draft.sink;
    stream->usage = USAGE_UNREPORTED;
    stream->request_id = "";
    stream->options = *options;
    stream->recorder.sink = options->capture;
    stream->headers.date_ms = options->date_ms;
    draft_init(&stream->draft, &stream->limits, &stream->tape);
    stream->draft.aliases = options->aliases;
    stream->draft.last_number = options->last_block;
    stream_set_limits(stream, options->limits ? options->limits : &default_limits);
    stream_use_scans(stream, scans_best(), json_scans_best());
    if (stream->draft.has_failed) {
        settle_stream_free(stream);
        return SETTLE_ERR_NOMEM;
    }
    *out = stream;
    return SETTLE_OK;
}

settle_status
settle_stream_new(settle_stream **out, settle_dialect dialect)
{
    return stream_open(out, &(struct stream_options){.dialect = dialect});
}

void
settle_stream_free(settle_stream *stream)
{
    if (!stream)
        return;
    shapes_drop(&stream->shapes);
    draft_fini(&stream->draft);
    settle_message_free(stream->message);
    json_tape_fini(&stream->tape);
    recorder_fini(&stream->recorder);
    binary_free(stream->binary);
    buf_fini(&stream->splitter.pending);
    buf_fini(&stream->joined);
    buf_fini(&stream->document);
    headers_fini(&stream->headers);
    free(stream);
}

void
settle_stream_on_event(settle_stream *stream, settle_event_fn *fn, void *user)
{
    stream->draft.sink.on_event = fn;
    stream->draft.sink.user = user;
}

static bool
has_begun(const settle_stream *stream)
{
    return stream->size > 0 || stream_has_ended(stream);
}

settle_status
settle_stream_set_limit(settle_stream *stream, settle_limit limit, int64_t value)
{
    struct limits limits = stream->limits;

    if (has_begun(stream) || !limits_set(&limits, limit, value))
        return SETTLE_ERR_USAGE;
    stream_set_limits(stream, &limits);
    return SETTLE_OK;
}

void
settle_stream_set_max_tokens(settle_stream *stream, int64_t max_tokens)
{
    stream->options.max_tokens = max_tokens;
}

void
settle_stream_set_status(settle_stream *stream, int status)
{
    if (has_begun(stream))
        return;
    stream->other_activity++;
    stream->headers.status = status;
    stream->state = status >= 300 ? STREAM_ERROR_BODY : STREAM_FRAMES;
    if (stream->options.capture.fn)
        recorder_status(&stream->recorder, status);
}

void
settle_stream_add_header(settle_stream *stream, const char *name, size_t name_size,
                         const char *value, size_t value_size)
{
    settle_str name_str = {name, name_size}, value_str = {value, value_size};

    stream->other_activity += name_size + value_size;
    if (!has_begun(stream) && stream->options.keeps_headers)
        headers_keep(&stream->headers, name_str, value_str);
    if (!has_begun(stream) && headers_add(&stream->headers, name_str, value_str) &&
        stream->options.capture.fn)
        recorder_header(&stream->recorder, name_str, str_trim(value_str));
}

static inline void
take_matches(settle_stream *stream, settle_str *input)
{
    size_t size = sse_is_between_units(&stream->splitter) ? stream_match_shapes(stream, *input) : 0;

    stream->splitter.offset += size;
    *input = str_after(*input, size);
}

/* An open stream stays small between reads. With a shape, it is unlikely to need its tape soon. */
static void
trim(settle_stream *stream)
{
    if (stream->shapes.last)
        json_tape_fini(&stream->tape);
    else
        json_tape_trim(&stream->tape);
    buf_trim(&stream->splitter.pending);
    buf_trim(&stream->joined);
    buf_trim(&stream->document);
}

/* Reads units while they are frames, and gives the offset of the last. It may halt at an ending. */
static uint64_t
read_frames(settle_stream *stream, settle_str *input, bool halts)
{
    struct sse_splitter *splitter = &stream->splitter;
    struct sse_unit unit = {.offset = splitter->offset};

    while (input->size > 0 && stream->state == STREAM_FRAMES && !stream->draft.has_failed) {
        bool is_straddling = !sse_is_between_units(splitter);
        settle_status status = sse_split(splitter, input, &unit);

        if (status != SETTLE_OK) {
            if (status == SETTLE_ERR_LIMIT)
                draft_fail_limit(&stream->draft, SETTLE_LIMIT_EVENT_BYTES);
            draft_fail_memory(&stream->draft);
            return splitter->offset;
        }
        if (!unit.bytes.data)
            break;
        if (!is_straddling || stream_match_shapes(stream, unit.bytes) == 0)
            stream_read_unit(stream, unit, false);
        if (halts && stream->draft.ending != ENDING_NONE)
            break;
        if (!stream->draft.has_failed)
            take_matches(stream, input);
    }
    return unit.offset;
}

/* No text starts with a NUL, and every binary frame of under 16 MiB does. */
static void
choose_framing(settle_stream *stream, char first)
{
    if (stream->state != STREAM_FRAMES || (!stream->headers.says_binary && first != '\0'))
        return;
    stream->binary = binary_new();
    stream->recorder.is_binary = true;
    if (!stream->binary)
        draft_fail_memory(&stream->draft);
}

/* Its first two bytes show a body that is not text at all. */
static void
check_encoding(settle_stream *stream, settle_str input)
{
    size_t known = MIN((size_t)stream->size, sizeof stream->start);
    settle_str start = {stream->start, sizeof stream->start};
    const char *encoding;

    memcpy(stream->start + known, input.data, MIN(input.size, start.size - known));
    if (known + input.size < start.size || stream->state != STREAM_FRAMES)
        return;
    /* In UTF-16 a first NUL has a character after it. */
    if (stream->binary && (stream->headers.says_binary || (unsigned char)start.data[1] < '\t'))
        return;
    encoding = utf8_other_encoding(start);
    if (encoding)
        draft_fail(&stream->draft, SETTLE_FAULT_WRONG_FORMAT, "the response is %s", encoding);
}

static settle_status
keep_error_body(settle_stream *stream, settle_str input)
{
    size_t most = (size_t)stream->limits.of[SETTLE_LIMIT_ERROR_BYTES];

    sse_pass_late_lf(&stream->splitter, &input);
    buf_add(&stream->document, str_prefix(input, most - MIN(most, stream->document.size)));
    return stream->document.size >= most || stream->document.failed ? settle_stream_finish(stream)
                                                                    : SETTLE_OK;
}

/* `unread` gets the size of what follows the unit at which it failed or halted. */
static settle_status
feed(settle_stream *stream, const void *bytes, size_t size, bool halts, size_t *unread)
{
    uint64_t room = (uint64_t)stream->limits.of[SETTLE_LIMIT_RESPONSE_BYTES] - stream->size,
             offset = 0;
    settle_str input = {bytes, (size_t)MIN(size, room)};

    if (stream_has_ended(stream))
        return stream->state == STREAM_VALID ? SETTLE_ERR_USAGE : stream_status(stream);
    if (size == 0)
        return SETTLE_OK;
    if (stream->size == 0)
        choose_framing(stream, input.data[0]);
    if (stream->size < sizeof stream->start)
        check_encoding(stream, input);
    if (stream->options.capture.fn &&
        !recorder_body(&stream->recorder, input, &stream->options.secrets, true))
        draft_fail_memory(&stream->draft);
    stream->size += input.size;
    if (stream->draft.has_failed)
        return stream_conclude(stream, 0);
    if (!stream->binary)
        take_matches(stream, &input);
    if (input.size > 0) {
        offset = (stream->binary ? binary_read_frames : read_frames)(stream, &input, halts);
        trim(stream);
    }
    if (stream->draft.has_failed || (halts && stream->draft.ending != ENDING_NONE)) {
        *unread = input.size + (size - (size_t)MIN(size, room));
        stream->size -= input.size;
    }
    if (stream->draft.has_failed)
        return stream_conclude(stream, offset);
    if (stream->state == STREAM_ERROR_BODY && keep_error_body(stream, input) != SETTLE_OK)
        return stream_status(stream);
    if (size - *unread <= room)
        return SETTLE_OK;
    draft_fail_limit(&stream->draft, SETTLE_LIMIT_RESPONSE_BYTES);
    return stream_conclude(stream, stream->size);
}

settle_status
settle_stream_feed(settle_stream *stream, const void *bytes, size_t size)
{
    size_t unread = 0;

    return feed(stream, bytes, size, false, &unread);
}

size_t
stream_feed_to_ending(settle_stream *stream, settle_str input)
{
    size_t unread = 0;

    feed(stream, input.data, input.size, true, &unread);
    return input.size - unread;
}

/* An error's body is judged as a whole, wherever the reading of it stopped. */
static uint64_t
end_offset(const settle_stream *stream)
{
    return stream->state == STREAM_ERROR_BODY ? 0 : stream->size;
}

settle_status
settle_stream_finish(settle_stream *stream)
{
    if (stream_has_ended(stream))
        return stream_status(stream);
    stream_read_rest(stream);
    return stream_conclude(stream, end_offset(stream));
}

settle_status
settle_stream_abort(settle_stream *stream, settle_fault_kind kind, const char *message)
{
    if (stream_has_ended(stream))
        return stream_status(stream);
    stream_read_rest(stream);
    /* The transport knows best why a stream has stopped short, unless the server has said why. */
    if (stream->draft.ending < ENDING_FINAL && !stream->has_server_fault &&
        !stream->draft.stop.is_fault) {
        stream->draft.has_failed &= stream->draft.fault != SETTLE_FAULT_CUT;
        draft_fail(&stream->draft, kind, "%s", message);
    }
    return stream_conclude(stream, end_offset(stream));
}

const settle_message *
settle_stream_message(const settle_stream *stream)
{
    return stream->state == STREAM_VALID ? stream->message : NULL;
}

const settle_fault *
settle_stream_fault(const settle_stream *stream)
{
    return stream->state == STREAM_FAULTED ? &stream->fault.view : NULL;
}

const settle_decision *
settle_stream_decision(const settle_stream *stream)
{
    return stream_has_ended(stream) ? &stream->decision : NULL;
}

const settle_usage *
settle_stream_usage(const settle_stream *stream)
{
    return &stream->usage;
}

settle_dialect
settle_stream_dialect(const settle_stream *stream)
{
    return stream->dialect ? stream->dialect->id : SETTLE_DIALECT_AUTO;
}
