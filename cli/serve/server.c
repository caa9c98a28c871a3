#include "serve/server.h"

#include "serve/connection.h"
#include "shell/clock.h"
#include "shell/print.h"

#include <errno.h>
#include <netinet/in.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/queue.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <unistd.h>

enum { EVENTS_AT_ONCE = 256 };

struct client {
    TAILQ_ENTRY(client) link;
    struct connection connection;
    enum wait wait;
    int64_t due_ms;
};

TAILQ_HEAD(clients, client);

struct server {
    struct script *script;
    int epoll, listener, signals;
    bool is_full;
    struct clients paced; /* all wait equally long, so this is in the order of their due times */
    struct clients others;
};

static bool
watch(const struct server *server, int operation, int fd, uint32_t events, void *owner)
{
    struct epoll_event event = {.events = events, .data.ptr = owner};

    return epoll_ctl(server->epoll, operation, fd, &event) == 0;
}

/* Without descriptors, new clients wait in the backlog until an old one leaves. */
static void
set_full(struct server *server, bool is_full)
{
    if (is_full != server->is_full)
        watch(server, EPOLL_CTL_MOD, server->listener, is_full ? 0 : EPOLLIN, &server->listener);
    server->is_full = is_full;
}

static struct clients *
queue_of(struct server *server, const struct client *client)
{
    return client->wait == WAIT_PACE ? &server->paced : &server->others;
}

static void
close_client(struct server *server, struct client *client)
{
    close(client->connection.fd);
    free(client);
    set_full(server, false);
}

/* Returns false if the client is to be closed. */
static bool
advance(struct server *server, struct client *client)
{
    static const uint32_t events[] = {[WAIT_READABLE] = EPOLLIN,
                                      [WAIT_WRITABLE] = EPOLLOUT,
                                      [WAIT_PACE] = 0,
                                      [WAIT_HANGUP] = EPOLLRDHUP};
    enum wait before = client->wait;

    client->wait = connection_advance(&client->connection, server->script);
    if (client->wait == WAIT_TO_CLOSE)
        return false;
    if (client->wait == WAIT_PACE)
        client->due_ms = clock_ms() + server->script->pace_ms;
    return client->wait == before ||
           watch(server, EPOLL_CTL_MOD, client->connection.fd, events[client->wait], client);
}

static void
serve_client(struct server *server, struct client *client, bool has_left)
{
    struct clients *queue = queue_of(server, client);

    TAILQ_REMOVE(queue, client, link);
    if (has_left || !advance(server, client)) {
        close_client(server, client);
        return;
    }
    queue = queue_of(server, client);
    TAILQ_INSERT_TAIL(queue, client, link);
}

static void
accept_clients(struct server *server)
{
    int fd;

    while ((fd = accept4(server->listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC)) >= 0) {
        struct client *client = must_have(malloc(sizeof *client));

        client->wait = WAIT_READABLE;
        connection_init(&client->connection, fd);
        if (watch(server, EPOLL_CTL_ADD, fd, EPOLLIN, client))
            TAILQ_INSERT_TAIL(&server->others, client, link);
        else
            close_client(server, client);
    }
    set_full(server, errno == EMFILE);
}

/* Returns the time at which the next one is due. */
static int64_t
serve_due_clients(struct server *server)
{
    int64_t now_ms = clock_ms();
    struct client *client = TAILQ_FIRST(&server->paced), *next;

    for (; client && client->due_ms <= now_ms; client = next) {
        next = TAILQ_NEXT(client, link);
        serve_client(server, client, false);
    }
    return TAILQ_EMPTY(&server->paced) ? NEVER : TAILQ_FIRST(&server->paced)->due_ms;
}

static bool
serve_until_signal(struct server *server)
{
    for (;;) {
        struct epoll_event events[EVENTS_AT_ONCE];
        int timeout = timeout_until(serve_due_clients(server));
        int count = epoll_wait(server->epoll, events, EVENTS_AT_ONCE, timeout);

        if (count < 0 && errno != EINTR)
            return complain("cannot wait for clients: %s", strerror(errno));
        for (int i = 0; i < count; i++) {
            void *owner = events[i].data.ptr;

            if (owner == &server->signals)
                return true;
            if (owner == &server->listener)
                accept_clients(server);
            else
                serve_client(server, owner, events[i].events & (EPOLLERR | EPOLLHUP | EPOLLRDHUP));
        }
    }
}

static void
raise_descriptor_limit(void)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

static bool
watch_signals(struct server *server)
{
    sigset_t signals;

    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    server->signals = signalfd(-1, &signals, SFD_CLOEXEC);
    return server->signals >= 0 &&
           watch(server, EPOLL_CTL_ADD, server->signals, EPOLLIN, &server->signals);
}

/* Sets `*port` to the one that it got. */
static bool
listen_on(struct server *server, uint16_t *port)
{
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(*port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

    server->listener = fd;
    if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
        bind(fd, (struct sockaddr *)&address, size) != 0 || listen(fd, INT_MAX) != 0 ||
        getsockname(fd, (struct sockaddr *)&address, &size) != 0)
        return false;
    *port = ntohs(address.sin_port);
    return watch(server, EPOLL_CTL_ADD, fd, EPOLLIN, &server->listener);
}

static bool
start(struct server *server, uint16_t port)
{
    raise_descriptor_limit();
    server->epoll = epoll_create1(EPOLL_CLOEXEC);
    if (server->epoll < 0 || !watch_signals(server) || !listen_on(server, &port))
        return complain("cannot listen on port %u: %s", port, strerror(errno));
    printf("http://127.0.0.1:%u\n", port);
    return fflush(stdout) == 0;
}

static void
stop(struct server *server)
{
    const int fds[] = {server->epoll, server->listener, server->signals};

    TAILQ_CONCAT(&server->others, &server->paced, link);
    for (struct client *client = TAILQ_FIRST(&server->others), *next; client; client = next) {
        next = TAILQ_NEXT(client, link);
        close_client(server, client);
    }
    for (size_t i = 0; i < COUNT_OF(fds); i++)
        if (fds[i] >= 0)
            close(fds[i]);
}

bool
server_run(struct script *script, uint16_t port)
{
    struct server server = {.script = script, .epoll = -1, .listener = -1, .signals = -1};
    bool has_served;

    TAILQ_INIT(&server.paced);
    TAILQ_INIT(&server.others);
    has_served = start(&server, port) && serve_until_signal(&server);
    stop(&server);
    return has_served;
}
