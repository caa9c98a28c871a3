/* A schema's regular expressions, on PCRE2. */
#ifndef SCHEMA_PATTERN_H
#define SCHEMA_PATTERN_H

#include "base/map.h"
#include "schema/verdict.h"

struct pattern;

/* The owner of a schema's patterns. Zeroed, it is ready. Failure sticks. */
struct patterns {
    struct buf list;
    struct map by_source;
    bool failed;
};

/* NULL if it does not compile, or if memory ran out. */
const struct pattern *patterns_add(struct patterns *patterns, settle_str source);
settle_status patterns_status(const struct patterns *patterns);

/* Makes machine code of them where the system allows. No other thread may be using them yet. */
void patterns_make_native(struct patterns *patterns);
void patterns_fini(struct patterns *patterns);

/* One thread's memory for matching. Zeroed, it is ready. Failure sticks. */
struct matcher {
    struct pcre2_real_match_data_8 *data;
    struct pcre2_real_match_context_8 *context;
    int64_t steps_left;
    size_t position;
    bool failed;
};

/*
 * Whether a pattern occurs in valid UTF-8. Unknown if it is NULL, or if the search takes too many
 * steps for a text of that size. The steps taken come off `*work`.
 */
enum verdict matcher_search(struct matcher *matcher, const struct pattern *pattern, settle_str text,
                            int64_t *work);

/* SETTLE_ERR_NOMEM if a search ran out of memory. */
settle_status matcher_fini(struct matcher *matcher);

#endif
