#ifndef FUZZ_REMIX_H
#define FUZZ_REMIX_H

#include "base/buf.h"
#include "oracle/dice.h"

/*
 * Appends an event stream with whole frames repeated and reordered, and with values in the repeats
 * exchanged. Changing bytes alone seldom makes a frame that matches a learned shape, or nearly
 * does.
 */
void remix(struct buf *out, settle_str stream, struct dice *dice);

#endif
