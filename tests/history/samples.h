/* Records that have every kind of record and block between them, and a value in every field. */
#ifndef HISTORY_SAMPLES_H
#define HISTORY_SAMPLES_H

#include "history/script.h"

/* tests/fixtures/history-v2.db holds these, so a field that comes later needs a sample of its own.
 */
void samples_add(struct chain *chain);

void commit_samples(settle_history *history, const char *conversation);
void assert_holds_samples(settle_history *history, const char *conversation);

#endif
