/*
 * The search for a plainer request, after a rejection that no rule explains. It is a pure policy:
 * it sees which measures would change the request, and says which to try next. Rejected requests
 * cost no tokens, so each kind of loss is tried alone before several together, and a summary last.
 */
#ifndef RECOVERY_SEARCH_H
#define RECOVERY_SEARCH_H

#include "base/buf.h"
#include "recovery/decide.h"

/* The ways to make a request plainer, from the least loss to the most. */
enum measure {
    MEASURE_REASONING = 1 << 0, /* It is no step of its own, but goes with any that needs it. */
    MEASURE_UNMARKED = 1 << 1,
    MEASURE_CONTAINER = 1 << 2,
    MEASURE_PLAIN = 1 << 3,
    MEASURE_NAMED_MEDIA = 1 << 4,
    MEASURE_OLDER_MEDIA = 1 << 5,
    MEASURE_ALL_MEDIA = 1 << 6,
    MEASURE_CLIP = 1 << 7,
    MEASURE_NAMED_RESULTS = 1 << 8,
    MEASURE_NEWEST_RESULTS = 1 << 9,
    MEASURE_ALL_RESULTS = 1 << 10,
    MEASURE_CALLS_AS_TEXT = 1 << 11
};

enum { MEASURE_COUNT = 12 };

/* What is known of a rejected request. */
struct prospects {
    unsigned useful; /* The measures that would change it. */
    unsigned named;  /* Those that the error's words suggest. */
    bool has_stored;
    bool blames_caller; /* The error points at the new prompt, the setup or a parameter. */
    bool was_starved;   /* The turn before had its results withheld. */
};

enum step_kind {
    STEP_NONE,         /* Nothing is left to try. */
    STEP_SAME,         /* The request goes again as it was. */
    STEP_PLAINER,      /* It goes with `measures`. */
    STEP_SUMMARY,      /* Older turns are summarised, as for an overflow without numbers. */
    STEP_FULL_SUMMARY, /* All that is stored is summarised. */
    STEP_NO_PAST       /* Even the summary is left out, so only a note stands for what is stored. */
};

/* How far a search has come. Zeroed, it has not begun. */
struct search {
    int steps;
    bool has_repeated;    /* The same request has been sent again. */
    unsigned tried_alone; /* The measures that have been. */
    unsigned together;    /* The most that have been tried together. */
    unsigned present;     /* The measures of the request under way. */
    bool drops_reasoning; /* A change has made signatures stale, so each step leaves them out. */
    enum step_kind last_summary; /* The latest step that compacted, or STEP_NONE. */
};

struct step {
    enum step_kind kind;
    unsigned measures;
    settle_decision decision;
};

/* Whether a fault may be about something stored. `points_inward` is what its words suggest. */
bool search_suits(const struct fault *fault, bool points_inward);

struct step search_next(const struct search *search, const struct prospects *prospects,
                        const struct fault *fault, const struct situation *situation);

void search_take(struct search *search, const struct step *step);

/* Notes that a summary of the older turns has had to cover them all. */
void search_note_full_summary(struct search *search);

/* Appends what has been tried, as words for a person. */
void search_describe(const struct search *search, struct buf *words);

#endif
