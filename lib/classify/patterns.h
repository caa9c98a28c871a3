/* The errors that are known word for word. classify/figures.h says how a pattern is written. */
#ifndef CLASSIFY_PATTERNS_H
#define CLASSIFY_PATTERNS_H

#include <settle/fault.h>

struct error_pattern {
    const char *pattern;
    settle_fault_kind kind;
    unsigned server_traits; /* The row holds only for a server that has these. */
};

/* The first row whose pattern occurs in an error's words decides. The last has no pattern. */
extern const struct error_pattern error_patterns[];

struct error_type {
    const char *name;
    settle_fault_kind kind;
};

/*
 * Whole types or statuses of the body. Vague ones give way to an HTTP status that says more. Each
 * table ends in a row without a name.
 */
extern const struct error_type error_types[], vague_error_types[];

#endif
