#include "serve/trace.h"

#include "shell/input.h"
#include "shell/print.h"

#include <stdlib.h>

static void
on_status(int status, void *user)
{
    struct trace *trace = user;

    trace->status = status;
}

static bool
is_named(settle_str name, const char *wanted)
{
    return name.size == strlen(wanted) && strncasecmp(name.data, wanted, name.size) == 0;
}

static void
on_header(settle_str name, settle_str value, void *user)
{
    struct trace *trace = user;

    if (is_named(name, "connection") || is_named(name, "keep-alive"))
        return;
    if (is_named(name, "content-type"))
        trace->has_content_type = true;
    fprintf(trace->headers.file, "%.*s: %.*s\r\n", (int)name.size, name.data, (int)value.size,
            value.data);
}

static void
on_body(settle_str piece, void *user)
{
    struct trace *trace = user;

    fwrite(piece.data, 1, piece.size, trace->body.file);
}

static const char *
sniff_content_type(settle_str body)
{
    char first = *str_without_indent(str_without_mark(body)).data;

    if (first == '{' || first == '[')
        return "application/json";
    return first == '<' ? "text/html" : "text/event-stream";
}

static void
on_frame(const settle_sse_frame *frame, void *user)
{
    struct trace *trace = user;

    if (frame->kind == SETTLE_SSE_STRAY)
        return;
    trace->frame_starts = array_grow(trace->frame_starts, trace->frame_count, sizeof(size_t));
    trace->frame_starts[trace->frame_count++] = (size_t)frame->offset;
}

static void
find_frames(struct trace *trace, settle_str body)
{
    settle_sse *sse;

    must_succeed(settle_sse_new(&sse, body.size, on_frame, trace));
    must_succeed(settle_sse_feed(sse, body.data, body.size));
    must_succeed(settle_sse_finish(sse));
    settle_sse_free(sse);
}

static bool
unpack(struct trace *trace, const char *path, settle_str saved)
{
    static const settle_capture_sink sink = {sizeof sink, on_status, on_header, on_body};
    settle_status status = settle_capture_unpack(saved.data, saved.size, &sink, trace);
    settle_str body = text_str(&trace->body);

    if (status == SETTLE_ERR_INPUT)
        return complain("%s starts as an HTTP response, but is not one", input_name(path));
    must_succeed(status);
    if (!trace->has_content_type)
        fprintf(trace->headers.file, "Content-Type: %s\r\n", sniff_content_type(body));
    find_frames(trace, body);
    return true;
}

bool
trace_load(struct trace *trace, const char *path)
{
    struct text saved;
    bool is_loaded;

    *trace = (struct trace){.status = 200};
    text_open(&trace->headers);
    text_open(&trace->body);
    is_loaded = input_read(path, &saved) && unpack(trace, path, text_str(&saved));
    text_close(&saved);
    return is_loaded;
}

size_t
trace_frames_size(const struct trace *trace, size_t count)
{
    if (count == 0)
        return 0;
    return count < trace->frame_count ? trace->frame_starts[count] : trace->body.size;
}

void
trace_release(struct trace *trace)
{
    text_close(&trace->headers);
    text_close(&trace->body);
    free(trace->frame_starts);
}
