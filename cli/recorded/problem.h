/* Why a file, or one of its entries, cannot be read. It never quotes the file, which holds keys. */
#ifndef RECORDED_PROBLEM_H
#define RECORDED_PROBLEM_H

#include "shell/text.h"

/* Zeroed, there is none. The first one sticks. */
struct problem {
    const char *words;  /* static */
    const char *detail; /* a parser's own static words, or NULL */
    size_t line;        /* from 1, or 0 */
    bool is_limit;
};

/* These return false, for their callers to return. */
static inline bool
problem_note(struct problem *problem, const char *words)
{
    if (!problem->words)
        problem->words = words;
    return false;
}

static inline bool
problem_note_limit(struct problem *problem, const char *words)
{
    problem->is_limit |= !problem->words;
    return problem_note(problem, words);
}

#endif
