/* Three-valued logic, so that a doubt stays one under `not`, and never becomes a breach. */
#ifndef SCHEMA_VERDICT_H
#define SCHEMA_VERDICT_H

#include <stdbool.h>

enum verdict { VERDICT_NO, VERDICT_UNKNOWN, VERDICT_YES };

static inline enum verdict
verdict_of(bool holds)
{
    return holds ? VERDICT_YES : VERDICT_NO;
}

static inline enum verdict
verdict_and(enum verdict a, enum verdict b)
{
    return a < b ? a : b;
}

static inline enum verdict
verdict_or(enum verdict a, enum verdict b)
{
    return a > b ? a : b;
}

static inline enum verdict
verdict_not(enum verdict verdict)
{
    return verdict == VERDICT_UNKNOWN ? verdict : verdict_of(verdict == VERDICT_NO);
}

#endif
