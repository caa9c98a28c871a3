/* Budgets and timeouts. */
#ifndef RECOVERY_OPTIONS_H
#define RECOVERY_OPTIONS_H

#include <settle/config.h>

enum { OPTION_COUNT = SETTLE_OPTION_TURN_TOKENS + 1 };

struct options {
    int64_t of[OPTION_COUNT];
};

extern const struct options default_options;

/* False, with nothing changed, if the option is unknown or the value out of range. */
bool options_set(struct options *options, settle_option option, int64_t value);

/* When a timeout that counts from `start_ms` passes; INT64_MAX if it is off. */
static inline int64_t
options_deadline(const struct options *options, settle_option timeout, int64_t start_ms)
{
    return options->of[timeout] > 0 ? start_ms + options->of[timeout] : INT64_MAX;
}

#endif
