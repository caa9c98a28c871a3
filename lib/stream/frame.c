/* The slow path: a unit goes through yajl to the dialect, and may teach a shape. */
#include "stream/internal.h"

#include "base/utf8.h"
#include "classify/error.h"
#include "sse/fields.h"

enum { MOST_STRAY_BYTES = 1024 };

static struct error_request
begin_error(settle_stream *stream, settle_str name)
{
    stream_begin_fault(stream);
    stream->has_server_fault = stream->draft.has_failed = true;
    return (struct error_request){stream->options.server_traits, stream->options.max_tokens,
                                  name.size > 0 ? name : buf_str(&stream->headers.error_name)};
}

static void
fail_with_error(settle_stream *stream, struct json *frame)
{
    struct error_request request = begin_error(stream, STR(""));

    error_read_json(frame, &request, &stream->draft.arena, &stream->fault);
}

void
stream_read_error(settle_stream *stream, settle_str body, settle_str name)
{
    struct error_request request = begin_error(stream, name);

    error_read_body(body, &request, &stream->draft.arena, &stream->fault);
}

/* Until a frame has shown the dialect, any may show that it is another. */
static void
recognise(settle_stream *stream, struct json *frame)
{
    stream->is_recognised = stream->dialect && stream->dialect->reader->recognises(frame);
    FOR_EACH_DIALECT (dialect) {
        if (stream->is_recognised || !dialect->reader->recognises(frame))
            continue;
        stream->is_recognised = true;
        if (stream->dialect)
            draft_fail(&stream->draft, SETTLE_FAULT_WRONG_FORMAT,
                       "the stream is in the dialect %s, not %s", dialect->name,
                       stream->dialect->name);
        else
            stream->dialect = dialect;
    }
    if (stream->is_recognised)
        draft_touch(&stream->draft);
}

static void
read_frame(settle_stream *stream, struct json *frame, settle_str name)
{
    if (str_is(name, "error") || error_in_frame(frame)) {
        if (stream->dialect && stream->dialect->reader->read_counts)
            stream->dialect->reader->read_counts(&stream->draft, frame);
        fail_with_error(stream, frame);
        return;
    }
    if (!stream->is_recognised)
        recognise(stream, frame);
    if (stream->dialect && !stream->draft.has_failed && stream->draft.ending != ENDING_CLOSED)
        stream->dialect->reader->read_frame(&stream->draft, frame, name);
}

struct json *
stream_parse(settle_stream *stream, settle_str text, bool is_last)
{
    struct draft *draft = &stream->draft;
    struct json *root;
    settle_status status = json_parse(&stream->tape, text, &root);

    if (status == SETTLE_ERR_NOMEM)
        draft_fail_memory(draft);
    else if (status == SETTLE_OK || draft->ending == ENDING_CLOSED)
        return root;
    else if (status == SETTLE_ERR_LIMIT)
        draft_fail_limit(draft, SETTLE_LIMIT_DEPTH);
    else if (is_last)
        draft_fail(draft, SETTLE_FAULT_CUT, "the stream ended inside a frame");
    else
        draft_fail(draft, SETTLE_FAULT_MALFORMED,
                   "a frame's data stops being JSON near its byte %zu", stream->tape.error_offset);
    return NULL;
}

/* Learns from a frame that changed nothing that shapes rest on; any other drops them. */
static void
read_and_learn(settle_stream *stream, struct json *frame, settle_str name, settle_str learnable)
{
    struct draft *draft = &stream->draft;
    char state_before[DRAFT_STATE_BYTES];
    bool is_idle;

    memcpy(state_before, draft->state, sizeof state_before);
    draft->has_changed = false;
    draft->effect.payload = NULL;
    draft->effect.counter_count = 0;
    read_frame(stream, frame, name);
    if (draft->has_changed || draft->has_failed ||
        memcmp(state_before, draft->state, sizeof state_before) != 0) {
        shapes_drop(&stream->shapes);
        stream->was_idle = false;
        return;
    }
    /* Most frames that do nothing come once, so they are learned only when they come in a row. */
    is_idle = !draft->effect.payload;
    if (learnable.size > 0 && !stream->learns_no_shapes && (!is_idle || stream->was_idle))
        shapes_learn(&stream->shapes, learnable, frame, &draft->effect);
    stream->was_idle = is_idle;
}

/* Reads a frame, or an array of them, as Gemini answers when it is not asked to stream. */
static void
read_document_root(settle_stream *stream, struct json *root)
{
    shapes_drop(&stream->shapes);
    if (root->type == JSON_OBJECT)
        read_frame(stream, root, STR(""));
    JSON_EACH (frame, root)
        if (!stream->draft.has_failed)
            read_frame(stream, frame, STR(""));
}

void
stream_read_data(settle_stream *stream, settle_str data, settle_str name, settle_str learnable,
                 bool is_last)
{
    struct json *frame = stream_parse(stream, data, is_last);

    if (!frame)
        return;
    if (frame->type == JSON_OBJECT)
        read_and_learn(stream, frame, name, learnable);
    else if (json_first(frame, JSON_ARRAY))
        read_document_root(stream, frame);
    else if (frame->type != JSON_NULL && stream->draft.ending != ENDING_CLOSED)
        draft_fail(&stream->draft, SETTLE_FAULT_MALFORMED, "a frame's data is no JSON object");
}

static void
read_fields(settle_stream *stream, const struct sse_fields *fields, settle_str unit, bool is_last)
{
    settle_str data = str_trim(fields->data);

    if (stream->document.size > 0) {
        draft_fail(&stream->draft, SETTLE_FAULT_MALFORMED,
                   "JSON outside the frames was left unfinished");
    } else if (str_is(fields->type, "error") && !str_starts(data, "{")) {
        stream_read_error(stream, data, STR(""));
    } else if (str_is(data, "[DONE]")) {
        shapes_drop(&stream->shapes);
        if (stream->dialect && stream->dialect->reader->read_done &&
            stream->draft.ending != ENDING_CLOSED)
            stream->dialect->reader->read_done(&stream->draft);
    } else if (data.size > 0 && data.data[0] != ':' &&
               !(is_last && str_equal(data, str_prefix(STR("[DONE]"), data.size)))) {
        stream_read_data(stream, data, fields->type,
                         fields->is_joined || fields->has_strays ? STR("") : unit, is_last);
    }
}

static void
read_document(settle_stream *stream, bool is_last)
{
    struct json *root = stream_parse(stream, buf_str(&stream->document), is_last);

    stream->shapes.frames++;
    if (root)
        read_document_root(stream, root);
    /* JSON that is no dialect's answer can only be some server's way to word an error. */
    if (root && !stream->is_recognised && !stream->draft.has_failed)
        fail_with_error(stream, root);
    buf_clear(&stream->document);
    stream->document_lexer = (struct json_lexer){0};
}

/* A whole message, or an error that Gemini writes into its stream without "data:". */
static void
add_to_document(settle_stream *stream, settle_str line)
{
    shapes_drop(&stream->shapes);
    buf_add(&stream->document, line);
    buf_add_char(&stream->document, '\n');
    if (stream->document.failed)
        draft_fail_memory(&stream->draft);
    else if (stream->document.size > stream->splitter.max_bytes)
        draft_fail_limit(&stream->draft, SETTLE_LIMIT_EVENT_BYTES);
    else if (json_is_closed(&stream->document_lexer, buf_str(&stream->document)))
        read_document(stream, false);
}

/* What a first line that is no field says of the whole. These are not quoted: they hold keys. */
static const char *
other_format(settle_str line)
{
    if (str_starts(line, "HTTP/"))
        return "an HTTP response with its headers, not a body";
    if (str_starts(line, "* ") || str_starts(line, "> POST "))
        return "the log of curl -v; save it with curl -sN -i";
    return str_starts(line, "% Total")
               ? "mixed with curl's progress meter; save it with curl -sN -i"
               : NULL;
}

static void
read_stray(settle_stream *stream, settle_str line)
{
    bool is_first = stream->shapes.frames == 0 && stream->first_stray.size == 0;
    settle_str text = str_trim(line);

    if (stream->document.size > 0 || str_starts(text, "{") || (is_first && str_starts(text, "["))) {
        add_to_document(stream, line);
    } else if (str_starts(line, "error:")) {
        /* llama.cpp before September 2025 */
        stream_read_error(stream,
                          text.size > strlen("error:") ? str_after(text, strlen("error:")) : text,
                          STR(""));
    } else if (is_first && other_format(text)) {
        draft_fail(&stream->draft, SETTLE_FAULT_WRONG_FORMAT, "the response is %s",
                   other_format(text));
    } else if (is_first && str_starts(text, "<")) {
        stream->state = STREAM_ERROR_BODY;
        buf_add(&stream->document,
                str_prefix(text, (size_t)stream->limits.of[SETTLE_LIMIT_ERROR_BYTES] - 1));
        buf_add_char(&stream->document, '\n');
    } else if (text.size > 0) {
        stream->ignored_lines++;
        if (is_first)
            stream->first_stray =
                utf8_copy_mended(&stream->draft.arena, str_prefix(text, MOST_STRAY_BYTES));
    }
}

void
stream_read_unit(settle_stream *stream, struct sse_unit unit, bool is_last)
{
    const struct scans *scans = stream->splitter.scans;
    settle_str rest = unit.bytes, line;
    struct sse_fields fields;

    sse_read_fields(scans, unit, &stream->joined, &fields);
    if (stream->joined.failed)
        draft_fail_memory(&stream->draft);
    if (fields.data.data && !stream->draft.has_failed) {
        stream->shapes.frames++;
        read_fields(stream, &fields, unit.bytes, is_last);
    } else if (str_is(fields.type, "error") && !fields.has_strays && !stream->draft.has_failed) {
        stream_read_error(stream, STR(""), STR(""));
    }
    while (fields.has_strays && stream->state == STREAM_FRAMES && !stream->draft.has_failed &&
           sse_next_stray(scans, &rest, &line))
        read_stray(stream, line);
    buf_clear(&stream->joined);
}

void
stream_read_rest(settle_stream *stream)
{
    struct draft *draft = &stream->draft;

    if (stream->binary)
        binary_read_rest(stream);
    else if (stream->state == STREAM_FRAMES && !draft->has_failed)
        stream_read_unit(stream, sse_split_rest(&stream->splitter), true);
    if (stream->document.failed)
        draft_fail_memory(draft);
    if (draft->has_failed)
        return;
    if (stream->state == STREAM_ERROR_BODY)
        stream_read_error(stream, buf_str(&stream->document), STR(""));
    else if (stream->document.size > 0)
        read_document(stream, true);
    else if (stream->shapes.frames == 0 && stream->first_stray.size > 0)
        draft_fail(draft, SETTLE_FAULT_MALFORMED, "the response is no event stream; it begins: %s",
                   stream->first_stray.data);
    else if (stream->shapes.frames == 0)
        draft_fail(draft, SETTLE_FAULT_CUT, "the response %s",
                   stream->size == 0 ? "is empty" : "has no frames");
    else if (!stream->dialect)
        draft_fail(draft, SETTLE_FAULT_CUT, "the stream ended before any frame of a known dialect");
}
