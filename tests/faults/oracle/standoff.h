/*
 * A conversation with a stickler, under the default budgets. Beside the checks of any story, it
 * holds promise 2: each turn commits with its own input and setup whole, it reports all that it has
 * left out, and the turn after it needs one request. It aborts if that is broken.
 */
#ifndef ORACLE_STANDOFF_H
#define ORACLE_STANDOFF_H

#include "oracle/dice.h"

/* Zeroed, it is ready. Each set has a bit for each kind. */
struct standoff_tally {
    unsigned grudges, things; /* that were rejected */
    unsigned losses;
    unsigned summarisers; /* that were asked */
    size_t rejected_turns;
    size_t foresights; /* turns that began with a summary */
    size_t clearings;  /* that left something out */
    size_t bytes;      /* of all that was stored */
    uint64_t hash;     /* of the conversations and their losses */
};

void tell_standoff(struct dice *dice, size_t most_turns, struct standoff_tally *tally);

#endif
