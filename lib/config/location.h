/* Where a model is served: what its caller says of that, filled in from tables and variables. */
#ifndef CONFIG_LOCATION_H
#define CONFIG_LOCATION_H

#include "config/environment.h"

/* It is plain data, with its strings in the arena that it was found with. */
struct location {
    const struct endpoint *api; /* The one that its server is or copies. */
    struct url base;
    bool has_own_url;           /* The caller or the environment chose its server. */
    settle_str region, project; /* Each is empty unless its cloud has one, and it is known. */
    settle_str url;             /* Requests are posted there. */
};

/* SETTLE_ERR_USAGE comes with words in `error`. */
settle_status location_find(struct location *location, const settle_model *given,
                            struct environment environment, struct arena *arena, struct buf *error);

/* What its URL or a signature needs and it lacks. A body can be written without. */
enum gap { GAP_NONE, GAP_REGION, GAP_PROJECT };

enum gap location_find_gap(const struct location *location, bool is_signed);

#endif
