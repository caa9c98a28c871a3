/* The parts that the course of a turn works with. It is plain data: each part guards its own. */
#ifndef TURN_PARTS_H
#define TURN_PARTS_H

#include "turn/asked.h"
#include "turn/hooks.h"
#include "turn/pieces.h"
#include "turn/searcher.h"
#include "turn/shrinker.h"

struct parts {
    const settle_config *config;
    struct hooks *hooks;
    struct pending *pending;
    struct attempts *attempts;
    struct asked *asked;
    struct pieces *pieces;
    struct searcher *searcher;
    struct shrinker *shrinker;
};

static inline bool
is_summarising(const struct parts *parts)
{
    return shrinker_wants_summary(parts->shrinker);
}

static inline enum limit_use
limit_use(const struct parts *parts)
{
    return is_summarising(parts) ? LIMIT_OF_SUMMARY : LIMIT_OF_ANSWER;
}

/* What is left of the turn's budget of output, or 0 if it has none. */
static inline int64_t
tokens_left(const struct parts *parts)
{
    int64_t budget = config_option(parts->config, SETTLE_OPTION_TURN_TOKENS);

    return budget - MIN(attempts_output_tokens(parts->attempts), budget);
}

static inline bool
is_out_of_tokens(const struct parts *parts)
{
    enum { LEAST_LIMIT = 16 }; /* OpenAI takes no lower one. */

    return config_option(parts->config, SETTLE_OPTION_TURN_TOKENS) > 0 &&
           attempts_output_tokens(parts->attempts) > 0 && tokens_left(parts) < LEAST_LIMIT;
}

static inline int64_t
requests_left(const struct parts *parts)
{
    int64_t cap = config_option(parts->config, SETTLE_OPTION_REQUESTS);

    return is_out_of_tokens(parts) ? 0 : cap - (int64_t)attempts_count(parts->attempts);
}

/* Whose proposal a decision is, which says how it is carried out. */
enum proposer { BY_TABLE, BY_CONCESSION, BY_SEARCHER, BY_SHRINKER };

/* An attempt that has ended with a fault, and what has come of it so far. */
struct setback {
    struct exchange *exchange;
    struct fault fault;
    struct situation situation;
    struct objection objection; /* What is wrong with an answer that is whole. */

    settle_decision decision;
    enum proposer proposer;
    const char *obstacle; /* Why the decision could not be carried out. */
};

#endif
