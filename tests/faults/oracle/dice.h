/* Choices that can be replayed: read from a fuzzer's bytes, or drawn from a seed. */
#ifndef ORACLE_DICE_H
#define ORACLE_DICE_H

#include "base/str.h"

struct dice {
    settle_str script; /* without data, the choices are drawn from `state` */
    uint64_t state;
};

#define PICK(dice, array) ((array)[roll((dice), COUNT_OF(array))])

/* A number below `sides`. A script that has run out gives 0, so make that the plainest choice. */
size_t roll(struct dice *dice, size_t sides);

/* True once in so many times. */
static inline bool
one_in(struct dice *dice, size_t times)
{
    return roll(dice, times) == times - 1;
}

/* For a target whose whole input is data, so that a capture is a seed as it stands. */
static inline struct dice
dice_for(settle_str input)
{
    return (struct dice){.state = str_hash(input, 0)};
}

/* Takes a piece of input, and returns whether to go on. */
typedef bool piece_fn(settle_str piece, void *user);

/*
 * Hands `input` over in pieces of 1 to `most` bytes; with SIZE_MAX, whole. Each is a copy that
 * lasts only for the call, so that a sanitizer sees a read past it or a pointer kept into it.
 */
void in_pieces(settle_str input, size_t most, struct dice *dice, piece_fn *fn, void *user);

#endif
