/* What the rest of the library needs of a stream, beyond its public calls. */
#ifndef STREAM_STREAM_H
#define STREAM_STREAM_H

#include "base/arena.h"
#include "message/aliases.h"
#include "message/limits.h"
#include "recovery/fault.h"
#include "stream/recorder.h"

#include <settle/stream.h>

/* Zeroed, these are what settle_stream_new() has. */
struct stream_options {
    settle_dialect dialect;
    const struct limits *limits; /* They are copied. */
    int64_t max_tokens;
    unsigned server_traits;
    bool is_structured;  /* The answer has to follow a schema. */
    bool must_be_whole;  /* An answer that is cut at its limit cannot be continued. */
    bool owner_retracts; /* After a fault its blocks stay shown until stream_retract(). */
    bool keeps_headers;
    uint64_t last_block;           /* Its blocks are numbered from the next. */
    int64_t date_ms;               /* Unix time, for a response without a Date header; or 0. */
    struct secrets secrets;        /* They are borrowed until it has ended. */
    const struct aliases *aliases; /* So are these. */
    struct recorder_sink capture;
};

settle_status stream_open(settle_stream **out, const struct stream_options *options);

struct stream_progress {
    uint64_t activity; /* It grows whenever anything arrives. */
    size_t block_count;
    size_t content_bytes;
    uint64_t ignored_lines; /* So many were no field, no comment and no JSON. */
    bool has_signalled;     /* A frame has said that the answer ends, or has reported an error. */
    bool is_closed;         /* And the dialect reads nothing after that frame. */
    bool is_error;          /* What is arriving is the body of an error. */
    bool is_answered;       /* The answer's last frame has come, though the body may go on. */
    bool has_ended;
};

struct stream_progress stream_progress(const settle_stream *stream);

/*
 * Feeds input up to the end of a frame that signals the end or fails. Gives the size that it took.
 */
size_t stream_feed_to_ending(settle_stream *stream, settle_str input);

/* How a stream has ended. Its pointers last as long as the stream. */
struct stream_outcome {
    const struct fault *fault; /* NULL if the response is valid. */
    settle_message *message;   /* The valid message, or the piece of a fault that has one. */
    const char *request_id;
    const char *model; /* The name that the response gave, or "". */
    settle_usage usage;
    uint64_t last_block;
    bool had_effects;
};

struct stream_outcome stream_outcome(const settle_stream *stream);

/* The bytes of text, thinking and calls that the model has written. */
size_t stream_written_size(const settle_stream *stream);

/* Makes the outcome's message the caller's, who keeps it until the stream's last retraction. */
void stream_give_up_message(settle_stream *stream);

/* Takes back every block that is still shown. */
void stream_retract(settle_stream *stream);

/* Takes back all but text. Unless `into` is NULL, it gets a copy of each block that stays. */
void stream_keep_only_text(settle_stream *stream, settle_message *into);

/* The headers that it has kept, masked, as lines in `arena` that NULL ends. NULL without memory. */
const char *const *stream_copy_headers(const settle_stream *stream, struct arena *arena);

/* For a reader of HTTP: bytes have arrived, though perhaps none that the stream is given. */
void stream_note_activity(settle_stream *stream);

/* Ends it with a fault, whatever has arrived, unless it has ended. Returns how it ended. */
settle_status stream_fail(settle_stream *stream, settle_fault_kind kind, const char *words);

/* Ends it with the caller's own fault, even if it had ended in another way. `words` is borrowed. */
void stream_overrule(settle_stream *stream, settle_fault_kind kind, const char *words);

/* The number by which a history knows a commit of this stream that has landed; 0 at first. */
int64_t stream_write_token(const settle_stream *stream);
void stream_set_write_token(settle_stream *stream, int64_t token);

#endif
