#include "client/server.h"

#include <arpa/inet.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

enum { MOST_SERVERS = 4, THREAD_STACK_BYTES = 256 << 10 };

static struct listener {
    struct server server;
    respond_fn *respond;
    void *user;
    int fd;
} listeners[MOST_SERVERS];
static size_t listener_count;

struct live live;

static bool
read_request(int fd, struct buf *request)
{
    buf_clear(request);
    for (;;) {
        const char *text = buf_text(request), *body = strstr(text, "\r\n\r\n");
        const char *length = strcasestr(text, "content-length: ");
        char piece[4096];
        ssize_t size;

        if (body &&
            (!length || strlen(body + 4) >= strtoul(length + strlen("content-length: "), NULL, 10)))
            return true;
        size = read(fd, piece, sizeof piece);
        if (size <= 0)
            return false;
        buf_add(request, (settle_str){piece, (size_t)size});
    }
}

static void
spawn(void *(*run)(void *), void *argument)
{
    pthread_attr_t attributes;
    pthread_t thread;

    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&attributes, THREAD_STACK_BYTES);
    if (pthread_create(&thread, &attributes, run, argument) != 0)
        abort();
    pthread_attr_destroy(&attributes);
}

/* Takes one connection, and leaves the next to another thread. */
static void *
serve(void *argument)
{
    struct listener *listener = argument;
    struct response response = {.afterwards = KEEP_OPEN};
    struct buf request = {0};
    int fd;

    /* A test may have used up the descriptors for a while, before this thread has come so far. */
    while ((fd = accept(listener->fd, NULL, NULL)) < 0 && errno == EMFILE)
        usleep(1000);
    if (fd < 0)
        abort();
    listener->server.connections++;
    spawn(serve, listener);
    while (response.afterwards == KEEP_OPEN && read_request(fd, &request)) {
        response =
            listener->respond(buf_text(&request), listener->server.requests++, listener->user);
        send(fd, response.bytes.data, response.bytes.size, MSG_NOSIGNAL);
    }
    if (response.afterwards == RESET)
        setsockopt(fd, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0}, sizeof(struct linger));
    close(fd);
    buf_fini(&request);
    return NULL;
}

struct server *
server_start(respond_fn *respond, void *user)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    struct listener *listener = &listeners[listener_count++];
    socklen_t size = sizeof address;

    cr_assert_leq(listener_count, MOST_SERVERS);
    listener->respond = respond;
    listener->user = user;
    listener->fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    cr_assert_eq(bind(listener->fd, (struct sockaddr *)&address, size), 0);
    cr_assert_eq(listen(listener->fd, SOMAXCONN), 0);
    cr_assert_eq(getsockname(listener->fd, (struct sockaddr *)&address, &size), 0);
    listener->server.url = text_of("http://127.0.0.1:%d", ntohs(address.sin_port));
    spawn(serve, listener);
    return &listener->server;
}

static struct response
play(const char *request, int number, void *user)
{
    const struct response *script = user;

    (void)request;
    while (number-- > 0 && script[1].bytes.data)
        script++;
    return *script;
}

struct server *
server_playing(const struct response *script)
{
    static struct response scripts[MOST_SERVERS][16];
    struct response *copy = scripts[listener_count];

    for (size_t i = 0; script[i].bytes.data; i++)
        copy[i] = script[i];
    return server_start(play, copy);
}

void
live_init(void)
{
    cr_assert_eq(clearenv(), 0);
    ASSERT_OK(settle_config_new(&live.config));
    ASSERT_OK(settle_config_set_option(live.config, SETTLE_OPTION_BACKOFF_BASE_MS, 1));
    ASSERT_OK(settle_history_open(&live.history, NULL, SETTLE_HISTORY_CREATE));
    ASSERT_OK(settle_client_new(&live.client));
}

void
live_fini(void)
{
    settle_turn_free(live.turn);
    settle_client_free(live.client);
    settle_history_close(live.history);
    settle_config_free(live.config);
}

void
live_use(const char *url)
{
    settle_model model = {.size = sizeof model,
                          .name = "m",
                          .dialect = SETTLE_DIALECT_ANTHROPIC,
                          .url = url,
                          .key = "dummy-key"};

    ASSERT_OK(settle_config_add_model(live.config, &model));
}

settle_turn *
live_turn(const char *conversation, const char *prompt)
{
    settle_turn *turn;

    ASSERT_OK(settle_turn_new(&turn, live.config, live.history, conversation));
    ASSERT_OK(settle_turn_add_text(turn, prompt, strlen(prompt)));
    return turn;
}

settle_status
live_run(void)
{
    settle_turn_free(live.turn);
    live.turn = live_turn("main", "hi");
    return settle_client_run(live.client, live.turn);
}

settle_fault_kind
fault_at(size_t attempt)
{
    const settle_attempt *found = settle_turn_attempt(live.turn, attempt);

    cr_assert(found && found->fault, "attempt %zu had no fault", attempt);
    return found->fault->kind;
}

void
assert_commit(const settle_turn *turn, size_t attempts)
{
    const settle_fault *first = settle_turn_attempt(turn, 0)->fault;

    cr_assert_eq(settle_turn_status(turn), SETTLE_OK, "%s", settle_turn_error(turn));
    cr_assert(settle_turn_attempt(turn, attempts - 1) && !settle_turn_attempt(turn, attempts),
              "the first attempt had the fault: %s", first ? first->message : "none");
}

void
live_set(settle_option option, int64_t value)
{
    ASSERT_OK(settle_config_set_option(live.config, option, value));
}
