#include "serve/server.h"

#include "serve/connection.h"
#include "shell/print.h"
#include "shell/system.h"

#include <limits.h>
#include <signal.h>

/* The descriptors that are left for the standard streams, the loop and a client that waits. */
enum { OTHER_DESCRIPTORS = 32 };

static const int stopping_signals[] = {SIGINT, SIGTERM};

/* Its own handles have no `data`, and those of connections do. */
struct server {
    uv_loop_t loop;
    uv_tcp_t listener;
    uv_signal_t signals[COUNT_OF(stopping_signals)];
    struct connections connections;
    size_t room;              /* for further connections */
    size_t announced_clients; /* that are not yet accepted */
};

/*
 * libuv would drop the clients for which there are no descriptors. While one is left unaccepted it
 * takes no more, so they wait in the backlog until an old one leaves.
 */
static void
accept_clients(struct server *server)
{
    while (server->announced_clients > 0 && server->room > 0 &&
           !uv_is_closing((uv_handle_t *)&server->listener)) {
        server->announced_clients--;
        server->room--;
        connection_accept(&server->connections, (uv_stream_t *)&server->listener);
    }
}

static void
on_client(uv_stream_t *listener, int error)
{
    struct server *server = listener->loop->data;

    server->announced_clients += error == 0;
    accept_clients(server);
}

static void
on_connection_closed(void *user)
{
    struct server *server = user;

    server->room++;
    accept_clients(server);
}

static void
on_signal(uv_signal_t *handle, int number)
{
    (void)number;
    uv_stop(handle->loop);
}

static int
watch_signals(struct server *server)
{
    int error = 0;

    for (size_t i = 0; error == 0 && i < COUNT_OF(stopping_signals); i++) {
        error = uv_signal_init(&server->loop, &server->signals[i]);
        if (error == 0)
            error = uv_signal_start(&server->signals[i], on_signal, stopping_signals[i]);
    }
    return error;
}

/* Sets `*port` to the one that it got. */
static int
listen_on(struct server *server, uint16_t *port)
{
    struct sockaddr_in address;
    int size = sizeof address, error;

    uv_ip4_addr("127.0.0.1", *port, &address);
    uv_tcp_init(&server->loop, &server->listener);
    error = uv_tcp_bind(&server->listener, (struct sockaddr *)&address, 0);
    if (error == 0)
        error = uv_listen((uv_stream_t *)&server->listener, INT_MAX, on_client);
    if (error == 0)
        error = uv_tcp_getsockname(&server->listener, (struct sockaddr *)&address, &size);
    *port = ntohs(address.sin_port);
    return error;
}

static bool
start(struct server *server, uint16_t port)
{
    int error = watch_signals(server);

    if (error == 0)
        error = listen_on(server, &port);
    if (error != 0)
        return complain("cannot listen on port %u: %s", port, uv_strerror(error));
    printf("http://127.0.0.1:%u\n", port);
    return fflush(stdout) == 0;
}

static void
close_handle(uv_handle_t *handle, void *unused)
{
    (void)unused;
    if (handle->data)
        connection_close(handle);
    else
        uv_close(handle, NULL);
}

bool
server_run(struct script *script, uint16_t port)
{
    size_t most_files = system_allow_many_files();
    struct server server = {
        .loop.data = &server,
        .connections = {.script = script, .on_close = on_connection_closed, .user = &server},
        .room = most_files > OTHER_DESCRIPTORS ? most_files - OTHER_DESCRIPTORS : 1,
    };
    int error = uv_loop_init(&server.loop);
    bool has_started;

    if (error != 0)
        return complain("cannot wait for clients: %s", uv_strerror(error));
    system_ignore_broken_pipes();
    has_started = start(&server, port);
    if (has_started)
        uv_run(&server.loop, UV_RUN_DEFAULT);
    uv_walk(&server.loop, close_handle, NULL);
    uv_run(&server.loop, UV_RUN_DEFAULT);
    uv_loop_close(&server.loop);
    return has_started;
}
