/*
 * The inside of a stream, which only this folder sees.
 *
 * Invariants:
 * 1. What it gives depends on the bytes alone: not on how they were split, nor on whether a frame
 *    went through a learned shape, nor on which version of the scans ran.
 * 2. It ends once, in stream_conclude(), with a valid message or with a fault.
 * 3. There are shapes only while the draft and the dialect's state are as they were when those were
 *    learned, but for what the shapes themselves have done.
 */
#ifndef STREAM_INTERNAL_H
#define STREAM_INTERNAL_H

#include "dialect/dialect.h"
#include "sse/split.h"
#include "stream/headers.h"
#include "stream/stream.h"
#include "json/scan.h"

enum stream_state {
    STREAM_FRAMES,
    STREAM_ERROR_BODY, /* the status, or the first line, has shown that this is no answer */
    STREAM_VALID,
    STREAM_FAULTED
};

struct settle_stream {
    enum stream_state state;
    uint64_t size;           /* of the body so far */
    uint64_t other_activity; /* It grows with all else that arrives. */
    struct sse_splitter splitter;
    struct binary_reader
        *binary;          /* It takes the splitter's place if the body is in that framing. */
    struct shapes shapes; /* its `frames` counts them all */
    struct draft draft;
    const struct dialect *dialect;
    bool is_recognised; /* a frame has shown the dialect */
    bool was_idle;      /* the last frame that was parsed did nothing */
    struct json_tape tape;
    struct buf joined;   /* a frame's several lines of data */
    struct buf document; /* JSON that came outside any frame; or an error's body */
    struct json_lexer document_lexer;
    settle_str first_stray; /* the start of the first line that meant nothing */
    uint64_t ignored_lines;
    char start[2]; /* of the body */
    struct limits limits;
    struct headers headers;
    struct stream_options options;
    struct recorder recorder;

    /* For tests to set. */
    bool learns_no_shapes;

    /* How it ended. */
    settle_message *message; /* valid, or a piece, or else only kept for the draft's sake */
    struct fault fault;
    bool has_server_fault; /* `fault` has an error that the server reported */
    const char *request_id;
    settle_usage usage;
    settle_decision decision;
    int64_t write_token; /* the history's */
};

static inline bool
stream_has_ended(const settle_stream *stream)
{
    return stream->state >= STREAM_VALID;
}

/* Of a stream that has ended. */
static inline settle_status
stream_status(const settle_stream *stream)
{
    if (stream->state == STREAM_VALID)
        return SETTLE_OK;
    return stream->fault.view.kind == SETTLE_FAULT_NO_MEMORY ? SETTLE_ERR_NOMEM : SETTLE_ERR_FAULT;
}

void stream_set_limits(settle_stream *stream, const struct limits *limits);
void stream_use_scans(settle_stream *stream, const struct scans *scans,
                      const struct json_scans *json_scans);

/* Acts on the frames at the start of `input` that match a learned shape, and gives their size. */
static inline size_t
stream_match_shapes(settle_stream *stream, settle_str input)
{
    return stream->shapes.last ? stream->tape.scans->match_shapes(&stream->shapes, input) : 0;
}

/* NULL if the text is not JSON; then the draft has failed, unless that is of no account. */
struct json *stream_parse(settle_stream *stream, settle_str text, bool is_last);

/* Reads a frame's data, and may learn the shape of `learnable`, which holds it or is empty. */
void stream_read_data(settle_stream *stream, settle_str data, settle_str name, settle_str learnable,
                      bool is_last);

/* Fails with a server's error. `name` is what AWS calls it, or empty. */
void stream_read_error(settle_stream *stream, settle_str body, settle_str name);

/* Reads one unit; `is_last` if the body ended inside it. A failure is the draft's. */
void stream_read_unit(settle_stream *stream, struct sse_unit unit, bool is_last);

/* Reads what the body left unfinished. */
void stream_read_rest(settle_stream *stream);

/* NULL if memory runs out. */
struct binary_reader *binary_new(void);
void binary_free(struct binary_reader *reader);

/* Reads binary frames, and gives the offset of the last. It may halt at an ending. */
uint64_t binary_read_frames(settle_stream *stream, settle_str *input, bool halts);
void binary_read_rest(settle_stream *stream);

/* Starts a fault that has what the headers say. */
struct fault *stream_begin_fault(settle_stream *stream);

/* Judges the response, which broke, if it did, at `offset`. */
settle_status stream_conclude(settle_stream *stream, uint64_t offset);

#endif
