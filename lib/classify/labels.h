/* The counts of tokens in words that no exact row knows, told apart by the words beside them. */
#ifndef CLASSIFY_LABELS_H
#define CLASSIFY_LABELS_H

#include "classify/figures.h"

/*
 * Reads the figures in plain words that can be read safely, and leaves the others 0. `max_tokens`
 * is the token limit that was sent, or 0 if that is not known.
 */
struct figures labels_read(settle_str plain, int64_t max_tokens);

#endif
