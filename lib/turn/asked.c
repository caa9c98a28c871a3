#include "turn/asked.h"

#include <stdlib.h>

enum {
    RAISE_FACTOR = 4,
    RAISED_FROM_NOTHING = 32000,
    LIMIT_USE_COUNT = LIMIT_OF_SUMMARY + 1,
    SUMMARY_WINDOW_DIVISOR =
        4, /* A summary's parts differ in size, so its limit leaves them room. */
    PROBATION_MS = 5 * 60 * 1000
};

struct limit {
    int64_t wanted;
    int64_t squeezed; /* What is sent in its place, or 0. */
    int64_t has_cut;  /* The highest that has cut an answer, or 0. */
};

struct asked {
    struct roster *roster;
    size_t index;
    struct buf fresh_key;
    struct limit limits[LIMIT_USE_COUNT];
    int64_t highest_limit; /* What the server has named, or 0. */
    int64_t named_window;
    bool is_on_probation;
};

static void
use_model(struct asked *asked, size_t index)
{
    buf_fini(&asked->fresh_key);
    *asked = (struct asked){.roster = asked->roster, .index = index};
    for (size_t i = 0; i < LIMIT_USE_COUNT; i++)
        asked->limits[i].wanted = asked_target(asked)->max_tokens;
}

struct asked *
asked_new(struct roster *roster)
{
    struct asked *asked = malloc(sizeof *asked);

    if (asked) {
        *asked = (struct asked){.roster = roster};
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
    return roster_model(asked->roster, asked->index);
}

const struct target *
asked_target(const struct asked *asked)
{
    return roster_target(asked->roster, asked->index);
}

bool
asked_has_fallback(const struct asked *asked)
{
    return asked->index + 1 < roster_count(asked->roster);
}

bool
asked_is_fallback(const struct asked *asked)
{
    return asked->index > 0;
}

void
asked_note_last_answer(struct asked *asked, const settle_message *answer, int64_t unix_ms)
{
    if (!answer || unix_ms - answer->time_ms >= PROBATION_MS)
        return;
    for (size_t i = roster_count(asked->roster); i-- > 0;)
        if (target_is_origin(roster_target(asked->roster, i), &answer->origin))
            asked->is_on_probation = i > 0;
}

bool
asked_is_on_probation(const struct asked *asked)
{
    return asked->is_on_probation;
}

int64_t
asked_named_window(const struct asked *asked)
{
    return asked->named_window;
}

void
asked_note_window(struct asked *asked, int64_t window)
{
    asked->named_window = window > 0 ? window : asked->named_window;
}

void
asked_fall_back(struct asked *asked)
{
    use_model(asked, asked->index + 1);
}

void
asked_concede(struct asked *asked, unsigned concessions)
{
    roster_concede(asked->roster, asked->index, concessions);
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
    return asked_limit_is_squeezed(asked, use) ? asked->limits[use].squeezed
                                               : asked->limits[use].wanted;
}

bool
asked_limit_is_highest(const struct asked *asked, enum limit_use use)
{
    return asked->highest_limit > 0 && asked->limits[use].wanted >= asked->highest_limit;
}

bool
asked_limit_is_squeezed(const struct asked *asked, enum limit_use use)
{
    return asked->limits[use].squeezed > 0;
}

bool
asked_limit_is_untried(const struct asked *asked, enum limit_use use, int64_t limit)
{
    int64_t sent = asked_limit(asked, use);

    return limit > asked->limits[use].has_cut && (sent == 0 || limit < sent);
}

void
asked_raise_limit(struct asked *asked, enum limit_use use, int64_t output)
{
    struct limit *limit = &asked->limits[use];
    /* With none sent, the server's own limit is known only by what it let through. */
    int64_t raised = limit->wanted > 0 ? limit->wanted * RAISE_FACTOR
                                       : MAX(output * RAISE_FACTOR, RAISED_FROM_NOTHING);

    limit->has_cut = limit->wanted > 0 ? limit->wanted : MAX(output, 0);
    limit->wanted = MIN(raised, asked->highest_limit > 0 ? asked->highest_limit : INT32_MAX);
}

const char *
asked_lower_limit(struct asked *asked, enum limit_use use, const struct fault *fault)
{
    int64_t highest = fault->highest_limit;

    if (!asked_limit_is_untried(asked, use, highest))
        return highest > asked->limits[use].has_cut
                   ? "the token limit is already within what the server names"
                   : "the server's highest token limit has already cut the answer";
    if (fault->shares_window) {
        asked->limits[use].squeezed =
            use == LIMIT_OF_SUMMARY ? MIN(highest, MAX(fault->window / SUMMARY_WINDOW_DIVISOR, 1))
                                    : highest;
        return NULL;
    }
    asked->highest_limit = asked->limits[use].wanted = highest;
    asked_restore_limits(asked);
    for (size_t i = 0; i < LIMIT_USE_COUNT; i++)
        asked->limits[i].wanted = MIN(asked->limits[i].wanted, highest);
    return NULL;
}

void
asked_restore_limits(struct asked *asked)
{
    for (size_t i = 0; i < LIMIT_USE_COUNT; i++)
        asked->limits[i].squeezed = 0;
}
