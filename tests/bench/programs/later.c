/*
 * Times whole turns, from the prompt to the commit, that follow a first one on the same handle.
 * It uses only what 0.1.0 had, so that it can run on that library too.
 *
 * usage: bench-later STORE TURNS DIALECT TRACE
 */
#include "offline.h"

#include <stdio.h>
#include <stdlib.h>

int
main(int argc, char **argv)
{
    settle_history *history;
    settle_config *config;
    struct file trace;

    if (argc != 5)
        fail("usage: STORE TURNS DIALECT TRACE");
    history = open_history(argv[1]);
    config = new_config(parse_dialect(argv[3]), NULL);
    trace = load_file(argv[4]);
    for (size_t left = parse_count(argv[2]); left > 0; left--) {
        double start = cpu_seconds();
        settle_turn *turn = new_turn(config, history, "main");
        size_t size = answer_turn(turn, trace);

        settle_turn_free(turn);
        printf("{\"seconds\": %g, \"bytes\": %zu}\n", cpu_seconds() - start, size);
    }
    free(trace.data);
    settle_config_free(config);
    settle_history_close(history);
    return EXIT_SUCCESS;
}
