#include "history/batch.h"

#include <assert.h>

#define NO_SPOILER SIZE_MAX

struct batch {
    settle_history *history;
    struct work *const *works; /* Those that have been reported may be gone. */

    size_t writes[BATCH_MAX], write_count; /* Indexes of `works`. */
    size_t start, end;                     /* The writes of the transaction under way. */
    size_t spoiler;                        /* The write that has failed it. */
    struct store_outcome busy_reading;     /* Once one read is busy, the others would be too. */
};

static struct work *
write_at(const struct batch *batch, size_t position)
{
    return batch->works[batch->writes[position]];
}

/* The latest of the first `count` writes that is to the conversation of `work`, or NULL. */
static const struct work *
find_earlier_write(const struct batch *batch, size_t count, const struct work *work)
{
    while (count-- > 0)
        if (write_at(batch, count)->conversation_key == work->conversation_key)
            return write_at(batch, count);
    return NULL;
}

/* Gives `work` the outcome of `other` if that is a busy one. */
static bool
shares_busy(struct work *work, const struct store_outcome *other)
{
    if (!other || other->status != SETTLE_ERR_BUSY)
        return false;
    store_outcome_copy(&work->outcome, other);
    return true;
}

static bool
follows_busy_write(const struct batch *batch, size_t count, struct work *work)
{
    const struct work *earlier = find_earlier_write(batch, count, work);

    return earlier && shares_busy(work, &earlier->outcome);
}

static void
try_read(struct batch *batch, struct work *read)
{
    if (shares_busy(read, &batch->busy_reading))
        return;
    transaction_try(batch->history, STORE_READ, read->fn, read->context);
    store_outcome_copy(&read->outcome, store_outcome(batch->history));
    if (read->outcome.status == SETTLE_ERR_BUSY)
        store_outcome_copy(&batch->busy_reading, &read->outcome);
}

/*
 * A conflict is found before anything is changed, so the others just go on. Any other failure is
 * rare, and doing some work again for it costs less than a savepoint around each piece.
 */
static void
write_some(settle_history *history, void *context)
{
    struct batch *batch = context;

    if (batch->end - batch->start > 1)
        store_expect_batches(history);
    for (size_t i = batch->start; store_is_sound(history) && i < batch->end; i++) {
        struct work *write = write_at(batch, i);

        if (follows_busy_write(batch, i, write))
            continue;
        store_begin_part(history);
        write->fn(history, write->context);
        /* The last one's replies come with the commit's, which saves a lone write a round trip. */
        if (i + 1 < batch->end)
            store_wait(history);
        store_outcome_copy(&write->outcome, store_outcome(history));
        if (!store_end_part(history))
            batch->spoiler = i;
    }
}

static void
fail_writes_until(struct batch *batch, size_t end)
{
    for (; batch->start < end; batch->start++)
        store_outcome_copy(&write_at(batch, batch->start)->outcome, store_outcome(batch->history));
}

static void
try_writes(struct batch *batch)
{
    size_t most = store_most_parts(batch->history);

    while (batch->start < batch->write_count) {
        settle_status status;

        if (batch->end <= batch->start)
            batch->end = MIN(batch->start + most, batch->write_count);
        batch->spoiler = NO_SPOILER;
        status = transaction_try(batch->history, STORE_WRITE, write_some, batch);
        if (status == SETTLE_OK) {
            batch->start = batch->end;
        } else if (status == SETTLE_ERR_BUSY && batch->spoiler == NO_SPOILER) {
            fail_writes_until(batch, batch->write_count);
        } else if (batch->spoiler == batch->start || batch->end == batch->start + 1) {
            fail_writes_until(batch, batch->start + 1);
        } else if (batch->spoiler != NO_SPOILER) {
            batch->end = batch->spoiler; /* It is judged once it is the first. */
        } else {
            most = 1; /* There is no telling whose fault a failed commit is. */
            batch->end = batch->start;
        }
    }
}

void
batch_try(settle_history *history, struct work *const *works, size_t count,
          void (*on_tried)(size_t index, void *context), void *context)
{
    struct batch batch = {.history = history, .works = works};
    size_t late_reads[BATCH_MAX], late_count = 0;

    assert(count <= BATCH_MAX);
    /* A read goes first if it can, since it then waits for no sync. */
    for (size_t i = 0; i < count; i++) {
        if (works[i]->access == STORE_WRITE) {
            batch.writes[batch.write_count++] = i;
        } else if (find_earlier_write(&batch, batch.write_count, works[i])) {
            late_reads[late_count++] = i;
        } else {
            try_read(&batch, works[i]);
            on_tried(i, context);
        }
    }
    if (batch.write_count > 0)
        try_writes(&batch);
    for (size_t i = 0; i < late_count; i++)
        if (!follows_busy_write(&batch, batch.write_count, works[late_reads[i]]))
            try_read(&batch, works[late_reads[i]]);
    for (size_t i = 0; i < batch.write_count; i++)
        on_tried(batch.writes[i], context);
    for (size_t i = 0; i < late_count; i++)
        on_tried(late_reads[i], context);
    store_outcome_fini(&batch.busy_reading);
}
