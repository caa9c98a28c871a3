/* Storing the outcome of a stream that the caller ran, with the parts that a turn commits by. */
#include "stream/stream.h"
#include "turn/pending.h"

static settle_status
store(settle_history *history, struct pending *pending, const struct attempts *attempts)
{
    const settle_attempt *attempt = attempts_last(attempts);
    settle_status status = pending_do(pending, attempt->fault ? HISTORY_JOURNAL : HISTORY_COMMIT);

    if (status == SETTLE_OK && attempt->fault)
        return history_fail(history, SETTLE_ERR_FAULT, "the response had a fault");
    if (status != SETTLE_ERR_CONFLICT || !attempt->fault)
        return status;
    /* The conflict stays the error, whatever becomes of the journal. */
    pending_do(pending, HISTORY_JOURNAL);
    return history_fail(history, status, "%s", attempt->fault->message);
}

static settle_status
log_attempt(struct attempts *attempts, const settle_stream *stream)
{
    struct stream_outcome outcome = stream_outcome(stream);

    if (attempts_begin(attempts, settle_stream_dialect(stream), outcome.model, false) != SETTLE_OK)
        return SETTLE_ERR_NOMEM;
    attempts_note_response(attempts, outcome.usage, outcome.request_id,
                           (struct timing){SETTLE_UNREPORTED, SETTLE_UNREPORTED});
    attempts_note_decision(attempts, settle_stream_fault(stream), *settle_stream_decision(stream));
    attempts_note_useful(attempts);
    return attempts_lack_memory(attempts) ? SETTLE_ERR_NOMEM : SETTLE_OK;
}

static settle_status
take_input(struct input *input, settle_str prompt, const settle_metadata *metadata,
           struct buf *error)
{
    /* A blank prompt counts as none. */
    if (prompt.size > 0 && input_add_text(input, prompt) == SETTLE_ERR_NOMEM)
        return SETTLE_ERR_NOMEM;
    return input_set_metadata(input, metadata, error);
}

settle_status
settle_history_commit_with_metadata(settle_history *history, const char *conversation,
                                    settle_head head, const char *prompt, size_t prompt_size,
                                    settle_stream *stream, const settle_metadata *metadata)
{
    struct input *input = input_new();
    struct attempts *attempts = attempts_new();
    struct pending *pending = pending_new(history, conversation, input, attempts);
    settle_status status = input && attempts && pending ? SETTLE_OK : SETTLE_ERR_NOMEM;
    struct buf error = {0};

    if (!stream_progress(stream).has_ended) {
        buf_add_text(&error, "the stream has not ended");
        status = SETTLE_ERR_USAGE;
    }
    if (status == SETTLE_OK)
        status = take_input(input, (settle_str){prompt, prompt_size}, metadata, &error);
    if (status == SETTLE_OK)
        status = log_attempt(attempts, stream);
    if (status != SETTLE_OK) {
        history_fail(history, status, "%s",
                     error.size > 0 ? buf_text(&error) : settle_status_text(status));
        goto out;
    }
    status =
        pending_adopt(pending, head, stream_outcome(stream).message, stream_write_token(stream));
    if (status == SETTLE_OK)
        status = store(history, pending, attempts);
    stream_set_write_token(stream, pending_token(pending));
out:
    buf_fini(&error);
    pending_free(pending);
    attempts_free(attempts);
    input_free(input);
    return status;
}

settle_status
settle_history_commit(settle_history *history, const char *conversation, settle_head head,
                      const char *prompt, size_t prompt_size, settle_stream *stream)
{
    const settle_metadata none = {.size = sizeof none};

    return settle_history_commit_with_metadata(history, conversation, head, prompt, prompt_size,
                                               stream, &none);
}
