#include "serve/trace.h"

#include "recorded/heads.h"
#include "shell/print.h"

#include <stdlib.h>

enum { LARGEST_TRACE = 1 << 30 };

static void
on_status(int status, void *user)
{
    struct trace *trace = user;

    trace->status = status;
}

static void
add_header(struct trace *trace, settle_str name, settle_str value)
{
    bytes_add(&trace->headers, name);
    bytes_add_text(&trace->headers, ": ");
    bytes_add(&trace->headers, value);
    bytes_add_text(&trace->headers, "\r\n");
}

static void
on_header(settle_str name, settle_str value, void *trace)
{
    if (!str_is_any(name, WORD_LIST("connection", "keep-alive")))
        add_header(trace, name, value);
}

static void
on_body(settle_str piece, void *user)
{
    struct trace *trace = user;

    bytes_add(&trace->body, piece);
}

static void
add_frame(struct trace *trace, size_t start)
{
    trace->frame_starts = array_grow(trace->frame_starts, trace->frame_count, sizeof(size_t));
    trace->frame_starts[trace->frame_count++] = start;
}

static void
on_frame(const settle_sse_frame *frame, void *trace)
{
    if (frame->kind != SETTLE_SSE_STRAY)
        add_frame(trace, (size_t)frame->offset);
}

static void
find_frames(struct trace *trace, settle_str body)
{
    settle_sse *sse;

    if (body_is_binary(body)) {
        for (size_t at = 0, size = 1; at < body.size && size > 0; at += size) {
            add_frame(trace, at);
            size = binary_frame_size(str_past(body, at));
        }
        return;
    }
    must_succeed(settle_sse_new(&sse, body.size, on_frame, trace));
    must_succeed(settle_sse_feed(sse, body.data, body.size));
    must_succeed(settle_sse_finish(sse));
    settle_sse_free(sse);
}

static bool
unpack(struct trace *trace, settle_str saved)
{
    static const settle_capture_sink sink = {sizeof sink, on_status, on_header, on_body};
    settle_status status = settle_capture_unpack(saved.data, saved.size, &sink, trace);
    settle_str body = bytes_str(&trace->body);

    if (status == SETTLE_ERR_INPUT)
        return complain("%s starts as an HTTP response, but is not one",
                        text_str(&trace->name).data);
    must_succeed(status);
    if (trace->status == 0) {
        trace->status = 200;
        add_header(trace, str_from("Content-Type"), body_type(body));
    }
    find_frames(trace, body);
    return true;
}

static bool
keep(settle_str piece, void *user)
{
    struct bytes *saved = user;

    bytes_add(saved, piece);
    return saved->size <= LARGEST_TRACE;
}

bool
trace_load(struct trace *trace, const struct recorded_file *file)
{
    struct bytes saved = {0};
    settle_stream *stream;
    struct played played;
    bool is_loaded;

    *trace = (struct trace){0};
    must_succeed(settle_stream_new(&stream, SETTLE_DIALECT_AUTO));
    played = recording_play(file->recording, stream, keep, &saved);
    recorded_file_name(text_open(&trace->name), file, &played);
    if (!recorded_file_check(file))
        is_loaded = false;
    else if (saved.size > LARGEST_TRACE)
        is_loaded = complain("%s is past the limit of 1 GiB", text_str(&trace->name).data);
    else if (played.is_unreadable)
        is_loaded = complain("cannot serve %s (%s): %s", text_str(&trace->name).data,
                             settle_fault_kind_name(settle_stream_fault(stream)->kind),
                             settle_stream_fault(stream)->message);
    else
        is_loaded = unpack(trace, bytes_str(&saved));
    settle_stream_free(stream);
    bytes_release(&saved);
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
    text_close(&trace->name);
    bytes_release(&trace->headers);
    bytes_release(&trace->body);
    free(trace->frame_starts);
}
