/* Tool results from the command line. All are read before any is stored. Failures are reported. */
#ifndef TURN_RESULTS_H
#define TURN_RESULTS_H

#include "shell/store.h"

extern const struct flag_group result_flags;

enum result_form { RESULT_TEXT, RESULT_ERROR, RESULT_FILE, RESULT_ATTACHMENT, RESULT_METADATA };

/* Zeroed, it is empty. */
struct results {
    struct result *first, *last;
};

/* Adds one ID=TEXT or ID=FILE, or gives an attachment or metadata to a result that was added. */
bool results_add(struct results *results, enum result_form form, const char *pair);
bool results_add_flags(struct results *results, const struct arguments *arguments);

/* One that is rejected does not keep the others out: their tools have run. */
bool results_store(const struct results *results, const struct store *store);

void results_release(struct results *results);

#endif
