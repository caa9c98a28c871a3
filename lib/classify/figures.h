/* The counts of tokens that an error names: reading them by a pattern, and what they imply. */
#ifndef CLASSIFY_FIGURES_H
#define CLASSIFY_FIGURES_H

#include "recovery/fault.h"

/* Each is 0 if it is not named. Its comment starts with the mark that reads it in a pattern. */
struct figures {
    int64_t window;        /* #w: the model's context window. */
    int64_t tier;          /* #r: the most that the account's rate tier lets one request have. */
    int64_t total;         /* #t: what the request had, with `output` if that is named too. */
    int64_t input;         /* #i: the prompt's share, where the token limit was counted too. */
    int64_t least_input;   /* #l: the same from a server that stops counting once it is too much. */
    int64_t output;        /* #o: the token limit's share. */
    int64_t highest_limit; /* #h: the model's highest token limit. #x reads one more than that. */
};

/*
 * Whether a pattern occurs in `text`. Only then does it set the figures that it reads. In a
 * pattern, * is any gap, #n any number, #z a zero, and each mark above a number. The pattern, and
 * what follows each gap, must start with plain text. The work is linear in the size of `text`.
 */
bool pattern_occurs(const char *pattern, settle_str text, struct figures *figures);

/* Whether they name the most that is allowed of anything. */
bool figures_name_bound(const struct figures *figures);

/*
 * Gives a fault that has its kind the counts that follow from the figures. They may show that an
 * overflow needs only a lower token limit, or that a limit that is too high has no remedy.
 */
void figures_apply(const struct figures *figures, struct fault *fault);

#endif
