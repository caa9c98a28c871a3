/* One round of compaction: a transcript, summarised part by part, then the record that says so. */
#ifndef COMPACT_COMPACTOR_H
#define COMPACT_COMPACTOR_H

#include "compact/scope.h"

/* Zeroed, there is none under way. */
struct compactor {
    struct scope scope;
    int64_t from_depth; /* the first record that stays; 0 if none does */
    size_t part_bytes;
    struct buf transcript;
    struct buf
        breaks;     /* the offsets at which a part may end: never between a call and its result */
    size_t covered; /* the summary stands for the transcript up to here */
    size_t asked;   /* and the request under way, up to here */
    struct buf summary;
};

settle_status compactor_begin(struct compactor *compactor, const struct plan *plan,
                              struct scope scope, struct capacity capacity);
void compactor_fini(struct compactor *compactor);

static inline bool
compactor_wants_summary(const struct compactor *compactor)
{
    return compactor->covered < compactor->transcript.size;
}

/* All that is to be summarised, with a NUL after it. */
settle_str compactor_transcript(struct compactor *compactor);

/* The prompt for the next part, given how many requests may yet be spent on parts. */
settle_message *compactor_prompt(struct compactor *compactor, settle_str instruction,
                                 int64_t parts_left);

/* Takes the answer to that prompt; or, if it `covers_all`, a summary from elsewhere. */
settle_status compactor_take(struct compactor *compactor, settle_str summary, bool covers_all);

/* Whether the request would be smaller for it. */
bool compactor_shrinks(const struct compactor *compactor, settle_str introduction);

/* Its record, which is to have `depth`. NULL, or one whose arena has failed, without memory. */
settle_message *compactor_record(const struct compactor *compactor, int64_t depth,
                                 settle_str introduction);

#endif
