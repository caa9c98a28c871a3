#include "turn/limits.h"

static const struct flag flags[] = {
    {"max-event-bytes", "SIZE", FLAG_BYTES, SETTLE_LIMIT_EVENT_BYTES,
     "one frame, or a whole JSON body (64M)"},
    {"max-content-bytes", "SIZE", FLAG_BYTES, SETTLE_LIMIT_CONTENT_BYTES,
     "all that is kept of a response (256M)"},
    {"max-response-bytes", "SIZE", FLAG_BYTES, SETTLE_LIMIT_RESPONSE_BYTES,
     "all that is read of it (1G)"},
    {"max-error-bytes", "SIZE", FLAG_BYTES, SETTLE_LIMIT_ERROR_BYTES,
     "all that is read of an error's body (1M)"},
    {"max-depth", "N", FLAG_COUNT, SETTLE_LIMIT_DEPTH, "the nesting of JSON (256)"},
    {"max-blocks", "N", FLAG_COUNT, SETTLE_LIMIT_BLOCKS, "the blocks in a response (10000)"},
};

const struct flag_group limit_flags = FLAG_GROUP("Limit options", flags);
