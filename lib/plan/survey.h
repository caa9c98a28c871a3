/* What a request has that a server might reject, and which of it an error points at. */
#ifndef PLAN_SURVEY_H
#define PLAN_SURVEY_H

#include "classify/pointer.h"
#include "plan/plan.h"
#include "recovery/search.h"

/* Where the measures that cover only a part would apply. */
struct survey {
    struct prospects prospects;
    int64_t stored_before;                   /* The depth of the turn's first record. */
    int64_t end_depth;                       /* That of the next record that it would add. */
    struct position named_from, named_until; /* The attachments that the error names. */
    struct position newer_half;            /* The first attachment that is not in the older half. */
    int64_t named_results, newest_results; /* The depths of their answers. */
};

/* Surveys the plan of a request that was rejected. The two depths are set already. */
settle_status survey_take(struct survey *survey, const struct plan *plan,
                          const struct pointer *pointer);

/* Writes the repairs that make up some measures, at most MEASURE_COUNT, and gives their number. */
size_t survey_repairs(const struct survey *survey, unsigned measures, struct repair *repairs);

#endif
