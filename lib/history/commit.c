/*
 * A write's transaction.
 *
 * Invariants:
 * 1. The conversation is locked before anything is read, so of two writers one sees the other.
 * 2. The last record of each write holds that write's token. A write that is tried again first
 * looks for it. The lock makes it wait for an earlier try whose connection was lost, so the answer
 * is final and nothing is stored twice.
 * 3. Calls are renamed only after that and the head check, so a write that landed keeps its ids.
 */
#include "history/commit.h"

#include "history/calls.h"
#include "history/damage.h"
#include "history/journal.h"
#include "history/media.h"
#include "history/metadata.h"
#include "history/records.h"

/* What the earlier tries of a write have left. */
struct landing {
    enum { NEVER_TRIED, NOT_LANDED, LANDED_ELSEWHERE, LANDED_HERE } state;
    struct place place; /* That of the write's last record. */
    int64_t time_ms;
};

static settle_status
take_landing(const struct value *row, void *landings)
{
    struct landing landing = {LANDED_ELSEWHERE, {row[0].number, row[1].number}, row[2].number};

    if (place_is_possible(landing.place))
        BUF_APPEND(landings, struct landing, landing);
    return buf_status(landings);
}

/* Locks and reads the write's conversation, and looks for the write there. */
static struct landing
begin(settle_history *history, struct history_write *write, struct conversation *conversation)
{
    struct landing landing = {.state = write->token == 0 ? NEVER_TRIED : NOT_LANDED};
    struct buf landings = {0};

    conversation_lock(history, write->conversation);
    if (write->is_fork)
        conversation_lock_forks(history);
    if (landing.state != NEVER_TRIED)
        store_query(history, "SELECT id, depth, time_ms FROM settle_records WHERE token = $1",
                    VALUES(NUMBER(write->token)), take_landing, &landings);
    if (conversation_find(history, write->conversation, conversation) && write->token == 0) {
        int64_t token = store_random(history);

        write->token = store_is_sound(history) ? token : 0;
    }
    for (size_t i = 0; landing.state != LANDED_HERE && i < BUF_COUNT(&landings, struct landing);
         i++) {
        landing = BUF_ITEMS(&landings, struct landing)[i];
        if (path_has(history, &conversation->path, landing.place))
            landing.state = LANDED_HERE;
    }
    buf_fini(&landings);
    return landing;
}

/* Gives a write what it would have had from the try that landed. */
static void
adopt_landing(const struct history_write *write, struct landing landing)
{
    for (size_t i = 0; i < write->record_count; i++) {
        write->records[i]->id = landing.place.id - (int64_t)(write->record_count - 1 - i);
        write->records[i]->time_ms = landing.time_ms;
    }
    for (size_t i = 0; i < write->attempt_count; i++)
        write->attempts[i]->written_ms = landing.time_ms;
}

settle_status
commit_conclude(const struct commit *commit, settle_status status, bool has_records)
{
    struct history_write *write = commit->write;
    bool is_written = status == SETTLE_OK && commit->conversation_id != 0;

    if (is_written && !write->is_fork)
        write->base.conversation_id = commit->conversation_id;
    for (size_t i = 0; is_written && i < write->attempt_count; i++) {
        struct history_attempt *attempt = write->attempts[i];

        if (!attempt->is_journalled)
            attempt->view.time_ms = attempt->written_ms;
        attempt->view.is_kept = attempt->view.is_kept || (has_records && attempt->is_useful);
        attempt->is_journalled = true;
    }
    for (size_t i = 0; has_records && !is_written && i < write->record_count; i++)
        write->records[i]->id = write->records[i]->time_ms = 0;
    return status;
}

/* Whether the conversation that a write builds on has been deleted or renamed. */
static bool
is_gone(const struct history_base *base, const struct conversation *conversation)
{
    if (base->conversation_id != 0)
        return base->conversation_id != conversation->id;
    return base->head != 0 && conversation->state == CONVERSATION_ABSENT;
}

/* Where only a head is known: one that was never rewound has every head that it ever had. */
static bool
is_replaced(settle_history *history, const struct history_base *base,
            const struct conversation *conversation)
{
    struct link head;

    return base->conversation_id == 0 && base->head != 0 && conversation->run == conversation->id &&
           (link_find(history, conversation->name, base->head, &head) != LINK_SOUND ||
            !path_has(history, &conversation->path, head.path.last));
}

bool
history_has_news_for_journal(const struct history_write *write)
{
    for (size_t i = 0; i < write->attempt_count; i++)
        if (!write->attempts[i]->is_journalled)
            return true;
    return false;
}

void
commit_journal_work(settle_history *history, void *context)
{
    struct commit *commit = context;
    struct history_write *write = commit->write;
    struct conversation conversation;
    struct landing landing = begin(history, write, &conversation);

    commit->conversation_id = 0;
    if (!store_is_sound(history) || !history_has_news_for_journal(write) ||
        is_gone(&write->base, &conversation) || is_replaced(history, &write->base, &conversation))
        return;
    if (conversation.state == CONVERSATION_ABSENT)
        conversation_start(&conversation, store_random(history));
    if (landing.state == LANDED_HERE) {
        adopt_landing(write, landing);
    } else {
        journal_write(history, &conversation, write, JOURNAL_ALONE);
        conversation_save(history, &conversation);
    }
    commit->conversation_id = conversation.id;
}

/* Makes the fork that a write asks for, at the record `from_id`. */
static void
start_fork(settle_history *history, const struct history_write *write,
           struct conversation *conversation, int64_t from_id)
{
    int64_t source_id = write->base.conversation_id;
    struct link from = {.path.family = source_id};
    enum link_state state = LINK_SOUND;

    if (!conversation_must_be_new(history, conversation))
        return;
    if (from_id != 0)
        state = link_find(history, conversation->name, from_id, &from);
    if (state == LINK_DAMAGED)
        damage_report(history, conversation->name, VERDICT_DAMAGED, "the record to fork from");
    else if (state == LINK_MISSING && store_is_sound(history))
        history_fail(history, SETTLE_ERR_NOT_FOUND,
                     "the conversation to fork has been deleted or rewound");
    conversation_start(conversation, store_random(history));
    conversation_move(conversation, &from.path);
    conversation_save(history, conversation);
    metadata_copy(history, conversation->name, from.path.family, source_id);
}

static void
append_records(settle_history *history, const struct history_write *write,
               struct conversation *conversation)
{
    struct path *path = &conversation->path;
    int64_t time_ms = conversation_tick(conversation) / 1000;
    struct field_writer writer = {0};

    media_lock(history, write->records, write->record_count);
    calls_claim(history, path->family, conversation->run + path->last.depth + 1, write->records,
                write->record_count);
    for (size_t i = 0; store_is_sound(history) && i < write->record_count; i++) {
        settle_message *record = write->records[i];
        struct link link = link_after(path, conversation->run, record);

        record->id = link.path.last.id;
        record->turn = link.turn;
        record->time_ms = time_ms;
        records_insert(history, &writer, &link, i + 1 == write->record_count ? write->token : 0,
                       record);
        *path = link.path;
    }
    field_writer_fini(&writer);
}

static void
add_to_conversation(settle_history *history, const struct commit *commit,
                    struct conversation *conversation, struct landing landing)
{
    struct history_write *write = commit->write;
    bool shares_landing = write->is_fork && landing.state == LANDED_ELSEWHERE;

    if (write->is_fork)
        start_fork(history, write, conversation,
                   shares_landing ? landing.place.id : write->base.head);
    else if (is_gone(&write->base, conversation))
        history_fail(history, SETTLE_ERR_CONFLICT,
                     "another writer deleted or renamed conversation \"%s\"", conversation->name);
    else if (conversation->state == CONVERSATION_ABSENT)
        conversation_start(conversation, store_random(history));
    if (shares_landing) {
        adopt_landing(write, landing);
    } else if (store_is_sound(history)) {
        commit->check(history, write, conversation);
        append_records(history, write, conversation);
    }
    journal_write(history, conversation, write,
                  landing.state == NEVER_TRIED ? JOURNAL_FIRST_COMMIT : JOURNAL_LATER_COMMIT);
    conversation_save(history, conversation);
    if (write->conversation_metadata.data)
        metadata_store(history, conversation->name, write->conversation_metadata);
}

void
commit_work(settle_history *history, void *context)
{
    struct commit *commit = context;
    struct conversation conversation;
    struct landing landing = begin(history, commit->write, &conversation);

    if (landing.state == LANDED_HERE)
        adopt_landing(commit->write, landing);
    else if (store_is_sound(history))
        add_to_conversation(history, commit, &conversation, landing);
    commit->conversation_id = conversation.id;
}

settle_status
commit_run(settle_history *history, struct history_write *write, commit_check_fn *check)
{
    struct commit commit = commit_of(write, check);

    return commit_conclude(&commit, transaction_run(history, STORE_WRITE, commit_work, &commit),
                           true);
}

void
commit_check_head(settle_history *history, struct history_write *write,
                  const struct conversation *conversation)
{
    if (conversation->path.last.id != write->base.head) {
        history_fail(history, SETTLE_ERR_CONFLICT, "another writer changed conversation \"%s\"",
                     conversation->name);
    } else if (write->complete) {
        write->record_count = 0;
        chain_fini(write->tail);
        records_load(history, &conversation->path, conversation->path.tail_from, write->tail);
        if (store_is_sound(history))
            store_check(history, write->complete(write, write->tail, write->context));
    }
}

settle_status
history_check_writable(settle_history *history, const char *conversation)
{
    if (store_is_read_only(history))
        return history_fail(history, SETTLE_ERR_STORE, "the history is read-only");
    return conversation_check_name(history, conversation);
}
