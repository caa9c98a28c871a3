/* The answer so far: the pieces in the chain, and the blocks that were shown of them. */
#include "turn/turn.h"

static settle_stream *
held_at(const settle_turn *turn, size_t index)
{
    return BUF_ITEMS(&turn->held, settle_stream *)[index];
}

settle_status
turn_add_silence(settle_turn *turn)
{
    settle_message *record = message_new(SETTLE_ROLE_ASSISTANT);

    if (record) {
        record->stop = SETTLE_STOP_END;
        record->usage = turn->stream->usage;
        message_set_origin(record, &turn_model(turn)->target.origin);
        message_index(record);
    }
    turn_end_request(turn);
    turn_last_attempt(turn)->entry.is_useful = true;
    return chain_add(&turn->chain, record);
}

settle_status
turn_hold(settle_turn *turn, unsigned flags)
{
    settle_stream *stream = turn->stream;
    settle_message *record = stream->message;

    /* All that can fail comes first: the stream's retractions need its message. */
    record->flags = flags;
    message_set_origin(record, &turn_model(turn)->target.origin);
    if (record->arena.failed || !buf_reserve(&turn->held, sizeof(void *)) ||
        !chain_reserve(&turn->chain))
        return SETTLE_ERR_NOMEM;
    BUF_APPEND(&turn->held, void *, stream);
    stream->message = NULL;
    turn->stream = NULL;
    turn_last_attempt(turn)->entry.is_useful = true;
    return chain_add(&turn->chain, record);
}

settle_status
turn_tell_model(settle_turn *turn, settle_str text, unsigned flags)
{
    settle_message *record = message_new(SETTLE_ROLE_USER);

    if (record) {
        record->flags = MESSAGE_SYNTHETIC | flags;
        message_add_text(record, text);
    }
    return chain_add(&turn->chain, record);
}

bool
turn_held_had_effects(const settle_turn *turn)
{
    for (size_t i = 0; i < BUF_COUNT(&turn->held, void *); i++)
        if (held_at(turn, i)->draft.has_effects)
            return true;
    return false;
}

void
turn_release_held(settle_turn *turn)
{
    for (size_t i = 0; i < BUF_COUNT(&turn->held, void *); i++)
        settle_stream_free(held_at(turn, i));
    buf_fini(&turn->held);
}

void
turn_retract(settle_turn *turn)
{
    turn_end_request(turn);
    for (size_t i = BUF_COUNT(&turn->held, void *); i-- > 0;)
        draft_retract_all(&held_at(turn, i)->draft);
    turn_release_held(turn);
}

void
turn_drop_pieces(settle_turn *turn)
{
    struct chain *chain = &turn->chain;
    size_t kept = turn->first_new;

    turn_retract(turn);
    turn->answer = NULL;
    for (size_t i = kept; i < chain->count; i++) {
        settle_message *record = chain->records[i];

        if (record->role == SETTLE_ROLE_ASSISTANT || (record->flags & MESSAGE_HELD)) {
            settle_message_free(record);
            continue;
        }
        record->depth -= (int64_t)(i - kept);
        chain->records[kept++] = record;
    }
    chain->count = kept;
    for (size_t i = 0; i < BUF_COUNT(&turn->attempts, void *); i++) {
        struct history_attempt *attempt = BUF_ITEMS(&turn->attempts, struct history_attempt *)[i];

        attempt->is_useful &= attempt->view.is_summary;
    }
}

settle_status
turn_join(settle_turn *turn)
{
    const struct chain *chain = &turn->chain;
    size_t pieces = 0;

    for (size_t i = turn->first_new; i < chain->count; i++)
        pieces += chain->records[i]->role == SETTLE_ROLE_ASSISTANT;
    settle_message_free(turn->joined);
    turn->joined = pieces > 1 ? message_join(chain->records + turn->first_new,
                                             chain->count - turn->first_new, true)
                              : NULL;
    turn->answer = pieces > 1 ? turn->joined : chain->records[chain->count - 1];
    return turn->answer ? SETTLE_OK : SETTLE_ERR_NOMEM;
}
