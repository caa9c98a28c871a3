/*
 *   READING -> WRITING -> READING, for the next request
 *                 |-----> STALLING or RESETTING, if the response ends so
 *
 * Any of them may lead to CLOSING. The socket is not read while WRITING.
 */
#include "serve/connection.h"

#include "serve/cors.h"
#include "serve/request.h"
#include "serve/sockets.h"

#include <stdlib.h>

enum { DELIVERY_CHECK_MS = 1 };

enum state { READING, WRITING, STALLING, RESETTING, CLOSING };

struct connection {
    uv_tcp_t tcp;
    uv_timer_t timer;
    uv_write_t write;
    struct connections *shared;
    enum state state;

    struct request request;
    enum request_progress progress;
    struct text early;  /* what was read beyond the request that is being answered */
    size_t early_taken; /* how much of that has been parsed since */

    struct text opening; /* what is written before the rest of the response, or in place of one */
    const struct response *response;
    size_t sent, pauses_passed;
};

static uv_stream_t *
stream_of(struct connection *connection)
{
    return (uv_stream_t *)&connection->tcp;
}

static void
on_timer_closed(uv_handle_t *timer)
{
    struct connection *connection = timer->data;
    const struct connections *shared = connection->shared;

    text_close(&connection->early);
    text_close(&connection->opening);
    free(connection);
    shared->on_close(shared->user);
}

static void
on_socket_closed(uv_handle_t *tcp)
{
    struct connection *connection = tcp->data;

    uv_close((uv_handle_t *)&connection->timer, on_timer_closed);
}

static void
hang_up(struct connection *connection, bool resets)
{
    if (connection->state == CLOSING)
        return;
    connection->state = CLOSING;
    uv_timer_stop(&connection->timer);
    if (!resets || uv_tcp_close_reset(&connection->tcp, on_socket_closed) != 0)
        uv_close((uv_handle_t *)&connection->tcp, on_socket_closed);
}

void
connection_close(uv_handle_t *handle)
{
    hang_up(handle->data, false);
}

static void
call_later(struct connection *connection, uv_timer_cb callback, int64_t delay_ms)
{
    uv_update_time(connection->timer.loop);
    uv_timer_start(&connection->timer, callback, (uint64_t)delay_ms, 0);
}

static void on_written(uv_write_t *write, int error);

/* libuv only reads what it is to write, but does not say so. */
static uv_buf_t
buffer_of(settle_str bytes)
{
    union {
        const char *given;
        char *taken;
    } data = {bytes.data};

    return uv_buf_init(data.taken, (unsigned)bytes.size);
}

/* `bytes` follow the opening, if there is one. */
static void
start_writing(struct connection *connection, settle_str bytes)
{
    settle_str opening = connection->opening.file ? text_str(&connection->opening) : str_from("");
    const uv_buf_t pieces[] = {buffer_of(opening), buffer_of(bytes)};

    connection->state = WRITING;
    uv_read_stop(stream_of(connection));
    if (uv_write(&connection->write, stream_of(connection), pieces, COUNT_OF(pieces), on_written))
        hang_up(connection, false);
}

static settle_str
wire_between(const struct response *response, size_t start, size_t end)
{
    return (settle_str){response->wire.data + start, end - start};
}

static size_t
size_to_send(const struct connection *connection)
{
    const struct response *response = connection->response;

    return connection->request.wants_no_body ? response->body_offset : response->size;
}

static bool
will_pause(const struct connection *connection)
{
    const struct response *response = connection->response;

    return connection->pauses_passed < response->pause_count &&
           response->pauses[connection->pauses_passed] < size_to_send(connection);
}

static void
write_up_to_pause(struct connection *connection)
{
    const struct response *response = connection->response;
    size_t start = connection->sent;

    connection->sent = will_pause(connection) ? response->pauses[connection->pauses_passed]
                                              : size_to_send(connection);
    start_writing(connection, wire_between(response, start, connection->sent));
}

static void
play(struct connection *connection, const struct response *response)
{
    connection->response = response;
    connection->sent = connection->pauses_passed = 0;
    if (connection->request.has_origin) {
        cors_write_headers(text_open(&connection->opening),
                           wire_between(response, 0, response->body_offset));
        connection->sent = response->body_offset;
    }
    if (response->ending == ENDING_RESET)
        socket_prepare_for_reset(&connection->tcp);
    write_up_to_pause(connection);
}

/* Takes bytes off the input, until they are used up or there is something to write. */
static void
read_request(struct connection *connection, settle_str *input)
{
    struct script *script = connection->shared->script;
    const struct request *request = &connection->request;

    connection->progress = request_read(&connection->request, input);
    if (connection->progress == REQUEST_AWAITS_CONTINUE) {
        start_writing(connection, str_from("HTTP/1.1 100 Continue\r\n\r\n"));
    } else if (connection->progress == REQUEST_MALFORMED) {
        play(connection, &script->for_malformed);
    } else if (connection->progress == REQUEST_WHOLE && request->is_preflight) {
        cors_write_preflight(
            text_open(&connection->opening),
            (settle_str){request->asked_headers.bytes, request->asked_headers.size});
        start_writing(connection, str_from(""));
    } else if (connection->progress == REQUEST_WHOLE) {
        play(connection, script_next(script));
    }
}

static void
lend_buffer(uv_handle_t *tcp, size_t suggested_size, uv_buf_t *buffer)
{
    const struct connection *connection = tcp->data;

    (void)suggested_size;
    *buffer = uv_buf_init(connection->shared->read_buffer, READ_SIZE);
}

static void
on_read(uv_stream_t *tcp, ssize_t size, const uv_buf_t *buffer)
{
    struct connection *connection = tcp->data;
    settle_str input = {buffer->base, (size_t)size};

    if (size < 0)
        hang_up(connection, false);
    if (size <= 0 || connection->state != READING)
        return;
    read_request(connection, &input);
    if (input.size > 0) {
        text_open(&connection->early);
        text_add(&connection->early, input);
    }
}

/* In any state but READING, what arrives is dropped, and only the client's leaving matters. */
static void
listen_in(struct connection *connection, enum state state)
{
    connection->state = state;
    if (uv_read_start(stream_of(connection), lend_buffer, on_read) != 0)
        hang_up(connection, false);
}

/*
 * The parser runs even with no early bytes: a request may have no body to follow its 100 Continue.
 */
static void
go_on_reading(struct connection *connection)
{
    settle_str early = connection->early.file ? text_str(&connection->early) : str_from("");
    settle_str input = str_slice(early, connection->early_taken, early.size);

    connection->state = READING;
    read_request(connection, &input);
    connection->early_taken = input.size > 0 ? early.size - input.size : 0;
    if (input.size == 0)
        text_close(&connection->early);
    if (connection->state == READING)
        listen_in(connection, READING);
}

static void
reset_once_delivered(uv_timer_t *timer)
{
    struct connection *connection = timer->data;

    if (socket_has_delivered_all(&connection->tcp))
        hang_up(connection, true);
    else
        call_later(connection, reset_once_delivered, DELIVERY_CHECK_MS);
}

static void
end_response(struct connection *connection, enum ending ending)
{
    connection->response = NULL;
    if (ending == ENDING_RESET) {
        call_later(connection, reset_once_delivered, 0);
        listen_in(connection, RESETTING);
    } else if (ending == ENDING_STALL) {
        listen_in(connection, STALLING);
    } else if (ending == ENDING_CUT || !connection->request.keeps_alive) {
        hang_up(connection, false);
    } else {
        request_init(&connection->request);
        go_on_reading(connection);
    }
}

static void
end_pause(uv_timer_t *timer)
{
    struct connection *connection = timer->data;

    connection->pauses_passed++;
    write_up_to_pause(connection);
}

static void
on_written(uv_write_t *write, int error)
{
    struct connection *connection = write->handle->data;

    text_close(&connection->opening);
    if (error != 0 || connection->state == CLOSING)
        hang_up(connection, false);
    else if (connection->progress == REQUEST_AWAITS_CONTINUE)
        go_on_reading(connection);
    else if (!connection->response)
        end_response(connection, ENDING_WHOLE);
    else if (will_pause(connection))
        call_later(connection, end_pause, connection->shared->script->pace_ms);
    else
        end_response(connection, connection->response->ending);
}

void
connection_accept(struct connections *shared, uv_stream_t *listener)
{
    struct connection *connection = must_have(calloc(1, sizeof *connection));

    connection->shared = shared;
    uv_tcp_init(listener->loop, &connection->tcp);
    uv_timer_init(listener->loop, &connection->timer);
    connection->tcp.data = connection->timer.data = connection;
    request_init(&connection->request);
    if (uv_accept(listener, stream_of(connection)) != 0) {
        hang_up(connection, false);
        return;
    }
    uv_tcp_nodelay(&connection->tcp, 1);
    listen_in(connection, READING);
}
