#include <settle/capture.h>

#include "capture/saved.h"
#include "capture/series.h"
#include "stream/stream.h"

#include <stdlib.h>

struct settle_capture {
    settle_capture_form form;
    settle_stream *stream;
    struct http_reader reader;
    struct saved_reader saved;
    struct series series;
};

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
    settle_status sticks_in_stream = settle_stream_feed(stream, piece.data, piece.size);

    (void)sticks_in_stream;
}

static const settle_capture_sink to_stream = {sizeof to_stream, pass_status, pass_header,
                                              pass_body};

settle_status
settle_capture_new(settle_capture **out, settle_capture_form form, settle_stream *stream)
{
    settle_capture *capture = *out = calloc(1, sizeof *capture);

    if (!capture)
        return SETTLE_ERR_NOMEM;
    capture->form = form;
    capture->stream = stream;
    http_init(&capture->reader, &to_stream, stream);
    return SETTLE_OK;
}

/* Ends the stream with the reader's failure, if it has one. */
static settle_status
pass_failure(settle_capture *capture)
{
    const struct http_reader *reader = &capture->reader;
    struct buf words = {0};
    settle_status status;

    if (stream_progress(capture->stream).has_ended)
        return settle_stream_finish(capture->stream);
    if (reader->status == SETTLE_OK)
        return SETTLE_OK;
    buf_printf(&words, "the response cannot be read as HTTP: %s", reader->reason);
    status = stream_fail(capture->stream,
                         reader->status == SETTLE_ERR_NOMEM || words.failed ? SETTLE_FAULT_NO_MEMORY
                         : reader->status == SETTLE_ERR_LIMIT               ? SETTLE_FAULT_TOO_LARGE
                                                              : SETTLE_FAULT_MALFORMED,
                         buf_text(&words));
    buf_fini(&words);
    return status;
}

settle_status
settle_capture_feed(settle_capture *capture, const void *bytes, size_t size)
{
    settle_str input = {bytes, size};

    stream_note_activity(capture->stream);
    if (capture->form == SETTLE_CAPTURE_SAVED) {
        saved_feed(&capture->saved, &capture->reader, input);
        return pass_failure(capture);
    }
    http_feed(&capture->reader, input);
    return capture->reader.is_complete ? settle_stream_finish(capture->stream)
                                       : pass_failure(capture);
}

bool
settle_capture_take(settle_capture *capture, const void *bytes, size_t size, bool is_last,
                    size_t *taken)
{
    settle_str input = {bytes, size};
    bool is_followed = series_take(&capture->series, capture->stream, &input, is_last);

    *taken = size - input.size;
    return is_followed;
}

uint64_t
settle_capture_ignored_lines(const settle_capture *capture)
{
    return stream_progress(capture->stream).ignored_lines;
}

settle_status
settle_capture_finish(settle_capture *capture)
{
    if (capture->form == SETTLE_CAPTURE_SAVED)
        saved_finish(&capture->saved, &capture->reader);
    else
        http_finish(&capture->reader);
    pass_failure(capture);
    if (capture->form == SETTLE_CAPTURE_WIRE && !capture->reader.is_complete)
        return settle_stream_abort(capture->stream, SETTLE_FAULT_CUT,
                                   "the connection closed before the response had ended");
    return settle_stream_finish(capture->stream);
}

void
settle_capture_free(settle_capture *capture)
{
    if (!capture)
        return;
    http_fini(&capture->reader);
    saved_fini(&capture->saved);
    series_fini(&capture->series);
    free(capture);
}

settle_status
settle_capture_unpack(const void *bytes, size_t size, const settle_capture_sink *sink, void *user)
{
    struct saved_reader saved = {0};
    struct http_reader reader;

    if (sink->size != sizeof *sink)
        return SETTLE_ERR_USAGE;
    http_init(&reader, sink, user);
    saved_feed(&saved, &reader, (settle_str){bytes, size});
    saved_finish(&saved, &reader);
    saved_fini(&saved);
    http_fini(&reader);
    return reader.status == SETTLE_ERR_LIMIT ? SETTLE_ERR_INPUT : reader.status;
}
