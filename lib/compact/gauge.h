/* How full a model's window is, by what a conversation remembers of that model. */
#ifndef COMPACT_GAUGE_H
#define COMPACT_GAUGE_H

#include "compact/weight.h"

/* The window that the target has named in an earlier turn, or 0. */
int64_t gauge_named_window(const struct chain *chain, const struct target *target);

/* About the tokens of the next request, by the usage last reported. It may have no numbers. */
struct token_count gauge_count(const struct chain *chain, const struct target *target,
                               int64_t window);

/* Whether a request is so near its window that the turn should compact first. */
bool gauge_is_full(struct token_count count);

#endif
