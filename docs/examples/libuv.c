/* A conversation for each prompt, all at once, on one thread and the host's libuv loop. */
#include <settle/settle.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

struct host {
    uv_loop_t loop;
    uv_timer_t timer;
    settle_client *client;
};

struct watcher {
    uv_poll_t poll;
    int fd;
};

static int failures;

static void
require(bool holds, const char *what)
{
    if (!holds) {
        fprintf(stderr, "libuv: cannot %s\n", what);
        exit(1);
    }
}

static void
on_ready(uv_poll_t *poll, int error, int readiness)
{
    const struct host *host = poll->loop->data;
    const struct watcher *watcher = poll->data;

    /* After an error, the client learns what it was by trying the socket. */
    settle_client_on_ready(host->client, watcher->fd,
                           (error || readiness & UV_READABLE ? SETTLE_READABLE : 0) |
                               (error || readiness & UV_WRITABLE ? SETTLE_WRITABLE : 0));
}

static void
free_watcher(uv_handle_t *poll)
{
    free(poll->data);
}

static void
watch(int fd, int readiness, void **slot, void *user)
{
    struct host *host = user;
    struct watcher *watcher = *slot;

    if (!watcher) {
        watcher = *slot = malloc(sizeof *watcher);
        require(watcher && uv_poll_init_socket(&host->loop, &watcher->poll, (uv_os_sock_t)fd) == 0,
                "watch a socket");
        watcher->poll.data = watcher;
        watcher->fd = fd;
    }
    if (readiness == 0)
        uv_close((uv_handle_t *)&watcher->poll, free_watcher);
    else
        uv_poll_start(&watcher->poll,
                      (readiness & SETTLE_READABLE ? UV_READABLE : 0) |
                          (readiness & SETTLE_WRITABLE ? UV_WRITABLE : 0),
                      on_ready);
}

static void
on_timer(uv_timer_t *timer)
{
    const struct host *host = timer->loop->data;

    settle_client_on_timer(host->client);
}

static void
set_timer(int64_t delay_ms, void *user)
{
    struct host *host = user;

    if (delay_ms < 0)
        uv_timer_stop(&host->timer);
    else
        uv_timer_start(&host->timer, on_timer, (uint64_t)delay_ms, 0);
}

static void
on_done(settle_turn *turn, void *prompt)
{
    if (settle_turn_status(turn) == SETTLE_OK) {
        printf("%s -> %s\n", (char *)prompt, settle_message_text(settle_turn_message(turn)).data);
    } else {
        fprintf(stderr, "%s failed: %s\n", (char *)prompt, settle_turn_error(turn));
        failures++;
    }
    settle_turn_free(turn);
}

int
main(int argc, char **argv)
{
    const settle_loop loop = {.size = sizeof loop, .watch = watch, .set_timer = set_timer};
    struct host host = {0};
    settle_config *config;
    settle_history *history;

    require(argc > 3, "run without URL MODEL PROMPT...");
    settle_model model = {.size = sizeof model, .url = argv[1], .name = argv[2]};

    require(settle_config_new(&config) == SETTLE_OK, "make a config");
    settle_config_use_environment(config);
    require(settle_config_add_model(config, &model) == SETTLE_OK, "use that model");
    require(settle_history_open(&history, NULL, SETTLE_HISTORY_CREATE) == SETTLE_OK,
            "open a history");
    require(uv_loop_init(&host.loop) == 0 && uv_timer_init(&host.loop, &host.timer) == 0,
            "make a loop");
    host.loop.data = &host;
    require(settle_client_new(&host.client) == SETTLE_OK &&
                settle_client_use_loop(host.client, &loop, &host) == SETTLE_OK,
            "make a client");

    for (int i = 3; i < argc; i++) {
        settle_turn *turn;
        char conversation[16];

        snprintf(conversation, sizeof conversation, "%d", i);
        require(settle_turn_new(&turn, config, history, conversation) == SETTLE_OK &&
                    settle_turn_add_text(turn, argv[i], strlen(argv[i])) == SETTLE_OK &&
                    settle_client_start(host.client, turn, on_done, argv[i]) == SETTLE_OK,
                "start a turn");
    }
    uv_run(&host.loop, UV_RUN_DEFAULT); /* returns when the last turn has ended */

    settle_client_free(host.client);
    uv_close((uv_handle_t *)&host.timer, NULL);
    uv_run(&host.loop, UV_RUN_DEFAULT);
    uv_loop_close(&host.loop);
    settle_history_close(history);
    settle_config_free(config);
    return failures > 0;
}
