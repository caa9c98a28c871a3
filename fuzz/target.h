/* What each target defines, for entry.c to call under a fuzzer and replay.c without one. */
#ifndef FUZZ_TARGET_H
#define FUZZ_TARGET_H

#include "oracle/describe.h"
#include "oracle/dice.h"
#include "oracle/reference.h"
#include "oracle/require.h"

/* Aborts if the target's property does not hold for `input`. */
void check_input(settle_str input);

#endif
