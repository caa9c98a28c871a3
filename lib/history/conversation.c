#include "history/conversation.h"

#include "base/clock.h"
#include "base/utf8.h"

#define LATEST_TIME_US (INT64_MAX / 2)

static bool
has_control(settle_str text)
{
    for (size_t i = 0; i < text.size; i++) {
        bool is_c1 = i > 0 && text.data[i - 1] == '\xc2' && (unsigned char)text.data[i] < 0xa0;

        if (is_control(text.data[i]) || is_c1)
            return true;
    }
    return false;
}

settle_status
conversation_check_name(settle_history *history, const char *name)
{
    settle_str text = str_of(name);

    if (text.size > 0 && text.size <= CONVERSATION_NAME_MAX && utf8_is_valid(text) &&
        !has_control(text))
        return SETTLE_OK;
    return history_fail(history, SETTLE_ERR_USAGE,
                        "a conversation's name must be 1 to %d bytes of UTF-8 without control "
                        "characters",
                        CONVERSATION_NAME_MAX);
}

static settle_status
take_conversation(const struct value *row, void *context)
{
    struct conversation *conversation = context;

    conversation->id = row[0].number;
    conversation->time_us = row[1].number;
    if (conversation->id < 1 || conversation->id > STORE_RANDOM_MAX ||
        conversation->time_us > LATEST_TIME_US)
        return SETTLE_ERR_STORE;
    return tip_from_row(row + 2, &conversation->tip);
}

void
conversation_find(settle_history *history, const char *name, struct conversation *out)
{
    *out = (struct conversation){.name = name};
    if (conversation_check_name(history, name) == SETTLE_OK)
        store_query(history,
                    "SELECT c.id, time_us, c.family, head, " TIP_COLUMNS
                    " FROM settle_conversations c LEFT JOIN settle_records r ON r.id = head"
                    " WHERE name = $1",
                    VALUES(BYTES(str_of(name))), take_conversation, out);
}

void
conversation_lock(settle_history *history, const char *name, struct conversation *out)
{
    store_lock(history, str_of(name));
    conversation_find(history, name, out);
}

void
conversation_lock_forks(settle_history *history)
{
    store_lock(history, STR("\nforks")); /* no conversation has this name */
}

bool
conversation_must_exist(settle_history *history, const struct conversation *conversation)
{
    if (store_wait(history) && conversation->id == 0)
        history_fail(history, SETTLE_ERR_NOT_FOUND, "there is no conversation named \"%s\"",
                     conversation->name);
    return store_is_sound(history);
}

bool
conversation_must_be_new(settle_history *history, const struct conversation *conversation)
{
    if (store_wait(history) && conversation->id != 0)
        history_fail(history, SETTLE_ERR_CONFLICT, "there is already a conversation named \"%s\"",
                     conversation->name);
    return store_is_sound(history);
}

void
conversation_start(struct conversation *conversation, int64_t id, struct tip tip)
{
    conversation->id = id;
    conversation->tip = tip.id != 0 ? tip : (struct tip){.family = id};
}

int64_t
conversation_tick(struct conversation *conversation)
{
    int64_t now_us = clock_us(CLOCK_REALTIME);

    return conversation->time_us = MAX(now_us, conversation->time_us + 1);
}

void
conversation_save(settle_history *history, struct conversation *conversation)
{
    int64_t time_us = conversation_tick(conversation);

    store_run(history,
              "INSERT INTO settle_conversations (name, id, family, head, time_us)"
              " VALUES ($1, $2, $3, $4, $5)"
              " ON CONFLICT (name) DO UPDATE SET head = excluded.head, time_us = excluded.time_us",
              VALUES(BYTES(str_of(conversation->name)), NUMBER(conversation->id),
                     NUMBER(conversation->tip.family), NUMBER(conversation->tip.id),
                     NUMBER(time_us)));
}
