#ifndef HISTORY_MIGRATE_H
#define HISTORY_MIGRATE_H

#include "history/store.h"

/*
 * Brings a store of format 1 to the current one, within a write's transaction. Every id stays, and
 * what is damaged stays damaged. It holds a few megabytes at a time, or one row if that is larger.
 */
void migrate(settle_history *history);

#endif
