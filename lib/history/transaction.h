/* Doing a piece of work in one transaction, on a store of either format. */
#ifndef HISTORY_TRANSACTION_H
#define HISTORY_TRANSACTION_H

#include "history/store.h"

/*
 * It may be called again after a failure, so it starts afresh each time. It has to wait for any
 * rows whose context is on its stack.
 */
typedef void work_fn(settle_history *history, void *context);

/* Tries once. Work that writes finds the store in the current format, if need be migrated. */
settle_status transaction_try(settle_history *history, enum store_access access, work_fn *work,
                              void *context);

/* The same, again and again while the store is busy and the timeout allows. */
settle_status transaction_run(settle_history *history, enum store_access access, work_fn *work,
                              void *context);

#endif
