#include "capture/series.h"

#include "base/bytes.h"
#include "base/utf8.h"
#include "classify/error.h"
#include "sse/split.h"
#include "stream/stream.h"
#include "json/lexer.h"

/* What `{"type":"message_start"` begins with in base64, as Bedrock wraps Claude's frames. */
#define WRAPPED_MESSAGE_START "eyJ0eXBlIjoibWVzc2FnZV9zdGFydC"

enum { LENGTH_BYTES = 4, SMALLEST_BINARY_FRAME = 16 };

/* A frame, a JSON document outside any frame, or a line that is neither. */
struct unit {
    settle_str bytes;
    settle_str name, data;
    struct json *frame; /* The data, or the first element of an array; NULL if it is not JSON. */
    bool is_document;
    bool is_whole;
};

/* A line such as "[Process exited]" starts none. */
static bool
starts_document(settle_str input)
{
    settle_str text = str_without_prefix(input, UTF8_BOM);

    while (str_starts(text, " ") || str_starts(text, "\t"))
        text = str_after(text, 1);
    if (!str_starts(text, "["))
        return str_starts(text, "{");
    do
        text = str_after(text, 1);
    while (text.size > 0 && is_space(text.data[0]));
    return text.size == 0 || str_starts(text, "{");
}

static void
find_document(struct unit *unit, settle_str input)
{
    struct json_lexer lexer = {0};

    unit->is_document = true;
    unit->is_whole = json_is_closed(&lexer, input);
    unit->bytes = unit->is_whole ? str_prefix(input, lexer.at) : input;
    unit->data = str_without_prefix(unit->bytes, UTF8_BOM);
}

static void
find_binary_frame(struct unit *unit, settle_str input)
{
    uint64_t size = input.size < LENGTH_BYTES ? 0 : read_big_endian(input.data, LENGTH_BYTES);

    size = MAX(size, (uint64_t)SMALLEST_BINARY_FRAME);
    unit->is_whole = size <= input.size;
    unit->bytes = unit->is_whole ? str_prefix(input, (size_t)size) : input;
}

static void
find_frame(struct series *series, struct unit *unit, settle_str input, bool is_last)
{
    struct sse_splitter splitter = {.scans = scans_best(), .max_bytes = SIZE_MAX};
    settle_str rest = input;
    struct sse_unit found;
    struct sse_fields fields;

    series->joined.failed |= sse_split(&splitter, &rest, &found) != SETTLE_OK;
    /* After a CR at the end of the input, an LF may still belong to the unit. */
    unit->is_whole = found.bytes.data && (!splitter.after_cr || is_last);
    unit->bytes = str_prefix(input, input.size - rest.size);
    buf_fini(&splitter.pending);
    if (!unit->is_whole && !is_last)
        return;
    found = (struct sse_unit){.bytes = str_without_prefix(unit->bytes, UTF8_BOM)};
    sse_read_fields(splitter.scans, found, &series->joined, &fields);
    unit->name = fields.type;
    unit->data = fields.data;
}

/* Whether the next unit is all there, or else is all that there will be of it. */
static bool
find_unit(struct series *series, struct unit *unit, settle_str input, bool is_last)
{
    settle_status status;

    if (series->is_binary)
        find_binary_frame(unit, input);
    else if (starts_document(input))
        find_document(unit, input);
    else
        find_frame(series, unit, input, is_last);
    if (!unit->is_whole && !is_last)
        return false;
    series->tape.max_depth = JSON_MAX_DEPTH;
    status = unit->data.size > 0 ? json_parse(&series->tape, str_trim(unit->data), &unit->frame)
                                 : SETTLE_ERR_INPUT;
    series->joined.failed |= status == SETTLE_ERR_NOMEM;
    if (status != SETTLE_OK)
        unit->frame = NULL;
    else if (json_first(unit->frame, JSON_ARRAY))
        unit->frame++;
    return true;
}

static const struct dialect *
dialect_shown_by(struct json *frame)
{
    FOR_EACH_DIALECT (dialect)
        if (frame && dialect->reader->recognises(frame))
            return dialect;
    return NULL;
}

static bool
is_error(struct json *frame)
{
    if (!json_has_type(frame, JSON_OBJECT))
        return false;
    if (error_in_frame(frame))
        return true;
    JSON_EACH_MEMBER (key, frame)
        if (!json_is_any(key, NAMES("message", "Message", "msg", "detail", "title", "code", "param",
                                    "type", "__type", "status", "statusCode", "request_id")))
            return false;
    return json_has_text(json_get(frame, "message")) || json_get(frame, "Message") ||
           json_get(frame, "msg") || json_get(frame, "detail");
}

/* For JSON that is cut or broken, whose first member is all that there is to go by. */
static bool
starts_as_response(settle_str text)
{
    static const char *const names[] = {"id\"",
                                        "type\"",
                                        "object\"",
                                        "model\"",
                                        "role\"",
                                        "content\"",
                                        "container\"",
                                        "choices\"",
                                        "created",
                                        "candidates\"",
                                        "background\"",
                                        "output\"",
                                        "metrics\"",
                                        "promptFeedback\"",
                                        "usage",
                                        "error\"",
                                        "message\"",
                                        "detail\"",
                                        "system_fingerprint\""};

    while (text.size > 0 && (is_space(text.data[0]) || strchr("[{\"", text.data[0])))
        text = str_after(text, 1);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (str_starts(text, names[i]) || str_equal(text, str_prefix(str_of(names[i]), text.size)))
            return true;
    return false;
}

static bool
is_foreign(const struct unit *unit)
{
    if (!unit->frame)
        return !starts_as_response(unit->data);
    return !dialect_shown_by(unit->frame) && !is_error(unit->frame);
}

/* The key of the response's id, or 0 if the frame has none. */
static int64_t
id_key_of(struct json *frame)
{
    struct json *id = json_get(frame, json_get(frame, "candidates") ? "responseId" : "id");

    return json_has_text(id) ? str_key(json_body(id)) : 0;
}

/*
 * Chat Completions and Gemini have no frame for a start, and some of their servers go on after a
 * finish. So it takes another id, the first frame over again, or content after the close.
 */
static bool
choice_opens(const struct series *series, const struct unit *unit)
{
    struct json *choice = json_find(unit->frame, "/choices/0"), *delta = json_get(choice, "delta"),
                *candidate = json_find(unit->frame, "/candidates/0");
    bool has_content = json_has_text(json_get(delta, "content")) || json_get(delta, "tool_calls") ||
                       json_has_text(json_get(delta, "reasoning_content"));
    bool has_role = json_get(delta, "role") && !json_get(unit->frame, "usage");
    bool is_finish =
        json_has_text(json_get(choice, "finish_reason")) || json_get(candidate, "finishReason");
    int64_t id_key = id_key_of(unit->frame);
    bool has_other_id = id_key != 0 && series->id_key != 0 && id_key != series->id_key;

    if (!choice && !candidate)
        return false;
    if (dialect_shown_by(unit->frame) != series->dialect ||
        str_key(unit->data) == series->first_key)
        return true;
    if (candidate)
        return has_other_id ||
               (id_key == 0 && !is_finish && json_find(candidate, "/content/parts/0"));
    if (!delta)
        return unit->is_document && json_get(choice, "message");
    if (series->is_closed)
        return has_content || (has_role && !is_finish);
    return !is_finish && (has_other_id ? has_content || has_role : id_key == 0 && has_role);
}

static bool
type_opens(const struct series *series, settle_str type)
{
    if (str_is(type, "message_start") || str_is(type, "response.created"))
        return true;
    return series->is_closed &&
           (str_is(type, "content_block_start") || str_is(type, "response.output_item.added"));
}

/* The file ends in the middle of this unit. */
static bool
rest_opens(const struct series *series, const struct unit *unit)
{
    if (!series->is_closed && series->dialect != dialect_of(SETTLE_DIALECT_GEMINI))
        return false;
    if (unit->name.size == 0)
        return unit->data.data && !str_starts(unit->data, "[");
    return str_equal(unit->name, str_prefix(STR("message_start"), unit->name.size)) ||
           str_equal(unit->name, str_prefix(STR("response.created"), unit->name.size));
}

static bool
opens_response(const struct series *series, const struct unit *unit)
{
    struct json *type = json_get(unit->frame, "type");

    if (series->is_binary)
        return str_has(unit->bytes, "messageStart") || str_has(unit->bytes, WRAPPED_MESSAGE_START);
    if (series->state == SERIES_FOREIGN)
        return dialect_shown_by(unit->frame) != NULL;
    if (unit->is_document && !dialect_shown_by(unit->frame)) {
        /* Gemini writes an error into its stream as a document. */
        if (!series->is_document && series->dialect == dialect_of(SETTLE_DIALECT_GEMINI))
            return false;
        return series->is_document || !is_foreign(unit);
    }
    if (!unit->frame)
        return !unit->is_whole && rest_opens(series, unit);
    if (json_get(unit->frame, "messageStart"))
        return true;
    if (unit->is_document &&
        (json_is(type, "message") || json_is(json_get(unit->frame, "object"), "response") ||
         json_get(unit->frame, "output") || str_starts(str_trim(unit->data), "[")))
        return true;
    return type_opens(series, type ? json_body(type) : unit->name) || choice_opens(series, unit);
}

/* A stream reads a document at the end of its line, which another may share. */
static void
feed_unit(settle_stream *stream, const struct unit *unit)
{
    settle_status sticks_in_stream = settle_stream_feed(stream, unit->bytes.data, unit->bytes.size);

    if (sticks_in_stream == SETTLE_OK && unit->is_document && unit->is_whole)
        stream_feed_to_ending(stream, STR("\n"));
}

/* A stream that has failed reads no more, so a fresh one tells whether a frame is terminal. */
static void
scout_for_ending(struct series *series, settle_dialect dialect, const struct unit *unit)
{
    settle_stream *scout;

    if (settle_stream_new(&scout, dialect) != SETTLE_OK) {
        buf_fail(&series->joined);
        return;
    }
    feed_unit(scout, unit);
    series->is_closed = stream_progress(scout).is_closed;
    if (stream_progress(scout).has_signalled)
        series->state = SERIES_TRAILING;
    settle_stream_free(scout);
}

static void
follow(struct series *series, const settle_stream *stream)
{
    struct stream_progress progress = stream_progress(stream);

    series->is_closed |= progress.is_closed;
    if (progress.has_signalled)
        series->state = SERIES_TRAILING;
    else if (progress.has_ended)
        series->state = SERIES_BROKEN;
}

static void
read_opening(struct series *series, settle_stream *stream, const struct unit *unit)
{
    if (!series->has_begun && unit->is_document && is_foreign(unit)) {
        stream_fail(stream, SETTLE_FAULT_WRONG_FORMAT,
                    unit->frame ? "it is JSON, but neither a model's answer nor a server's error"
                                : "it is JSON that is cut or broken, and starts as no answer does");
        series->state = SERIES_FOREIGN;
        return;
    }
    if (!series->has_begun)
        series->is_document = unit->is_document;
    series->has_begun |= unit->data.size > 0;
    series->dialect = dialect_shown_by(unit->frame);
    /* Azure's first frame has no choices and an empty id. */
    if (series->dialect &&
        (!json_get(unit->frame, "choices") || json_find(unit->frame, "/choices/0"))) {
        series->first_key = str_key(unit->data);
        series->id_key = id_key_of(unit->frame);
        series->state = SERIES_RUNNING;
    }
    feed_unit(stream, unit);
    follow(series, stream);
}

/* Returns false if the unit is the next response's. */
static bool
read_unit(struct series *series, settle_stream *stream, const struct unit *unit)
{
    if (series->state == SERIES_OPENING) {
        read_opening(series, stream, unit);
    } else if (series->state == SERIES_BROKEN) {
        scout_for_ending(series, settle_stream_dialect(stream), unit);
    } else if (opens_response(series, unit)) {
        return false;
    } else if (series->state == SERIES_TRAILING) {
        feed_unit(stream, unit);
        series->is_closed |= str_is(str_trim(unit->data), "[DONE]");
    }
    return true;
}

static bool
is_past_a_limit(const settle_stream *stream)
{
    const settle_fault *fault = settle_stream_fault(stream);

    return fault &&
           (fault->kind == SETTLE_FAULT_TOO_LARGE || fault->kind == SETTLE_FAULT_NO_MEMORY);
}

bool
series_take(struct series *series, settle_stream *stream, settle_str *input, bool is_last)
{
    if (series->state == SERIES_OPENING && stream_progress(stream).activity == 0 &&
        input->size > 0 && input->data[0] == '\0') {
        series->is_binary = true;
        series->state = SERIES_RUNNING;
    }
    while (input->size > 0 && !is_past_a_limit(stream) && !series->joined.failed) {
        struct unit unit = {0};

        if (series->state == SERIES_RUNNING) {
            *input = str_after(*input, stream_feed_to_ending(stream, *input));
            follow(series, stream);
        } else if (find_unit(series, &unit, *input, is_last)) {
            if (!read_unit(series, stream, &unit))
                return true;
            *input = str_after(*input, unit.bytes.size);
        } else if (input->size <= SSE_DEFAULT_MAX_BYTES) {
            break;
        } else if (series->state == SERIES_OPENING) {
            series->state = SERIES_RUNNING; /* The stream's own limit decides. */
        } else if (series->state == SERIES_TRAILING && !stream_progress(stream).has_ended) {
            return true;
        } else {
            *input = STR("");
        }
    }
    if (series->joined.failed)
        stream_overrule(stream, SETTLE_FAULT_NO_MEMORY, settle_status_text(SETTLE_ERR_NOMEM));
    if (is_past_a_limit(stream))
        *input = STR("");
    return false;
}

void
series_fini(struct series *series)
{
    json_tape_fini(&series->tape);
    buf_fini(&series->joined);
}
