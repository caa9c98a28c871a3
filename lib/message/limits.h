/* The limits on one response. */
#ifndef MESSAGE_LIMITS_H
#define MESSAGE_LIMITS_H

#include <settle/stream.h>

enum { LIMIT_COUNT = SETTLE_LIMIT_ERROR_BYTES + 1 };

struct limits {
    int64_t of[LIMIT_COUNT];
};

extern const struct limits default_limits;

/* False, with nothing changed, if the limit is unknown or the value out of range. */
bool limits_set(struct limits *limits, settle_limit limit, int64_t value);

/* Names a limit, to follow "the limit of 123". */
const char *limit_unit(settle_limit limit);

#endif
