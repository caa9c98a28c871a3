#ifndef HISTORY_PRUNE_H
#define HISTORY_PRUNE_H

#include "history/path.h"

/*
 * Deletes the end of a path as far as nothing else reaches it, with its calls and its media. It
 * stops where damage hides the way on. The transaction must have the lock on forks.
 */
void prune(settle_history *history, const struct path *path);

#endif
