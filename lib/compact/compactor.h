/*
 * One compaction: the requests for its summary, and then its record. The first request repeats the
 * cached prefix if it can. Otherwise a transcript is summarised part by part, and each request has
 * the summary so far.
 */
#ifndef COMPACT_COMPACTOR_H
#define COMPACT_COMPACTOR_H

#include "compact/scope.h"

struct compactor;

/* NULL if memory runs out. It keeps nothing of the plan. */
struct compactor *compactor_new(const struct plan *plan, struct scope scope,
                                struct capacity capacity);
void compactor_free(struct compactor *compactor);

bool compactor_wants_summary(const struct compactor *compactor);

/* All that is to be summarised, with a NUL after it. */
settle_str compactor_transcript(struct compactor *compactor);

/* The depth before which the next request repeats the conversation; 0 if it is for a transcript. */
int64_t compactor_prefix_end(const struct compactor *compactor);

/* Turns from the cached prefix to the transcript. */
void compactor_give_up_prefix(struct compactor *compactor);

/* The prompt for the next part, or NULL. `spare` requests may yet be spent on the summary. */
settle_message *compactor_prompt(struct compactor *compactor, settle_str instruction,
                                 int64_t spare);

/* Takes the answer to the last request; or, if it `covers_all`, a summary from elsewhere. */
settle_status compactor_take(struct compactor *compactor, settle_str summary, bool covers_all);

/* Makes the parts smaller after the last request did not fit. False if they are at their least. */
bool compactor_shrink_parts(struct compactor *compactor, struct capacity capacity);

/* Halves the last part after it was rejected; or leaves it out, if `spare` requests are too few. */
void compactor_reject_part(struct compactor *compactor, int64_t spare);

/* These give up on the last part, and on all that is not covered yet. */
void compactor_leave_out_part(struct compactor *compactor);
void compactor_leave_out_rest(struct compactor *compactor);

/* Clips a finished summary that would leave the request too large, if that can help. */
settle_status compactor_fit_summary(struct compactor *compactor, settle_str introduction);

struct coverage {
    size_t dropped_bytes; /* So much has reached no model, or was clipped from a summary. */
    bool has_rejected;    /* Some of that is because it was rejected. */
    bool has_summary;
};

struct coverage compactor_coverage(const struct compactor *compactor);

/* Whether its summary, or the note in place of one, goes into its record. */
bool compactor_summary_helps(const struct compactor *compactor, settle_str introduction);

/* Whether the request would be any smaller for it. */
bool compactor_helps(const struct compactor *compactor, settle_str introduction);

/* Its record, which is to have `depth`. NULL, or one whose arena has failed, without memory. */
settle_message *compactor_record(const struct compactor *compactor, int64_t depth,
                                 settle_str introduction);

#endif
