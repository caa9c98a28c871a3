/* The parts that the course of a turn works with. It is plain data: each part guards its own. */
#ifndef TURN_PARTS_H
#define TURN_PARTS_H

#include "turn/asked.h"
#include "turn/pieces.h"
#include "turn/searcher.h"
#include "turn/shrinker.h"

struct parts {
    const settle_config *config;
    void *user; /* For hooks. */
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

static inline int64_t
requests_left(const struct parts *parts)
{
    return config_option(parts->config, SETTLE_OPTION_REQUESTS) -
           (int64_t)attempts_count(parts->attempts);
}

/* Whose proposal a decision is, which says how it is carried out. */
enum proposer { BY_TABLE, BY_SEARCHER, BY_SHRINKER };

/* An attempt that has ended with a fault, and what has come of it so far. */
struct setback {
    struct exchange *exchange;
    struct fault fault;
    struct situation situation;
    settle_str note; /* The validate hook's. */

    settle_decision decision;
    enum proposer proposer;
    const char *obstacle; /* Why the decision could not be carried out. */
};

#endif
