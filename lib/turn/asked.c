#include "turn/asked.h"

#include <stdlib.h>

enum { RAISE_FACTOR = 4, RAISED_FROM_NOTHING = 32000, LIMIT_USE_COUNT = LIMIT_OF_SUMMARY + 1 };

struct asked {
    const settle_config *config;
    size_t index;
    struct buf fresh_key;
    int64_t limits[LIMIT_USE_COUNT];
    int64_t highest_limit; /* What the server has named, or 0. */
};

static void
use_model(struct asked *asked, size_t index)
{
    buf_fini(&asked->fresh_key);
    *asked = (struct asked){.config = asked->config, .index = index};
    for (size_t i = 0; i < LIMIT_USE_COUNT; i++)
        asked->limits[i] = asked_target(asked)->max_tokens;
}

struct asked *
asked_new(const settle_config *config)
{
    struct asked *asked = malloc(sizeof *asked);

    if (asked) {
        *asked = (struct asked){.config = config};
        use_model(asked, 0);
    }
    return asked;
}

void
asked_free(struct asked *asked)
{
    if (asked)
        buf_fini(&asked->fresh_key);
    free(asked);
}

const struct model *
asked_model(const struct asked *asked)
{
    return config_model(asked->config, asked->index);
}

const struct target *
asked_target(const struct asked *asked)
{
    return model_target(asked_model(asked));
}

bool
asked_has_fallback(const struct asked *asked)
{
    return asked->index + 1 < config_model_count(asked->config);
}

void
asked_fall_back(struct asked *asked)
{
    use_model(asked, asked->index + 1);
}

settle_str
asked_fresh_key(const struct asked *asked)
{
    return buf_str(&asked->fresh_key);
}

settle_status
asked_set_fresh_key(struct asked *asked, settle_str key)
{
    buf_fini(&asked->fresh_key);
    buf_add(&asked->fresh_key, key);
    buf_text(&asked->fresh_key);
    return buf_status(&asked->fresh_key);
}

int64_t
asked_limit(const struct asked *asked, enum limit_use use)
{
    return asked->limits[use];
}

bool
asked_limit_is_highest(const struct asked *asked, enum limit_use use)
{
    return asked->highest_limit > 0 && asked->limits[use] >= asked->highest_limit;
}

void
asked_raise_limit(struct asked *asked, enum limit_use use, int64_t output)
{
    int64_t limit = asked->limits[use];

    /* With none sent, the server's own limit is known only by what it let through. */
    limit = limit > 0 ? limit * RAISE_FACTOR : MAX(output * RAISE_FACTOR, RAISED_FROM_NOTHING);
    asked->limits[use] = MIN(limit, asked->highest_limit > 0 ? asked->highest_limit : INT32_MAX);
}

bool
asked_lower_limit(struct asked *asked, enum limit_use use, int64_t highest)
{
    bool was_too_high = asked->limits[use] == 0 || asked->limits[use] > highest;

    asked->highest_limit = asked->limits[use] = highest;
    for (size_t i = 0; i < LIMIT_USE_COUNT; i++)
        asked->limits[i] = MIN(asked->limits[i], highest);
    return was_too_high;
}
