#include "history/transaction.h"

#include "history/migrate.h"

static settle_status
try_reading(settle_history *history, work_fn *work, void *context)
{
    store_begin(history, STORE_READ);
    work(history, context);
    return store_end(history);
}

static settle_status
try_writing(settle_history *history, work_fn *work, void *context)
{
    bool migrates;

    store_begin(history, STORE_WRITE);
    migrates = store_is_sound(history) && store_is_format1(history);
    if (migrates)
        migrate(history);
    work(history, context);
    if (store_end(history) == SETTLE_OK && migrates)
        store_scrub(history); /* The log is now as large as the store. */
    return store_status(history);
}

settle_status
transaction_try(settle_history *history, enum store_access access, work_fn *work, void *context)
{
    settle_status status;

    if (access == STORE_WRITE)
        return try_writing(history, work, context);
    /*
     * A thread that closes one of SQLite's files drops the lock that keeps this thread's snapshot
     * whole. What then looks like damage is gone at the second try.
     */
    status = try_reading(history, work, context);
    return status == SETTLE_ERR_STORE ? try_reading(history, work, context) : status;
}

struct transaction {
    enum store_access access;
    work_fn *work;
    void *context;
};

static settle_status
try_again(settle_history *history, void *context)
{
    const struct transaction *transaction = context;

    return transaction_try(history, transaction->access, transaction->work, transaction->context);
}

settle_status
transaction_run(settle_history *history, enum store_access access, work_fn *work, void *context)
{
    return store_patiently(history, try_again, &(struct transaction){access, work, context});
}
