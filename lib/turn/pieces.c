#include "turn/pieces.h"

#include "base/utf8.h"

#include <stdlib.h>

struct pieces {
    struct pending *pending;
    struct attempts *attempts;
    struct buf streams;               /* Of `settle_stream *`. */
    struct continuation continuation; /* Its token is the last stream's. */
    bool has_text, has_calls, has_effects;
};

struct pieces *
pieces_new(struct pending *pending, struct attempts *attempts)
{
    struct pieces *pieces = malloc(sizeof *pieces);

    if (pieces)
        *pieces = (struct pieces){.pending = pending, .attempts = attempts};
    return pieces;
}

void
pieces_free(struct pieces *pieces)
{
    if (pieces)
        pieces_release(pieces);
    free(pieces);
}

static size_t
stream_count(const struct pieces *pieces)
{
    return BUF_COUNT(&pieces->streams, void *);
}

static settle_stream *
stream_at(const struct pieces *pieces, size_t index)
{
    return BUF_ITEMS(&pieces->streams, settle_stream *)[index];
}

static void
sign(settle_message *record, struct signer signer)
{
    message_set_origin(record, signer.origin);
    record->named_window = signer.named_window;
}

static void
note_continuation(struct pieces *pieces, const struct fault *fault)
{
    if (!fault || fault->continuation.size == 0)
        pieces->continuation = (struct continuation){0};
    else if (pieces->continuation.token.size > 0)
        pieces->continuation.token = fault->continuation;
    else
        pieces->continuation =
            (struct continuation){fault->continuation, pending_next_depth(pieces->pending)};
}

settle_status
pieces_hold(struct pieces *pieces, struct exchange *exchange, struct signer signer, unsigned flags)
{
    settle_message *record = stream_outcome(exchange_stream(exchange)).message;
    settle_stream *stream;

    /* All that can fail comes first, since the stream's retractions need its message. */
    record->flags = flags;
    sign(record, signer);
    if (record->arena.failed || !buf_reserve(&pieces->streams, sizeof(void *)) ||
        !pending_reserve(pieces->pending))
        return SETTLE_ERR_NOMEM;
    stream = exchange_take_stream(exchange);
    stream_give_up_message(stream);
    BUF_APPEND(&pieces->streams, void *, stream);
    note_continuation(pieces, stream_outcome(stream).fault);
    pieces->has_text |= !utf8_is_blank(settle_message_text(record));
    pieces->has_calls |= message_has(record, BLOCK_CALL);
    pieces->has_effects |= stream_outcome(stream).had_effects;
    attempts_note_useful(pieces->attempts);
    return pending_add_piece(pieces->pending, record);
}

settle_status
pieces_add_silence(struct pieces *pieces, struct signer signer)
{
    settle_message *record = message_new(SETTLE_ROLE_ASSISTANT);

    if (record) {
        record->stop = SETTLE_STOP_END;
        record->usage = attempts_last(pieces->attempts)->usage;
        sign(record, signer);
        message_index(record);
    }
    attempts_note_useful(pieces->attempts);
    return pending_add_piece(pieces->pending, record);
}

settle_status
pieces_interrupt(struct pieces *pieces, struct exchange *exchange, struct signer signer)
{
    settle_message *record = message_new(SETTLE_ROLE_ASSISTANT);
    size_t held = stream_count(pieces);

    if (!record || !buf_reserve(&pieces->streams, sizeof(void *))) {
        settle_message_free(record);
        return SETTLE_ERR_NOMEM;
    }
    if (exchange) {
        settle_stream *stream = exchange_take_stream(exchange);

        BUF_APPEND(&pieces->streams, void *, stream);
        stream_keep_only_text(stream, record);
        record->usage = attempts_last(pieces->attempts)->usage;
    }
    for (size_t i = held; i-- > 0;)
        stream_keep_only_text(stream_at(pieces, i), NULL);
    if (record->block_count > 0) {
        pieces->has_text = true;
        attempts_note_useful(pieces->attempts);
    }
    record->stop = SETTLE_STOP_INTERRUPTED;
    sign(record, signer);
    return pending_add(pieces->pending, record) == SETTLE_OK
               ? pending_keep_only_text(pieces->pending)
               : SETTLE_ERR_NOMEM;
}

settle_status
pieces_correct(struct pieces *pieces, const struct objection *objection)
{
    const settle_message *answer = pending_set_aside(pieces->pending);

    return answer ? pending_add(pieces->pending, objection_record(objection, answer))
                  : SETTLE_ERR_NOMEM;
}

struct continuation
pieces_continuation(const struct pieces *pieces)
{
    return pieces->continuation;
}

bool
pieces_have_text(const struct pieces *pieces)
{
    return pieces->has_text;
}

bool
pieces_have_calls(const struct pieces *pieces)
{
    return pieces->has_calls;
}

bool
pieces_had_effects(const struct pieces *pieces)
{
    return pieces->has_effects;
}

void
pieces_retract(struct pieces *pieces)
{
    for (size_t i = stream_count(pieces); i-- > 0;)
        stream_retract(stream_at(pieces, i));
    pieces_release(pieces);
}

void
pieces_drop(struct pieces *pieces)
{
    pieces_retract(pieces);
    pieces->has_effects = false;
    pending_drop_pieces(pieces->pending);
    attempts_waste_answers(pieces->attempts);
}

void
pieces_release(struct pieces *pieces)
{
    for (size_t i = 0; i < stream_count(pieces); i++)
        settle_stream_free(stream_at(pieces, i));
    buf_fini(&pieces->streams);
    pieces->continuation = (struct continuation){0};
    pieces->has_text = pieces->has_calls = false;
}
