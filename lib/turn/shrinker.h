/*
 * The recoveries that change how the conversation is sent: compaction and repair. Each adds a
 * record to the pending write. Where one can do nothing, it sets `*obstacle` to why not.
 */
#ifndef TURN_SHRINKER_H
#define TURN_SHRINKER_H

#include "recovery/decide.h"
#include "turn/pending.h"

struct shrinker;

/* NULL if memory runs out. Both arguments are borrowed. */
struct shrinker *shrinker_new(const settle_config *config, struct pending *pending);
void shrinker_free(struct shrinker *shrinker);

/* What is known of the turn when a compaction begins. */
struct squeeze {
    const struct target *target;
    const struct fault *overflow; /* NULL if the caller asked for it. */
    size_t request_size;          /* That of the request which overflowed. */
    bool takes_all;               /* The turn only compacts. */
    struct spent spent;
    void *user; /* For the compact hook. */
};

settle_status shrinker_compact(struct shrinker *shrinker, const struct squeeze *squeeze,
                               const char **obstacle);

/* Whether a compaction is under way, so that the next request is for a summary. */
bool shrinker_wants_summary(const struct shrinker *shrinker);

/* The prompt of that request, or NULL if memory runs out. */
settle_message *shrinker_summary_prompt(struct shrinker *shrinker, int64_t requests_left);

settle_status shrinker_take_summary(struct shrinker *shrinker, settle_str summary,
                                    const char **obstacle);

/* Leaves out the reasoning that a fault's words name, and all after it. */
settle_status shrinker_repair_reasoning(struct shrinker *shrinker, const struct target *target,
                                        const struct fault *fault, const char **obstacle);

#endif
