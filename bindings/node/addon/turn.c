#include "turn.h"

#include "store.h"

#include <settle/json.h>
#include <writer.h>

#include <stdlib.h>
#include <string.h>

struct turn {
    struct handle handle;
    struct binding_turn *shared;
};

static void
destroy_turn(struct handle *handle)
{
    struct binding_turn *shared = ((struct turn *)handle)->shared;

    /* If the environment has ended, this cuts short a wait for a busy history. */
    if (shared)
        settle_turn_cancel(binding_turn_core(shared));
    binding_turn_free(shared);
}

napi_value
turn_new(struct call *call)
{
    struct history *history = handle_find(call, 0, HANDLE_HISTORY);
    struct config *config = handle_find(call, 1, HANDLE_CONFIG);
    const char *conversation = call_string(call, 2);
    struct binding_request request = call_request(call, 3);
    struct turn *turn = handle_new(call, HANDLE_TURN, sizeof *turn, destroy_turn);
    struct binding_place place;

    if (!turn)
        return NULL;
    handle_borrow(&turn->handle, &history->handle);
    handle_borrow(&turn->handle, &config->handle);
    place = (struct binding_place){.config = config->core,
                                   .history = history->core,
                                   .conversation = conversation,
                                   .wake = handle_ring,
                                   .user = turn};
    call_reply(call, binding_turn_new(&turn->shared, place, request));
    return handle_give(call, &turn->handle);
}

napi_value
turn_release(struct call *call)
{
    struct handle *turn = handle_find(call, 0, HANDLE_TURN);

    if (turn)
        handle_free(turn);
    return NULL;
}

/* These three give NULL if the call has failed, so read the other arguments first. */
static struct binding_turn *
find_shared(struct call *call)
{
    const struct turn *turn = handle_find(call, 0, HANDLE_TURN);

    return turn ? turn->shared : NULL;
}

static settle_turn *
find_core(struct call *call)
{
    struct binding_turn *shared = find_shared(call);

    return shared ? binding_turn_core(shared) : NULL;
}

static settle_stream *
find_stream(struct call *call)
{
    settle_turn *turn = find_core(call);

    return turn ? settle_turn_stream(turn) : NULL;
}

static const settle_request *
find_request(struct call *call)
{
    settle_turn *turn = find_core(call);
    const settle_request *request = turn ? settle_turn_request(turn) : NULL;

    return call_require(call, request != NULL, "no request is under way") ? request : NULL;
}

napi_value
turn_step(struct call *call)
{
    int64_t now_ms = call_integer(call, 1);
    settle_turn *turn = find_core(call);

    return turn ? call_give_number(call, settle_turn_step(turn, now_ms)) : NULL;
}

napi_value
turn_deadline(struct call *call)
{
    settle_turn *turn = find_core(call);

    return turn ? call_give_number(call, settle_turn_deadline(turn)) : NULL;
}

napi_value
turn_cancel(struct call *call)
{
    settle_turn *turn = find_core(call);

    if (turn)
        settle_turn_cancel(turn);
    return NULL;
}

napi_value
turn_interrupt(struct call *call)
{
    settle_turn *turn = find_core(call);

    if (turn)
        settle_turn_interrupt(turn);
    return NULL;
}

napi_value
turn_request(struct call *call)
{
    const settle_request *request = find_request(call);
    struct writer json = {0};

    if (!request)
        return NULL;
    write_raw(&json, "[");
    write_c_string(&json, request->url);
    for (const char *const *line = request->headers; *line; line++) {
        write_separator(&json);
        write_c_string(&json, *line);
    }
    write_raw(&json, "]");
    return call_reply(call, writer_finish(&json));
}

napi_value
turn_body(struct call *call)
{
    const settle_request *request = find_request(call);
    napi_value body = NULL;

    if (request)
        call_check(call, napi_create_buffer_copy(call->env, request->body.size, request->body.data,
                                                 NULL, &body));
    return body;
}

napi_value
turn_set_status(struct call *call)
{
    int64_t status = call_integer(call, 1);
    settle_stream *stream = find_stream(call);

    if (stream)
        settle_stream_set_status(stream, (int)status);
    return NULL;
}

napi_value
turn_add_header(struct call *call)
{
    settle_str name = call_bytes(call, 1), value = call_bytes(call, 2);
    settle_stream *stream = find_stream(call);

    if (stream)
        settle_stream_add_header(stream, name.data, name.size, value.data, value.size);
    return NULL;
}

napi_value
turn_feed(struct call *call)
{
    settle_str bytes = call_bytes(call, 1);
    settle_stream *stream = find_stream(call);

    return call_give_bool(call, stream && settle_stream_feed(stream, bytes.data, bytes.size) ==
                                              SETTLE_OK);
}

napi_value
turn_finish(struct call *call)
{
    settle_stream *stream = find_stream(call);

    if (stream)
        settle_stream_finish(stream);
    return NULL;
}

static settle_fault_kind
read_fault_kind(struct call *call, size_t index)
{
    const char *wanted = call_string(call, index), *name;

    for (settle_fault_kind kind = 0; (name = settle_fault_kind_name(kind)); kind++)
        if (strcmp(name, wanted) == 0)
            return kind;
    call_require(call, false, "there is no such kind of fault");
    return SETTLE_FAULT_RESET;
}

napi_value
turn_abort(struct call *call)
{
    settle_fault_kind kind = read_fault_kind(call, 1);
    const char *message = call_string(call, 2);
    settle_stream *stream = find_stream(call);

    if (stream)
        settle_stream_abort(stream, kind, message);
    return NULL;
}

/* Whether an event differs from the one before it only in its text. */
static bool
continues(const settle_event *event, const settle_event *before)
{
    return event->kind == SETTLE_EVENT_DELTA && before->kind == SETTLE_EVENT_DELTA &&
           event->block == before->block && event->is_commentary == before->is_commentary;
}

static void
write_event(struct writer *records, const settle_event *event, const settle_event *before)
{
    if (continues(event, before) && !memchr(event->text.data, '\0', event->text.size)) {
        write_bytes(records, (settle_str){"+", 1});
        write_bytes(records, event->text);
    } else {
        WRITE_NEUTRAL(records, settle_json_event, event, SETTLE_JSON_FULL);
    }
    write_bytes(records, (settle_str){"\0", 1});
}

napi_value
turn_take_events(struct call *call)
{
    struct binding_turn *shared = find_shared(call);
    struct writer records = {0};
    const settle_event *event;
    settle_event before = {.kind = SETTLE_EVENT_BLOCK_START};
    settle_status status;

    if (!shared)
        return NULL;
    while ((status = settle_event_queue_take(binding_turn_events(shared), &event)) == SETTLE_OK &&
           event) {
        write_event(&records, event, &before);
        before = *event;
    }
    if (status != SETTLE_OK)
        records.status = status;
    return call_reply(call, writer_finish(&records));
}

napi_value
turn_preview(struct call *call)
{
    int64_t block = call_integer(call, 1);
    struct binding_turn *shared = find_shared(call);

    return shared ? call_reply(call, binding_turn_preview(shared, (uint64_t)block)) : NULL;
}

napi_value
turn_outcome(struct call *call)
{
    settle_turn *turn = find_core(call);
    struct binding_reply reply;

    if (!turn)
        return NULL;
    reply.status = settle_json_turn_outcome(turn, SETTLE_JSON_LEAN, &reply.text, &reply.size);
    return call_reply(call, reply);
}

napi_value
turn_full_outcome(struct call *call)
{
    settle_turn *turn = find_core(call);
    struct binding_reply reply;
    napi_value bytes = NULL;

    if (!turn)
        return NULL;
    reply.status = settle_json_turn_outcome(turn, SETTLE_JSON_FULL, &reply.text, &reply.size);
    if (reply.status != SETTLE_OK)
        return call_reply(call, reply);
    call_check(call, napi_create_buffer_copy(call->env, reply.size, reply.text, NULL, &bytes));
    settle_free(reply.text);
    return bytes;
}

napi_value
turn_error_class(struct call *call)
{
    settle_turn *turn = find_core(call);

    if (!turn)
        return NULL;
    return call_give_string(call,
                            binding_error_class(settle_turn_status(turn), settle_turn_fault(turn)));
}

napi_value
turn_question(struct call *call)
{
    struct binding_turn *shared = find_shared(call);

    return shared ? call_reply(call, binding_turn_question(shared)) : NULL;
}

napi_value
turn_answer(struct call *call)
{
    settle_str json = call_bytes(call, 1);
    struct binding_turn *shared = find_shared(call);

    return shared ? call_reply(call, binding_turn_answer(shared, json)) : NULL;
}
