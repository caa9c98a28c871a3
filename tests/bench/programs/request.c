/*
 * Times the making of a request from the conversation "main", on a store that is open, and
 * from which no turn has read yet.
 *
 * usage: bench-request BUDGET_MS STORE DIALECT
 */
#include "offline.h"

#include <stdio.h>
#include <stdlib.h>

struct request {
    settle_config *config;
    const char *store;
    size_t size;
};

static double
make_request(void *context)
{
    struct request *request = context;
    settle_history *history = open_history(request->store);
    double start = cpu_seconds();
    settle_turn *turn = new_turn(request->config, history, "main");

    if (settle_turn_step(turn, 0) != SETTLE_STEP_SEND)
        fail("the turn has nothing to send");
    request->size = settle_turn_request(turn)->body.size;
    settle_turn_free(turn);
    settle_history_close(history);
    return cpu_seconds() - start;
}

int
main(int argc, char **argv)
{
    struct request request;
    double seconds;

    if (argc != 4)
        fail("usage: BUDGET_MS STORE DIALECT");
    request =
        (struct request){.config = new_config(parse_dialect(argv[3]), NULL), .store = argv[2]};
    seconds = best_seconds(make_request, &request, parse_count(argv[1]));
    printf("{\"seconds\": %g, \"bytes\": %zu}\n", seconds, request.size);
    settle_config_free(request.config);
    return EXIT_SUCCESS;
}
