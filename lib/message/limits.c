#include "message/limits.h"

#include "sse/split.h"
#include "json/json.h"

const struct limits default_limits = {{
    [SETTLE_LIMIT_EVENT_BYTES] = SSE_DEFAULT_MAX_BYTES,
    [SETTLE_LIMIT_CONTENT_BYTES] = 256 << 20,
    [SETTLE_LIMIT_RESPONSE_BYTES] = 1 << 30,
    [SETTLE_LIMIT_DEPTH] = JSON_DEFAULT_DEPTH,
    [SETTLE_LIMIT_BLOCKS] = 10000,
    [SETTLE_LIMIT_ERROR_BYTES] = 1 << 20,
}};

static const struct {
    const char *unit;
    int64_t most;
} rows[LIMIT_COUNT] = {
    [SETTLE_LIMIT_EVENT_BYTES] = {"bytes in an event", JSON_MAX_BYTES},
    [SETTLE_LIMIT_CONTENT_BYTES] = {"bytes of content", JSON_MAX_BYTES},
    [SETTLE_LIMIT_RESPONSE_BYTES] = {"bytes in a response", INT64_MAX},
    [SETTLE_LIMIT_DEPTH] = {"levels of JSON nesting", JSON_MAX_DEPTH},
    [SETTLE_LIMIT_BLOCKS] = {"blocks", INT32_MAX},
    [SETTLE_LIMIT_ERROR_BYTES] = {"bytes in an error", JSON_MAX_BYTES},
};

bool
limits_set(struct limits *limits, settle_limit limit, int64_t value)
{
    if ((size_t)limit >= LIMIT_COUNT || value < 1 || value > rows[limit].most)
        return false;
    limits->of[limit] = value;
    return true;
}

const char *
limit_unit(settle_limit limit)
{
    return rows[limit].unit;
}
