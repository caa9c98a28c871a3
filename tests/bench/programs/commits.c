/*
 * Counts commits a second on the PostgreSQL server in SETTLE_TEST_POSTGRESQL: settle's, libpq's,
 * and libpq's in a pipeline, by turns. Each worker has a connection and a conversation of its own.
 *
 * usage: bench-commits ROUNDS ROUND_MS TRACE WORKERS...
 */
#include "../peers/libpq.h"
#include "offline.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum writer { SETTLE, LIBPQ, PIPELINED_LIBPQ };

struct round {
    const char *url;
    struct file trace;
    double seconds;
    enum writer writer;
    pthread_barrier_t start;
    unsigned workers_so_far;
};

struct worker {
    pthread_t thread;
    struct round *round;
    char conversation[32];
    settle_history *history;
    struct bare *bare;
    double rate;
};

static void
commit(struct worker *worker)
{
    settle_stream *stream;

    if (worker->bare) {
        bare_commit(worker->bare);
        return;
    }
    stream = read_stream(worker->round->trace);
    commit_stream(worker->history, worker->conversation, stream);
    settle_stream_free(stream);
}

static void *
work(void *context)
{
    struct worker *worker = context;
    struct round *round = worker->round;
    double start, elapsed = 0;
    unsigned commits = 0;

    if (round->writer == SETTLE)
        worker->history = open_history(round->url);
    else
        worker->bare = bare_connect(round->url, round->writer == PIPELINED_LIBPQ);
    commit(worker);
    pthread_barrier_wait(&round->start);
    for (start = wall_seconds(); elapsed < round->seconds; commits++) {
        commit(worker);
        elapsed = wall_seconds() - start;
    }
    worker->rate = commits / elapsed;
    if (worker->bare)
        bare_close(worker->bare);
    settle_history_close(worker->history);
    return NULL;
}

static double
rate_of(struct round *round, enum writer writer, unsigned count)
{
    struct worker *workers = must_have(calloc(count, sizeof *workers));
    double rate = 0;

    round->writer = writer;
    pthread_barrier_init(&round->start, NULL, count);
    for (struct worker *worker = workers; worker < workers + count; worker++) {
        worker->round = round;
        snprintf(worker->conversation, sizeof worker->conversation, "worker-%u",
                 round->workers_so_far++);
        if (pthread_create(&worker->thread, NULL, work, worker) != 0)
            fail("a thread does not start");
    }
    for (struct worker *worker = workers; worker < workers + count; worker++) {
        pthread_join(worker->thread, NULL);
        rate += worker->rate;
    }
    pthread_barrier_destroy(&round->start);
    free(workers);
    return rate;
}

static void
measure(struct round *round, unsigned workers)
{
    /* settle goes first, since it makes the tables and the rows that its peers copy. */
    double settle = rate_of(round, SETTLE, workers);
    double libpq = rate_of(round, LIBPQ, workers);
    double pipelined = rate_of(round, PIPELINED_LIBPQ, workers);

    printf("{\"workers\": %u, \"settle\": %g, \"libpq\": %g, \"pipelined\": %g}\n", workers, settle,
           libpq, pipelined);
}

int
main(int argc, char **argv)
{
    struct round round = {.url = getenv("SETTLE_TEST_POSTGRESQL")};

    if (argc < 5 || !round.url)
        fail("usage: ROUNDS ROUND_MS TRACE WORKERS..., under scripts/with-postgres");
    round.seconds = (double)parse_count(argv[2]) / 1e3;
    round.trace = load_file(argv[3]);
    for (size_t left = parse_count(argv[1]); left > 0; left--)
        for (int i = 4; i < argc; i++)
            measure(&round, (unsigned)parse_count(argv[i]));
    free(round.trace.data);
    return EXIT_SUCCESS;
}
