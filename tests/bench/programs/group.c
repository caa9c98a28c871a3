/*
 * Keeps so many turns under way on one client, against a server, on a disk whose every sync takes
 * SYNC_MS. Each conversation's next turn starts when its last has committed.
 *
 * usage: bench-group STORE URL CONVERSATIONS TURNS_EACH SYNC_MS
 */
#include "offline.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>

static struct {
    settle_client *client;
    settle_config *config;
    settle_history *history;
    pthread_t loop_thread;
    size_t sync_ms;
    size_t committed, deltas, deltas_during_syncs;
    atomic_size_t syncs, syncs_on_loop;
    atomic_bool is_syncing;
} run;

struct conversation {
    char name[32];
    size_t turns_left;
};

static int
sync_slowly(void)
{
    run.syncs++;
    run.syncs_on_loop += pthread_equal(pthread_self(), run.loop_thread) != 0;
    run.is_syncing = true;
    nanosleep(&(struct timespec){0, (long)run.sync_ms * 1000000}, NULL);
    run.is_syncing = false;
    return 0;
}

/* These two take the place of libc's, for SQLite too. */
int fsync(int fd);
int fdatasync(int fd);

int
fsync(int fd)
{
    (void)fd;
    return sync_slowly();
}

int
fdatasync(int fd)
{
    (void)fd;
    return sync_slowly();
}

static void
on_event(const settle_event *event, void *user)
{
    (void)user;
    run.deltas += event->kind == SETTLE_EVENT_DELTA;
    run.deltas_during_syncs += event->kind == SETTLE_EVENT_DELTA && run.is_syncing;
}

static settle_done_fn on_done;

static void
start_turn(struct conversation *conversation)
{
    settle_turn *turn = new_turn(run.config, run.history, conversation->name);

    conversation->turns_left--;
    settle_turn_on_event(turn, on_event, NULL);
    must(settle_client_start(run.client, turn, on_done, conversation));
}

static void
on_done(settle_turn *turn, void *user)
{
    struct conversation *conversation = user;

    must(settle_turn_status(turn));
    settle_turn_free(turn);
    run.committed++;
    if (conversation->turns_left > 0)
        start_turn(conversation);
}

int
main(int argc, char **argv)
{
    struct conversation *conversations;
    struct rlimit limit;
    size_t count;
    double start;

    if (argc != 6)
        fail("usage: STORE URL CONVERSATIONS TURNS_EACH SYNC_MS");
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
    count = parse_count(argv[3]);
    conversations = must_have(calloc(count, sizeof *conversations));
    run.history = open_history(argv[1]);
    run.config = new_config(SETTLE_DIALECT_ANTHROPIC, argv[2]);
    must(settle_client_new(&run.client));
    run.loop_thread = pthread_self();
    run.sync_ms = parse_count(argv[5]);
    run.syncs = 0;
    start = wall_seconds();
    for (size_t i = 0; i < count; i++) {
        snprintf(conversations[i].name, sizeof conversations[i].name, "group-%zu", i);
        conversations[i].turns_left = parse_count(argv[4]);
        start_turn(&conversations[i]);
    }
    must(settle_client_wait(run.client));
    printf("{\"seconds\": %g, \"committed\": %zu, \"syncs\": %zu, \"syncs_on_loop\": %zu,"
           " \"deltas\": %zu, \"deltas_during_syncs\": %zu}\n",
           wall_seconds() - start, run.committed, (size_t)run.syncs, (size_t)run.syncs_on_loop,
           run.deltas, run.deltas_during_syncs);
    settle_client_free(run.client);
    settle_config_free(run.config);
    settle_history_close(run.history);
    free(conversations);
    return EXIT_SUCCESS;
}
