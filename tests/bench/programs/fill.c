/*
 * Fills a store with conversations, each of so many turns that a trace answers. The first is
 * "main".
 *
 * usage: bench-fill STORE CONVERSATIONS TURNS TRACE
 */
#include "offline.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Nothing here has to outlast a crash, and a sync for each of 50,000 commits takes minutes. */
int
fdatasync(int fildes)
{
    (void)fildes;
    return 0;
}

int
main(int argc, char **argv)
{
    settle_history *history;
    struct file trace;
    size_t conversations, turns;

    if (argc != 5)
        fail("usage: STORE CONVERSATIONS TURNS TRACE");
    history = open_history(argv[1]);
    conversations = parse_count(argv[2]);
    turns = parse_count(argv[3]);
    trace = load_file(argv[4]);
    for (size_t i = 0; i < conversations * turns; i++) {
        settle_stream *stream = read_stream(trace);
        char name[32];

        snprintf(name, sizeof name, "other-%zu", i % conversations);
        commit_stream(history, i % conversations == 0 ? "main" : name, stream);
        settle_stream_free(stream);
    }
    free(trace.data);
    settle_history_close(history);
    return EXIT_SUCCESS;
}
