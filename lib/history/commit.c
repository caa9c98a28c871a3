/*
 * A write's transaction.
 *
 * Invariants:
 * 1. The conversation is locked before anything is read, so of two writers one sees the other.
 * 2. A write that is tried again first looks for its own token. The lock makes it wait for an
 *    earlier try whose connection was lost, so the answer is final and nothing is stored twice.
 * 3. Calls are renamed only after that and the head check, so a write that landed keeps its ids.
 */
#include "history/commit.h"

#include "history/journal.h"

/* Where earlier tries put a write's last record, if anywhere. */
struct landing {
    const struct conversation *conversation;
    int64_t record;
    bool is_here;
};

static settle_status
take_landing(const struct value *row, void *context)
{
    struct landing *landing = context;

    landing->record = row[0].number;
    if (row[1].number == landing->conversation->id ||
        row[0].number == landing->conversation->tip.id)
        landing->is_here = true;
    return SETTLE_OK;
}

/* Begins the transaction, and says whether the write is new to the history. */
static bool
begin(settle_history *history, struct history_write *write, struct conversation *conversation)
{
    bool is_first_try = write->token == 0;

    store_begin(history, STORE_WRITE);
    conversation_lock(history, write->conversation, conversation);
    if (is_first_try && store_is_sound(history)) {
        int64_t token = store_random(history);

        write->token = store_is_sound(history) ? token : 0;
    }
    return is_first_try;
}

static settle_status
finish(settle_history *history, struct history_write *write, struct conversation *conversation,
       bool is_committed)
{
    journal_write(history, conversation, write, is_committed);
    conversation_save(history, conversation);
    if (store_end(history) == SETTLE_OK && !write->is_fork)
        write->base.conversation_id = conversation->id;
    for (size_t i = 0; i < write->attempt_count; i++) {
        struct history_attempt *attempt = write->attempts[i];

        if (store_is_sound(history)) {
            attempt->view.is_kept = attempt->view.is_kept || (is_committed && attempt->is_useful);
            attempt->is_journalled = true;
        } else if (!attempt->is_journalled) {
            attempt->view.time_ms = 0;
        }
    }
    return store_status(history);
}

static void
start_if_new(settle_history *history, struct conversation *conversation)
{
    if (store_wait(history) && conversation->id == 0)
        conversation_start(conversation, store_random(history), (struct tip){0});
}

/* Whether the conversation that the write builds on has been deleted or renamed. */
static bool
is_base_gone(const struct history_write *write, const struct conversation *conversation)
{
    if (write->base.conversation_id != 0)
        return write->base.conversation_id != conversation->id;
    return write->base.head != 0 && conversation->id == 0;
}

settle_status
history_journal(settle_history *history, struct history_write *write)
{
    struct conversation conversation;
    size_t journalled = 0;

    while (journalled < write->attempt_count && write->attempts[journalled]->is_journalled)
        journalled++;
    if (journalled == write->attempt_count)
        return SETTLE_OK;
    begin(history, write, &conversation);
    if (store_wait(history) && is_base_gone(write, &conversation))
        return store_end(history);
    start_if_new(history, &conversation);
    return finish(history, write, &conversation, false);
}

/* If the write has landed in another conversation, the fork shares those records. */
static void
start_fork(settle_history *history, const struct history_write *write,
           struct conversation *conversation, int64_t landed)
{
    int64_t from = landed != 0 ? landed : write->base.head;
    struct tip tip;

    if (!conversation_must_be_new(history, conversation))
        return;
    tip = records_find(history, from);
    if (store_is_sound(history) && tip.id != from)
        history_fail(history, SETTLE_ERR_NOT_FOUND, "the conversation to fork has been deleted");
    conversation_start(conversation, store_random(history), tip);
}

settle_status
commit_with(settle_history *history, struct history_write *write, commit_fn *prepare)
{
    struct conversation conversation;
    struct landing landing = {.conversation = &conversation};
    bool is_first_try = begin(history, write, &conversation), is_stored;

    if (write->is_fork)
        conversation_lock_forks(history);
    if (!is_first_try)
        store_query(history, "SELECT id, id - depth FROM settle_records WHERE token = $1",
                    VALUES(NUMBER(write->token)), take_landing, &landing);
    store_wait(history);
    if (write->is_fork && !landing.is_here)
        start_fork(history, write, &conversation, landing.record);
    else if (store_is_sound(history) && !write->is_fork && is_base_gone(write, &conversation))
        history_fail(history, SETTLE_ERR_CONFLICT,
                     "another writer deleted or renamed conversation \"%s\"", conversation.name);
    start_if_new(history, &conversation);
    is_stored = write->is_fork ? landing.record != 0 : landing.is_here;
    if (store_is_sound(history) && !is_stored) {
        prepare(history, write, &conversation);
        records_append(history, &conversation.tip, conversation.id, write);
    }
    return finish(history, write, &conversation, true);
}

static void
check_head_and_complete(settle_history *history, struct history_write *write,
                        const struct conversation *conversation)
{
    if (conversation->tip.id != write->base.head) {
        history_fail(history, SETTLE_ERR_CONFLICT, "another writer changed conversation \"%s\"",
                     conversation->name);
    } else if (write->complete) {
        write->record_count = 0;
        chain_fini(write->tail);
        records_load(history, &conversation->tip, HISTORY_TAIL, write->tail);
        if (store_is_sound(history))
            store_check(history, write->complete(write, write->tail, write->context));
    }
}

settle_status
history_commit(settle_history *history, struct history_write *write)
{
    return commit_with(history, write, check_head_and_complete);
}

settle_status
history_check_writable(settle_history *history, const char *conversation)
{
    if (store_is_read_only(history))
        return history_fail(history, SETTLE_ERR_STORE, "the history is read-only");
    return conversation_check_name(history, conversation);
}
