/* Records that have every kind of record and block between them, and a value in every field. */
#ifndef HISTORY_SAMPLES_H
#define HISTORY_SAMPLES_H

#include "history/script.h"

/* The fixture of format 2 holds these, so a later field needs a sample of its own. */
void samples_add(struct chain *chain);

void commit_samples(settle_history *history, const char *conversation);
void assert_holds_samples(settle_history *history, const char *conversation);

#endif
