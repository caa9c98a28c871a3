/*
 * Several turns of one conversation, on a virtual clock and a history in memory. The dice choose
 * the config, the input, each reply, the hooks' answers, cancels and a rival writer. It aborts if a
 * promise is broken.
 */
#ifndef ORACLE_STORY_H
#define ORACLE_STORY_H

#include "oracle/promises.h"

/* Zeroed, it is ready. */
struct tally {
    unsigned statuses;  /* a bit for each status that a turn ended with */
    unsigned recovered; /* a bit for each kind of decision in a turn that went on to commit */
    unsigned summaries; /* that a model wrote, in such turns */
    uint64_t hash;      /* of those statuses in order, and of the conversation at the end */
};

void tell_story(struct dice *dice, size_t most_turns, struct tally *tally);

#endif
