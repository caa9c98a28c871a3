/* A turn over the host's own socket and clock, without libcurl. It speaks plain HTTP only. */
#include <settle/settle.h>

#include <errno.h>
#include <limits.h>
#include <netdb.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

struct connection {
    int fd;
    settle_capture *capture;
};

static void
require(bool holds, const char *what)
{
    if (!holds) {
        fprintf(stderr, "socket: cannot %s\n", what);
        exit(1);
    }
}

static int64_t
now_ms(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static int
connect_to(const settle_request *request)
{
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM}, *addresses;
    int fd = -1;

    if (getaddrinfo(request->host, request->port, &hints, &addresses) != 0)
        return -1;
    for (const struct addrinfo *at = addresses; at && fd < 0; at = at->ai_next) {
        fd = socket(at->ai_family, at->ai_socktype, at->ai_protocol);
        if (fd >= 0 && connect(fd, at->ai_addr, at->ai_addrlen) != 0) {
            close(fd);
            fd = -1;
        }
    }
    freeaddrinfo(addresses);
    return fd;
}

/* It blocks, to be short. A write that fails shows in the next read. */
static void
write_request(int fd, const settle_request *request)
{
    dprintf(fd, "POST %s HTTP/1.1\r\n", request->target);
    dprintf(fd, strchr(request->host, ':') ? "Host: [%s]:%s\r\n" : "Host: %s:%s\r\n", request->host,
            request->port);
    for (const char *const *header = request->headers; *header; header++)
        dprintf(fd, "%s\r\n", *header);
    dprintf(fd, "Content-Length: %zu\r\n\r\n%.*s", request->body.size, (int)request->body.size,
            request->body.data);
}

static void
begin(struct connection *connection, settle_turn *turn)
{
    const settle_request *request = settle_turn_request(turn);
    settle_stream *stream = settle_turn_stream(turn);

    require(!request->is_tls, "speak TLS");
    require(settle_capture_new(&connection->capture, SETTLE_CAPTURE_WIRE, stream) == SETTLE_OK,
            "make a reader");
    connection->fd = connect_to(request);
    if (connection->fd < 0)
        settle_stream_abort(stream, SETTLE_FAULT_CONNECT, "cannot connect");
    else
        write_request(connection->fd, request);
}

/* Whatever goes wrong is told to the stream, and the turn's next step decides what follows. */
static void
receive(struct connection *connection, settle_turn *turn)
{
    char bytes[16384];
    ssize_t size = read(connection->fd, bytes, sizeof bytes);

    if (size < 0)
        settle_stream_abort(settle_turn_stream(turn), SETTLE_FAULT_RESET, strerror(errno));
    else if (size == 0 ||
             settle_capture_feed(connection->capture, bytes, (size_t)size) != SETTLE_OK)
        settle_capture_finish(connection->capture);
}

static void
drop(struct connection *connection)
{
    if (connection->fd >= 0)
        close(connection->fd);
    settle_capture_free(connection->capture);
    *connection = (struct connection){.fd = -1};
}

/* Returns whether `fd` became readable before the deadline. With -1 it only sleeps. */
static bool
await(int fd, int64_t deadline)
{
    struct pollfd readable = {.fd = fd, .events = POLLIN};
    int64_t left = deadline - now_ms();

    return left > 0 && poll(&readable, 1, left < INT_MAX ? (int)left : INT_MAX) > 0;
}

static void
drive(settle_turn *turn)
{
    struct connection connection = {.fd = -1};
    settle_step step;

    do {
        step = settle_turn_step(turn, now_ms());
        if (step != SETTLE_STEP_RECEIVE)
            drop(&connection);
        if (step == SETTLE_STEP_SEND)
            begin(&connection, turn);
        else if (step != SETTLE_STEP_DONE && await(connection.fd, settle_turn_deadline(turn)))
            receive(&connection, turn);
    } while (step != SETTLE_STEP_DONE);
}

static void
on_event(const settle_event *event, void *user)
{
    (void)user;
    if (event->kind == SETTLE_EVENT_DECISION)
        fprintf(stderr, "%s: %s\n", settle_fault_kind_name(event->attempt->fault->kind),
                settle_decision_kind_name(event->attempt->decision->kind));
}

int
main(int argc, char **argv)
{
    settle_config *config;
    settle_history *history;
    settle_turn *turn;
    settle_status status;

    require(argc == 4, "run without URL MODEL PROMPT");
    settle_model model = {.size = sizeof model, .url = argv[1], .name = argv[2]};

    signal(SIGPIPE, SIG_IGN);
    require(settle_config_new(&config) == SETTLE_OK &&
                settle_config_add_model(config, &model) == SETTLE_OK,
            "use that model");
    require(settle_history_open(&history, NULL, SETTLE_HISTORY_CREATE) == SETTLE_OK,
            "open a history");
    require(settle_turn_new(&turn, config, history, "main") == SETTLE_OK &&
                settle_turn_add_text(turn, argv[3], strlen(argv[3])) == SETTLE_OK,
            "make a turn");
    settle_turn_on_event(turn, on_event, NULL);

    drive(turn);
    status = settle_turn_status(turn);
    if (status == SETTLE_OK)
        puts(settle_message_text(settle_turn_message(turn)).data);
    else
        fprintf(stderr, "socket: %s\n", settle_turn_error(turn));

    settle_turn_free(turn);
    settle_history_close(history);
    settle_config_free(config);
    return status != SETTLE_OK;
}
