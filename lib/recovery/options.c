#include "recovery/options.h"

#define SECONDS INT64_C(1000)
#define MINUTES (60 * SECONDS)
#define HOURS (60 * MINUTES)

enum { MOST_BUDGET = 10000 };

const struct options default_options = {{
    [SETTLE_OPTION_REQUESTS] = 16,
    [SETTLE_OPTION_BACKOFFS] = 4,
    [SETTLE_OPTION_RAISES] = 2,
    [SETTLE_OPTION_CONTINUES] = 3,
    [SETTLE_OPTION_PAUSES] = 8,
    [SETTLE_OPTION_COMPACTIONS] = 3,
    [SETTLE_OPTION_REPAIRS] = 1,
    [SETTLE_OPTION_BACKOFF_BASE_MS] = 1 * SECONDS,
    [SETTLE_OPTION_MAX_WAIT_MS] = 5 * MINUTES,
    [SETTLE_OPTION_CONNECT_TIMEOUT_MS] = 30 * SECONDS,
    [SETTLE_OPTION_STALL_TIMEOUT_MS] = 5 * MINUTES,
    [SETTLE_OPTION_ATTEMPT_TIMEOUT_MS] = 2 * HOURS,
    [SETTLE_OPTION_TURN_TIMEOUT_MS] = 0,
    [SETTLE_OPTION_IDLE_TIMEOUT_MS] = 30 * MINUTES,
    [SETTLE_OPTION_SEARCH_STEPS] = 12,
    [SETTLE_OPTION_CORRECTIONS] = 2,
    [SETTLE_OPTION_TURN_TOKENS] = 0,
}};

bool
options_set(struct options *options, settle_option option, int64_t value)
{
    int64_t least = option == SETTLE_OPTION_REQUESTS ? 1 : 0;
    int64_t most = option < SETTLE_OPTION_BACKOFF_BASE_MS || option == SETTLE_OPTION_SEARCH_STEPS ||
                           option == SETTLE_OPTION_CORRECTIONS
                       ? MOST_BUDGET
                       : INT32_MAX;

    if ((size_t)option >= OPTION_COUNT || value < least || value > most)
        return false;
    options->of[option] = value;
    return true;
}
