/*
 * Usage: client_host SCENE URL [NAME=VALUE]...
 *
 * Runs turns on one client, and prints a line of JSON for each as it ends. Turn N has the
 * conversation and the prompt "turn-N". The scenes are in `scenes`, and the settings in
 * configure().
 */
#include <settle/settle.h>

#include <netinet/in.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { MOST_TURNS = 1000, MOST_RESTARTS = 10000, MOST_DESCRIPTORS = 1024 };

struct scene {
    const char *name;
    settle_event_fn *on_event;
    settle_done_fn *done;
    bool is_abandoned; /* the client is freed with its turns under way */
};

static char **settings;
static settle_config *config;
static settle_history *history;
static settle_client *client;
static const struct scene *scene;
static settle_turn *turns[MOST_TURNS]; /* each one's `user` is its place here */
static int64_t started_ms;

static void
require(bool condition, const char *what)
{
    if (condition)
        return;
    fprintf(stderr, "cannot %s\n", what);
    exit(2);
}

static const char *
setting(const char *name)
{
    size_t size = strlen(name);

    for (char **at = settings; *at; at++)
        if (strncmp(*at, name, size) == 0 && (*at)[size] == '=')
            return *at + size + 1;
    return NULL;
}

static int
number(const char *name, int usual)
{
    return setting(name) ? (int)strtol(setting(name), NULL, 10) : usual;
}

static int64_t
now_ms(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (int64_t)time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

static void
start(settle_turn **place)
{
    char name[32];

    snprintf(name, sizeof name, "turn-%td", place - turns);
    require(settle_turn_new(place, config, history, name) == SETTLE_OK &&
                settle_turn_add_text(*place, name, strlen(name)) == SETTLE_OK,
            "make a turn");
    settle_turn_on_event(*place, scene->on_event, place);
    if (settle_client_start(client, *place, scene->done, place) != SETTLE_OK) {
        settle_turn_free(*place);
        *place = NULL;
    }
}

static void
release(settle_turn **place)
{
    settle_turn *turn = *place;

    *place = NULL;
    settle_turn_free(turn);
}

static void
report(settle_turn *turn, void *place)
{
    const settle_attempt *attempt;
    const char *comma = "";
    int64_t wait_ms = 0;

    printf("{\"turn\": %td, \"is_committed\": %s, \"ms\": %lld, \"faults\": [",
           (settle_turn **)place - turns, settle_turn_status(turn) == SETTLE_OK ? "true" : "false",
           (long long)(now_ms() - started_ms));
    for (size_t i = 0; (attempt = settle_turn_attempt(turn, i)) != NULL; i++) {
        if (!attempt->fault)
            continue;
        printf("%s\"%s\"", comma, settle_fault_kind_name(attempt->fault->kind));
        comma = ", ";
        if (attempt->decision && attempt->decision->wait_ms > 0)
            wait_ms += attempt->decision->wait_ms;
    }
    printf("], \"wait_ms\": %lld}\n", (long long)wait_ms);
    release(place);
}

static void
restart(settle_turn *turn, void *place)
{
    static int count;

    (void)turn;
    require(++count < MOST_RESTARTS, "get out of settle_client_free()");
    release(place);
    start(place);
}

static void
free_others(const settle_event *event, void *place)
{
    for (size_t i = 0; event->kind == SETTLE_EVENT_DELTA && i < MOST_TURNS; i++)
        if (&turns[i] != place)
            release(&turns[i]);
}

static void
block_once(const void *place)
{
    static bool has_blocked;

    if (place == turns && !has_blocked) {
        has_blocked = true;
        sleep((unsigned)number("block_s", 0));
    }
}

static void
block_in_event(const settle_event *event, void *place)
{
    if (event->kind == SETTLE_EVENT_DELTA)
        block_once(place);
}

static void
block_in_done(settle_turn *turn, void *place)
{
    block_once(place);
    report(turn, place);
}

static void
show_delta(const settle_event *event, void *place)
{
    if (event->kind == SETTLE_EVENT_DELTA && place != turns)
        puts("delta");
}

/* What the child of spawn() does: it prints the port at the far end of each inherited socket. */
static int
list_peers(void)
{
    const char *comma = "";

    printf("{\"peers\": [");
    for (int fd = 0; fd < MOST_DESCRIPTORS; fd++) {
        struct sockaddr_in peer = {0};
        socklen_t size = sizeof peer;

        if (getpeername(fd, (struct sockaddr *)&peer, &size) == 0 && peer.sin_family == AF_INET) {
            printf("%s%d", comma, ntohs(peer.sin_port));
            comma = ", ";
        }
    }
    puts("]}");
    return 0;
}

static void
spawn(const settle_event *event, void *place)
{
    char name[] = "client_host", peers[] = "peers";
    char *arguments[] = {name, peers, NULL};
    pid_t child;

    (void)place;
    if (event->kind == SETTLE_EVENT_DELTA || event->kind == SETTLE_EVENT_COMMIT)
        require(posix_spawn(&child, "/proc/self/exe", NULL, NULL, arguments, environ) == 0 &&
                    waitpid(child, NULL, 0) == child,
                "run a child");
}

static const struct scene scenes[] = {
    {"plain", NULL, report, false},
    {"restart", NULL, restart, true},
    {"free-others", free_others, report, false},
    {"block-in-event", block_in_event, report, false},
    {"block-in-done", NULL, block_in_done, false},
    {"show-deltas", show_delta, report, false},
    {"spawn", spawn, report, false},
};

static void
set_option(const char *name, settle_option option)
{
    require(!setting(name) ||
                settle_config_set_option(config, option, number(name, 0)) == SETTLE_OK,
            "set an option");
}

static void
configure(const char *url)
{
    settle_model model = {.size = sizeof model,
                          .name = "mock",
                          .dialect = SETTLE_DIALECT_OPENAI_CHAT,
                          .url = url,
                          .key = "dummy-key-0123456789"};

    require(settle_config_new(&config) == SETTLE_OK &&
                settle_config_add_model(config, &model) == SETTLE_OK &&
                settle_client_new(&client) == SETTLE_OK,
            "make a client");
    set_option("backoffs", SETTLE_OPTION_BACKOFFS);
    set_option("backoff_ms", SETTLE_OPTION_BACKOFF_BASE_MS);
    set_option("connect_ms", SETTLE_OPTION_CONNECT_TIMEOUT_MS);
    set_option("stall_ms", SETTLE_OPTION_STALL_TIMEOUT_MS);
    require(!setting("ca") || settle_client_set_ca_file(client, setting("ca")) == SETTLE_OK,
            "set the certificates");
    require(settle_history_open(&history, setting("history"), SETTLE_HISTORY_CREATE) == SETTLE_OK,
            "open the history");
    settle_history_set_timeout(history, number("history_ms", 30000));
}

int
main(int argc, char **argv)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    if (argc == 2 && strcmp(argv[1], "peers") == 0)
        return list_peers();
    require(argc >= 3, "understand the arguments");
    settings = argv + 3;
    for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++)
        if (strcmp(scenes[i].name, argv[1]) == 0)
            scene = &scenes[i];
    require(scene && number("turns", 1) <= MOST_TURNS, "play that scene");
    configure(argv[2]);
    started_ms = now_ms();
    for (int round = 0; round < number("rounds", 1); round++) {
        for (int i = 0; i < number("turns", 1); i++)
            start(&turns[i]);
        require(scene->is_abandoned || settle_client_wait(client) == SETTLE_OK, "wait");
    }
    settle_client_free(client);
    for (size_t i = 0; i < MOST_TURNS; i++)
        release(&turns[i]);
    settle_history_close(history);
    settle_config_free(config);
    return 0;
}
