/* Reading a conversation. */
#include "history/conversation.h"

struct reading {
    const char *name;
    enum history_extent extent;
    bool must_exist;
    struct chain *chain; /* NULL if only the head is wanted */
    struct history_base base;
};

static settle_status
try_read(settle_history *history, void *context)
{
    struct reading *reading = context;
    struct conversation conversation;

    store_begin(history, STORE_READ);
    conversation_find(history, reading->name, &conversation);
    if (reading->must_exist)
        conversation_must_exist(history, &conversation);
    if (reading->chain && store_wait(history))
        records_load(history, &conversation.tip, reading->extent, reading->chain);
    if (store_end(history) == SETTLE_OK)
        reading->base = (struct history_base){conversation.tip.id, conversation.id};
    else if (reading->chain)
        chain_fini(reading->chain);
    return store_status(history);
}

settle_status
history_load(settle_history *history, const char *conversation, enum history_extent extent,
             struct chain *chain, struct history_base *base)
{
    struct reading reading = {.name = conversation, .extent = extent, .chain = chain};
    settle_status status = try_read(history, &reading);

    *base = reading.base;
    return status;
}

settle_status
settle_history_head(settle_history *history, const char *conversation, settle_head *out)
{
    struct reading reading = {.name = conversation};
    settle_status status = history_patiently(history, try_read, &reading);

    *out = reading.base.head;
    return status;
}

settle_status
settle_history_open_calls(settle_history *history, const char *conversation, settle_message **out)
{
    struct chain tail = {0};
    struct reading reading = {.name = conversation, .extent = HISTORY_TAIL, .chain = &tail};

    *out = NULL;
    if (history_patiently(history, try_read, &reading) == SETTLE_OK)
        store_check(history, chain_open_calls(&tail, out));
    chain_fini(&tail);
    return store_status(history);
}

static settle_status
show_messages(const struct chain *chain, void (*fn)(const settle_message *message, void *user),
              void *user)
{
    size_t first_piece = chain->count;

    for (size_t i = 0; i < chain->count; i++) {
        settle_message *record = chain->records[i];
        bool is_answer = record->role == SETTLE_ROLE_ASSISTANT, is_amid_answer = first_piece < i;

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
        }
    }
    return SETTLE_OK;
}

settle_status
settle_history_messages(settle_history *history, const char *conversation,
                        void (*fn)(const settle_message *message, void *user), void *user)
{
    struct chain all = {0};
    struct reading reading = {
        .name = conversation, .extent = HISTORY_ALL, .must_exist = true, .chain = &all};
    settle_status status = history_patiently(history, try_read, &reading);

    if (status == SETTLE_OK) {
        status = show_messages(&all, fn, user);
        store_check(history, status);
    }
    chain_fini(&all);
    return status;
}
