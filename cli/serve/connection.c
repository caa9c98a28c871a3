#include "serve/connection.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

static const int one = 1;

static void
await_request(struct connection *connection, int fd)
{
    *connection = (struct connection){.fd = fd};
    request_init(&connection->request, fd);
}

void
connection_init(struct connection *connection, int fd)
{
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &one, sizeof one);
    await_request(connection, fd);
}

/* A reset discards what is unsent, so the socket is first made writable only when nothing is. */
static enum wait
reset(struct connection *connection)
{
    static const struct linger at_once = {.l_onoff = 1, .l_linger = 0};

    if (!connection->is_resetting) {
        connection->is_resetting = true;
        setsockopt(connection->fd, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &one, sizeof one);
        return WAIT_WRITABLE;
    }
    setsockopt(connection->fd, SOL_SOCKET, SO_LINGER, &at_once, sizeof at_once);
    return WAIT_TO_CLOSE;
}

static enum wait
end_response(struct connection *connection)
{
    enum ending ending = connection->response->ending;

    if (ending == ENDING_RESET)
        return reset(connection);
    if (ending == ENDING_STALL)
        return WAIT_HANGUP;
    if (ending == ENDING_CUT || !connection->request.keeps_alive)
        return WAIT_TO_CLOSE;
    await_request(connection, connection->fd);
    return WAIT_READABLE;
}

static enum wait
write_response(struct connection *connection)
{
    const struct response *response = connection->response;
    size_t size = connection->request.wants_no_body ? response->body_offset : response->size;
    size_t next = connection->pauses_passed;
    bool will_pause = next < response->pause_count && response->pauses[next] < size;
    size_t end = will_pause ? response->pauses[next] : size;

    while (connection->sent < end) {
        ssize_t sent = send(connection->fd, response->wire.data + connection->sent,
                            end - connection->sent, MSG_NOSIGNAL);

        if (sent < 0)
            return errno == EAGAIN ? WAIT_WRITABLE : WAIT_TO_CLOSE;
        connection->sent += (size_t)sent;
    }
    if (!will_pause)
        return end_response(connection);
    connection->pauses_passed++;
    return WAIT_PACE;
}

enum wait
connection_advance(struct connection *connection, struct script *script)
{
    if (!connection->response) {
        enum request_progress progress = request_read(&connection->request);

        if (progress == REQUEST_PARTIAL)
            return WAIT_READABLE;
        if (progress == REQUEST_CLOSED)
            return WAIT_TO_CLOSE;
        connection->response =
            progress == REQUEST_WHOLE ? script_next(script) : &script->for_malformed;
    }
    return write_response(connection);
}
