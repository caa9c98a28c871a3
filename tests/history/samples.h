/* Records that have every kind of record and block between them, and a value in every field. */
#ifndef HISTORY_SAMPLES_H
#define HISTORY_SAMPLES_H

#include "history/script.h"

typedef void samples_fn(struct chain *chain);

/* The fixture of format 2 holds these, so a later field needs a sample of its own. */
samples_fn samples_add;

/* The same, and then a repair of each kind and a compaction that bind one origin. */
samples_fn samples_add_bound;

void commit_samples(settle_history *history, const char *conversation, samples_fn *add);
void assert_holds_samples(settle_history *history, const char *conversation, samples_fn *add);

#endif
