/*
 * Usage: store_host URL HISTORY
 *
 * Keeps a history open, and obeys one line of input at a time, answering each with one line. The
 * orders are in obey(). At the end of its input it closes the history.
 */
#include <settle/settle.h>

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *path;
static settle_config *config;
static settle_history *history;

static void
require(bool condition, const char *what)
{
    if (condition)
        return;
    printf("cannot %s\n", what);
    exit(2);
}

static settle_turn *
new_turn(const char *prompt)
{
    settle_turn *turn;

    require(settle_turn_new(&turn, config, history, "main") == SETTLE_OK &&
                settle_turn_add_text(turn, prompt, strlen(prompt)) == SETTLE_OK,
            "make a turn");
    return turn;
}

static const char *
run_turn(const char *prompt)
{
    settle_turn *turn = new_turn(prompt);
    settle_client *client;
    settle_status status;

    require(settle_client_new(&client) == SETTLE_OK, "make a client");
    status = settle_client_run(client, turn);
    settle_turn_free(turn);
    settle_client_free(client);
    return status == SETTLE_OK ? "stored" : "rejected";
}

static void
open_and_close(const char *suffix)
{
    char name[4096];
    int fd;

    snprintf(name, sizeof name, "%s%s", path, suffix);
    fd = open(name, O_RDONLY | O_CLOEXEC);
    if (fd >= 0)
        close(fd);
}

static void
read_all_files(void)
{
    open_and_close("");
    open_and_close("-wal");
    open_and_close("-shm");
}

static void *
keep_reading(void *unused)
{
    for (;; usleep(5000))
        read_all_files();
    return unused;
}

/* A namespace of its own gives this SQLite its own state, as one bundled with a package has. */
static void
query_with_second_sqlite(void)
{
    void *library = dlmopen(LM_ID_NEWLM, "libsqlite3.so.0", RTLD_NOW), *db;
    int (*open_db)(const char *, void **), (*close_db)(void *);
    int (*execute)(void *, const char *, void *, void *, char **);

    require(library != NULL, "load SQLite");
    *(void **)&open_db = dlsym(library, "sqlite3_open");
    *(void **)&execute = dlsym(library, "sqlite3_exec");
    *(void **)&close_db = dlsym(library, "sqlite3_close");
    require(open_db(path, &db) == 0 &&
                execute(db, "SELECT count(*) FROM sqlite_master", NULL, NULL, NULL) == 0 &&
                close_db(db) == 0,
            "query the history");
}

/* The child goes on, once its parent is gone. */
static void
become_daemon(void)
{
    pid_t parent = getpid(), child = fork();

    require(child >= 0, "fork");
    if (child > 0)
        _exit(0);
    while (getppid() == parent)
        usleep(1000);
}

static void
close_in_child(void)
{
    pid_t child = fork();

    if (child == 0) {
        settle_history_close(history);
        _exit(0);
    }
    require(child > 0 && waitpid(child, NULL, 0) == child, "fork");
}

static long
address_space(void)
{
    FILE *file = fopen("/proc/self/statm", "r");
    char line[128];

    require(file && fgets(line, sizeof line, file), "measure the address space");
    fclose(file);
    return strtol(line, NULL, 10) * sysconf(_SC_PAGESIZE);
}

/* Leaves turns waiting to be sent, and gives the bytes of address space that each took. */
static const char *
open_turns(long count)
{
    static char text[32];
    long before = address_space();

    for (long i = 0; i < count; i++)
        require(settle_turn_step(new_turn("Go on."), 0) == SETTLE_STEP_SEND, "begin a turn");
    snprintf(text, sizeof text, "%ld", (address_space() - before) / count);
    return text;
}

static const char *
obey(const char *order, const char *argument)
{
    pthread_t thread;

    if (strcmp(order, "turn") == 0)
        return run_turn(argument);
    if (strcmp(order, "open-turns") == 0)
        return open_turns(strtol(argument, NULL, 10));
    if (strcmp(order, "read-file") == 0)
        open_and_close("");
    else if (strcmp(order, "read-all-files") == 0)
        read_all_files();
    else if (strcmp(order, "keep-reading") == 0)
        require(pthread_create(&thread, NULL, keep_reading, NULL) == 0, "start a thread");
    else if (strcmp(order, "second-sqlite") == 0)
        query_with_second_sqlite();
    else if (strcmp(order, "daemon") == 0)
        become_daemon();
    else if (strcmp(order, "close-in-child") == 0)
        close_in_child();
    else
        require(false, "understand the order");
    return "done";
}

int
main(int argc, char **argv)
{
    settle_model model = {.size = sizeof model,
                          .name = "mock",
                          .dialect = SETTLE_DIALECT_OPENAI_CHAT,
                          .key = "dummy-key-0123456789"};
    char line[256];

    setvbuf(stdout, NULL, _IOLBF, 0);
    require(argc == 3, "understand the arguments");
    model.url = argv[1];
    path = argv[2];
    require(settle_config_new(&config) == SETTLE_OK &&
                settle_config_add_model(config, &model) == SETTLE_OK &&
                settle_history_open(&history, path, SETTLE_HISTORY_CREATE) == SETTLE_OK,
            "open the history");
    while (fgets(line, sizeof line, stdin)) {
        const char *order = strtok(line, " \n"), *argument = strtok(NULL, "\n");

        puts(obey(order ? order : "", argument ? argument : ""));
    }
    settle_history_close(history);
    settle_config_free(config);
    return 0;
}
