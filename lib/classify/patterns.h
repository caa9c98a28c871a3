/*
 * The first row whose pattern occurs in an error's words decides. In a pattern, * is any gap, and
 * each of these is a number:
 *   #u  the tokens that the request had      #m  the most that are allowed
 *   #x  one more than the most               #i  the input's share, where output was counted too
 *   #n  one that does not matter             #o  the output's share of #u
 *   #z  zero
 * "quota" and "billing" alone mean nothing: ordinary rate limits use both.
 */
#ifndef CLASSIFY_PATTERNS_H
#define CLASSIFY_PATTERNS_H

#include <settle/fault.h>

struct error_pattern {
    const char *pattern;
    settle_fault_kind kind;
};

/* Each ends in a row without a pattern. */
extern const struct error_pattern error_patterns[];

/* Whole types or statuses of the body. Vague ones give way to an HTTP status that says more. */
extern const struct error_pattern error_types[], vague_error_types[];

#endif
