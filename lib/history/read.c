/* Reading a conversation. */
#include "history/conversation.h"
#include "history/records.h"
#include "history/transaction.h"

static void
ask_for_head(settle_history *history, void *context)
{
    struct conversation *conversation = context;

    conversation_ask_for(history, conversation->name, conversation);
}

static void
find_head(settle_history *history, void *context)
{
    struct conversation *conversation = context;

    conversation_find(history, conversation->name, conversation);
}

settle_status
settle_history_head(settle_history *history, const char *conversation, settle_head *out)
{
    struct conversation found = {.name = conversation};

    /* The usual case waits for nothing but the end, which makes it a single round trip. */
    if (transaction_run(history, STORE_READ, ask_for_head, &found) == SETTLE_OK &&
        found.state != CONVERSATION_STORED)
        transaction_run(history, STORE_READ, find_head, &found);
    *out = store_is_sound(history) ? found.path.last.id : 0;
    return store_status(history);
}

struct tail {
    const char *name;
    struct chain chain;
};

static void
read_tail(settle_history *history, void *context)
{
    struct tail *tail = context;
    struct conversation conversation;

    chain_fini(&tail->chain);
    if (conversation_find(history, tail->name, &conversation))
        records_load(history, &conversation.path, conversation.path.tail_from, &tail->chain);
}

settle_status
settle_history_open_calls(settle_history *history, const char *conversation, settle_message **out)
{
    struct tail tail = {.name = conversation};

    *out = NULL;
    if (transaction_run(history, STORE_READ, read_tail, &tail) == SETTLE_OK)
        store_check(history, chain_open_calls(&tail.chain, out));
    chain_fini(&tail.chain);
    return store_status(history);
}

struct turns {
    int64_t first;
    int64_t last;
};

struct range {
    const char *name;
    struct turns asked; /* These may count from the end. */
    struct turns found;
    struct chain chain; /* It may also have a few records of the turns on either side. */
};

/* The number of the last turn that has a message, which may have no answer yet. */
static int64_t
count_turns(settle_history *history, const struct path *path)
{
    struct chain tail = {0};
    int64_t count = path->answers;

    records_load(history, path, path->tail_from, &tail);
    for (size_t i = 0; i < tail.count; i++)
        count = MAX(count, MIN(tail.records[i]->turn, path->answers + 1));
    chain_fini(&tail);
    return count;
}

static void
read_range(settle_history *history, void *context)
{
    struct range *range = context;
    struct turns turns = range->asked;
    struct conversation conversation;
    struct path path;
    int64_t from_depth = 1;

    chain_fini(&range->chain);
    if (!conversation_find(history, range->name, &conversation) ||
        !conversation_must_exist(history, &conversation))
        return;
    path = conversation.path;
    if (turns.first < 0 || turns.last < 0) {
        int64_t count = count_turns(history, &path);

        turns.first += turns.first < 0 ? count + 1 : 0;
        turns.last += turns.last < 0 ? count + 1 : 0;
    }
    range->found = turns;
    if (turns.last < MAX(turns.first, 1))
        return;
    if (turns.last <= path.answers)
        path = path_through_turn(history, &path, turns.last, DAMAGE_FAILS);
    /* The range starts after the answer of the turn before it, and that follows this path. */
    if (turns.first > 1)
        from_depth = path_through_answers(history, &path, turns.first - 2).last.depth + 2;
    records_load(history, &path, from_depth, &range->chain);
}

static settle_status
show_messages(const struct range *range, void (*fn)(const settle_message *message, void *user),
              void *user)
{
    const struct chain *chain = &range->chain;
    size_t first_piece = chain->count;

    for (size_t i = 0; i < chain->count; i++) {
        settle_message *record = chain->records[i];
        bool is_answer = record->role == SETTLE_ROLE_ASSISTANT, is_amid_answer = first_piece < i;

        if (record->turn < range->found.first || record->turn > range->found.last)
            continue;
        if (is_answer && record->flags & MESSAGE_HELD) {
            first_piece = MIN(first_piece, i);
        } else if (is_answer && is_amid_answer) {
            settle_message *whole =
                message_join(chain->records + first_piece, i + 1 - first_piece, true);

            if (!whole)
                return SETTLE_ERR_NOMEM;
            fn(whole, user);
            settle_message_free(whole);
            first_piece = chain->count;
        } else if (!is_amid_answer || record->role != SETTLE_ROLE_USER) {
            if (message_index(record) != SETTLE_OK)
                return SETTLE_ERR_NOMEM;
            fn(record, user);
            arena_fini(&record->arena); /* It has only the index, whose memory the next can use. */
        }
    }
    return SETTLE_OK;
}

settle_status
settle_history_messages_between(settle_history *history, const char *conversation,
                                int64_t first_turn, int64_t last_turn,
                                void (*fn)(const settle_message *message, void *user), void *user)
{
    struct range range = {.name = conversation, .asked = {first_turn, last_turn}};
    settle_status status = transaction_run(history, STORE_READ, read_range, &range);

    if (status == SETTLE_OK) {
        status = show_messages(&range, fn, user);
        store_check(history, status);
    }
    chain_fini(&range.chain);
    return status;
}

settle_status
settle_history_messages(settle_history *history, const char *conversation,
                        void (*fn)(const settle_message *message, void *user), void *user)
{
    return settle_history_messages_between(history, conversation, 0, INT64_MAX, fn, user);
}
