/* What a stream's owner in the library may ask of it and do with it. */
#include "stream/internal.h"

#include "base/utf8.h"
#include "message/seal.h"

#include <assert.h>

struct stream_progress
stream_progress(const settle_stream *stream)
{
    const struct draft *draft = &stream->draft;

    return (struct stream_progress){
        .activity = stream->size + stream->other_activity,
        .block_count = draft_block_count(draft),
        .content_bytes = draft_content_size(draft),
        .ignored_lines = stream->ignored_lines,
        .has_signalled = draft->ending != ENDING_NONE || stream->has_server_fault,
        .is_closed = draft->ending == ENDING_CLOSED,
        .is_error = stream->state == STREAM_ERROR_BODY,
        .is_answered = draft->ending >= ENDING_FINAL,
        .has_ended = stream_has_ended(stream),
    };
}

struct stream_outcome
stream_outcome(const settle_stream *stream)
{
    bool is_valid = stream->state == STREAM_VALID;

    assert(stream_has_ended(stream));
    return (struct stream_outcome){
        .fault = is_valid ? NULL : &stream->fault,
        .message = is_valid || stream->fault.has_piece ? stream->message : NULL,
        .request_id = stream->request_id,
        .model = is_usable_name(stream->draft.model) ? stream->draft.model.data : "",
        .usage = stream->usage,
        .last_block = stream->draft.last_number,
        .had_effects = stream->draft.has_effects,
    };
}

size_t
stream_written_size(const settle_stream *stream)
{
    return draft_written_size(&stream->draft);
}

void
stream_give_up_message(settle_stream *stream)
{
    stream->message = NULL;
}

void
stream_retract(settle_stream *stream)
{
    draft_retract_all(&stream->draft);
}

void
stream_keep_only_text(settle_stream *stream, settle_message *into)
{
    draft_keep_only_text(&stream->draft, into);
}

const char *const *
stream_copy_headers(const settle_stream *stream, struct arena *arena)
{
    settle_str rest = buf_str(&stream->headers.lines);
    struct buf masked = {0};
    size_t count = 0;
    const char **lines;

    for (size_t i = 0; i < rest.size; i++)
        count += rest.data[i] == '\0';
    lines = arena_alloc(arena, (count + 1) * sizeof *lines);
    for (size_t i = 0; lines && i < count; i++) {
        settle_str line = str_of(rest.data);

        buf_clear(&masked);
        mask_secrets(&masked, line, &stream->options.secrets, SHORTEST_SECRET, false);
        lines[i] = utf8_copy_mended(arena, buf_str(&masked)).data;
        rest = str_after(rest, line.size + 1);
    }
    if (lines)
        lines[count] = NULL;
    arena->failed |= masked.failed || stream->headers.lines.failed;
    buf_fini(&masked);
    return lines;
}

void
stream_note_activity(settle_stream *stream)
{
    stream->other_activity++;
}

settle_status
stream_fail(settle_stream *stream, settle_fault_kind kind, const char *words)
{
    if (stream_has_ended(stream))
        return stream_status(stream);
    if (kind == SETTLE_FAULT_NO_MEMORY)
        draft_fail_memory(&stream->draft);
    draft_fail(&stream->draft, kind, "%s", words);
    return stream_conclude(stream, stream->size);
}

void
stream_overrule(settle_stream *stream, settle_fault_kind kind, const char *words)
{
    if (stream_fail(stream, kind, words) == SETTLE_OK)
        stream_begin_fault(stream)->view.request_id = stream->request_id;
    stream->state = STREAM_FAULTED;
    stream->fault.has_piece = false;
    stream->fault.view.kind = kind;
    stream->fault.view.message = words;
}

int64_t
stream_write_token(const settle_stream *stream)
{
    return stream->write_token;
}

void
stream_set_write_token(settle_stream *stream, int64_t token)
{
    stream->write_token = token;
}
