/* Listing, forking and deleting conversations. */
#include "history/journal.h"
#include "history/schema.h"

#include <inttypes.h>

#define PAGE_ROWS 128

/* A list is read a page at a time, so a callback holds no lock and a retry repeats nothing. */
struct page {
    char after[CONVERSATION_NAME_MAX + 1];
    settle_conversation rows[PAGE_ROWS];
    size_t count;
    struct arena names;
};

static settle_status
take_listed(const struct value *row, void *context)
{
    struct page *page = context;

    if (row[0].bytes.size == 0 || row[0].bytes.size > CONVERSATION_NAME_MAX ||
        memchr(row[0].bytes.data, '\0', row[0].bytes.size))
        return SETTLE_ERR_STORE;
    page->rows[page->count++] = (settle_conversation){
        .name = arena_copy(&page->names, row[0].bytes).data,
        .head = row[1].number,
        .turns = row[2].number,
        .time_ms = row[3].number / 1000,
    };
    return page->names.failed ? SETTLE_ERR_NOMEM : SETTLE_OK;
}

static settle_status
try_list(settle_history *history, void *context)
{
    struct page *page = context;

    page->count = 0;
    arena_fini(&page->names);
    store_begin(history, STORE_READ);
    store_query(history,
                "SELECT name, head, (SELECT answers FROM settle_records r WHERE r.id = head),"
                " time_us FROM settle_conversations WHERE name > $1"
                " ORDER BY name LIMIT " SQL_NUMBER(PAGE_ROWS),
                VALUES(BYTES(str_of(page->after))), take_listed, page);
    return store_end(history);
}

settle_status
settle_history_list(settle_history *history,
                    void (*fn)(const settle_conversation *conversation, void *user), void *user)
{
    struct page page = {0};
    settle_status status;

    do {
        status = history_patiently(history, try_list, &page);
        for (size_t i = 0; status == SETTLE_OK && i < page.count; i++) {
            memcpy(page.after, page.rows[i].name, strlen(page.rows[i].name) + 1);
            fn(&page.rows[i], user);
        }
    } while (status == SETTLE_OK && page.count == PAGE_ROWS);
    arena_fini(&page.names);
    return status;
}

struct fork {
    const char *source;
    int64_t turns;
    const char *name;
    int64_t id; /* by which a retry knows a fork whose commit landed unheard */
};

static struct tip
find_fork_point(settle_history *history, const struct conversation *source, int64_t turns)
{
    if (turns == SETTLE_ALL_TURNS)
        return source->tip;
    if (turns < 0)
        history_fail(history, SETTLE_ERR_USAGE, "a fork cannot keep %" PRId64 " turns", turns);
    else if (turns > source->tip.answers)
        history_fail(history, SETTLE_ERR_NOT_FOUND,
                     "conversation \"%s\" has no turn %" PRId64 "; it has %" PRId64, source->name,
                     turns, source->tip.answers);
    return records_find_turn(history, &source->tip, turns);
}

static settle_status
try_fork(settle_history *history, void *context)
{
    struct fork *fork = context;
    struct conversation source, branch;

    store_begin(history, STORE_WRITE);
    if (fork->id == 0)
        fork->id = store_random(history);
    conversation_lock(history, fork->name, &branch);
    conversation_lock_forks(history);
    conversation_find(history, fork->source, &source);
    if (store_wait(history) && branch.id != fork->id && conversation_must_exist(history, &source) &&
        conversation_must_be_new(history, &branch)) {
        conversation_start(&branch, fork->id, find_fork_point(history, &source, fork->turns));
        conversation_save(history, &branch);
    }
    return store_end(history);
}

settle_status
settle_history_fork(settle_history *history, const char *conversation, int64_t turns,
                    const char *name)
{
    return history_patiently(history, try_fork, &(struct fork){conversation, turns, name, 0});
}

struct deletion {
    const char *name;
    int64_t id; /* of what an earlier try deleted, whose commit may have landed unheard */
};

static settle_status
try_delete(settle_history *history, void *context)
{
    struct deletion *deletion = context;
    struct conversation conversation;

    store_begin(history, STORE_WRITE);
    conversation_lock(history, deletion->name, &conversation);
    conversation_lock_forks(history);
    if (store_wait(history) && (deletion->id == 0 || deletion->id == conversation.id) &&
        conversation_must_exist(history, &conversation)) {
        deletion->id = conversation.id;
        store_run(history, "DELETE FROM settle_conversations WHERE name = $1",
                  VALUES(BYTES(str_of(deletion->name))));
        journal_delete(history, &conversation);
        records_prune(history, &conversation.tip);
    }
    return store_end(history);
}

settle_status
settle_history_delete(settle_history *history, const char *conversation)
{
    settle_status status =
        history_patiently(history, try_delete, &(struct deletion){conversation, 0});

    if (status == SETTLE_OK)
        store_scrub(history);
    return status;
}
