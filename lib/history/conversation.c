#include "history/conversation.h"

#include "base/utf8.h"
#include "history/checksum.h"
#include "history/damage.h"
#include "history/format1.h"
#include "os/clock.h"

#include <assert.h>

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

bool
conversation_name_is_allowed(settle_str name)
{
    return name.size > 0 && name.size <= CONVERSATION_NAME_MAX && utf8_is_valid(name) &&
           !has_control(name);
}

settle_status
conversation_check_name(settle_history *history, const char *name)
{
    if (conversation_name_is_allowed(str_of(name)))
        return SETTLE_OK;
    return history_fail(history, SETTLE_ERR_USAGE,
                        "a conversation's name must be 1 to %d bytes of UTF-8 without control "
                        "characters",
                        CONVERSATION_NAME_MAX);
}

struct value
conversation_name_value(const settle_history *history, settle_str name)
{
    return store_is_format1(history) ? BYTES(name) : TEXT(name);
}

void
conversation_lock(settle_history *history, const char *name)
{
    store_lock(history, str_of(name));
}

void
conversation_lock_forks(settle_history *history)
{
    store_lock(history, STR("\nforks")); /* No conversation has this name. */
}

static int64_t
checksum_of(const struct conversation *conversation)
{
    return CHECKSUM_OF(conversation->id, conversation->run, conversation->changed_us,
                       PATH_NUMBERS(conversation->path),
                       checksum_of_bytes(str_of(conversation->name)));
}

void
conversation_from_row(const struct value *row, bool has_checksum, struct conversation *conversation)
{
    bool is_sound = path_from_row(row + 3, conversation->name, &conversation->path);

    conversation->id = row[0].number;
    conversation->run = row[1].number;
    conversation->changed_us = MIN(row[2].number, LATEST_TIME_US);
    is_sound =
        is_sound && conversation->run > 0 && conversation->run <= STORE_RANDOM_MAX &&
        (!has_checksum || row[CONVERSATION_VALUE_COUNT - 1].number == checksum_of(conversation));
    conversation->state = is_sound ? CONVERSATION_STORED : CONVERSATION_DAMAGED;
}

static settle_status
take_conversation(const struct value *row, void *conversation)
{
    conversation_from_row(row, true, conversation);
    return SETTLE_OK;
}

static settle_status
take_old_conversation(const struct value *row, void *conversation)
{
    conversation_from_row(row, false, conversation);
    return SETTLE_OK;
}

void
conversation_ask_for(settle_history *history, const char *name, struct conversation *out)
{
    struct values values = VALUES(conversation_name_value(history, str_of(name)));

    *out = (struct conversation){.name = name, .path.conversation = name};
    if (!store_is_sound(history) || conversation_check_name(history, name) != SETTLE_OK)
        return;
    if (store_is_format1(history))
        store_query(history, FORMAT1_FIND_CONVERSATION, values, take_old_conversation, out);
    else
        store_query(history,
                    "SELECT " CONVERSATION_COLUMNS " FROM settle_conversations WHERE name = $1",
                    values, take_conversation, out);
}

static bool
is_absent(settle_history *history, const char *name, struct conversation *out)
{
    conversation_ask_for(history, name, out);
    return store_wait(history) && out->state == CONVERSATION_ABSENT;
}

struct namesake {
    settle_str name;
    bool exists;
};

/* A row that has a name's key is that name's, unless two sound keys collide. */
static settle_status
take_namesake(const struct value *row, void *context)
{
    struct namesake *namesake = context;

    if (str_equal(row[0].bytes, namesake->name) || str_key(row[0].bytes) != str_key(namesake->name))
        namesake->exists = true;
    return SETTLE_OK;
}

bool
conversation_inspect(settle_history *history, const char *name, struct conversation *out)
{
    struct namesake namesake = {str_of(name), false};

    /* One whose name is damaged must not pass for a new one, so it is also sought by its key. */
    if (is_absent(history, name, out) && !store_is_format1(history))
        store_query(history, "SELECT name FROM settle_conversations WHERE name_key = $1",
                    VALUES(NUMBER(str_key(namesake.name))), take_namesake, &namesake);
    /* A writer sees the latest state, in which it may have been made just now. */
    if (store_wait(history) && namesake.exists && is_absent(history, name, out))
        damage_report(history, name, VERDICT_DAMAGED, "the name");
    return store_is_sound(history);
}

bool
conversation_find(settle_history *history, const char *name, struct conversation *out)
{
    return conversation_inspect(history, name, out) && conversation_must_be_sound(history, out);
}

bool
conversation_must_be_sound(settle_history *history, const struct conversation *conversation)
{
    if (conversation->state == CONVERSATION_DAMAGED)
        damage_report(history, conversation->name, VERDICT_DAMAGED, "the head");
    return store_is_sound(history);
}

bool
conversation_must_exist(settle_history *history, const struct conversation *conversation)
{
    if (store_is_sound(history) && conversation->state == CONVERSATION_ABSENT)
        history_fail(history, SETTLE_ERR_NOT_FOUND, "there is no conversation named \"%s\"",
                     conversation->name);
    return store_is_sound(history);
}

bool
conversation_must_be_new(settle_history *history, const struct conversation *conversation)
{
    if (store_is_sound(history) && conversation->state != CONVERSATION_ABSENT)
        history_fail(history, SETTLE_ERR_CONFLICT, "there is already a conversation named \"%s\"",
                     conversation->name);
    return store_is_sound(history);
}

void
conversation_start(struct conversation *conversation, int64_t id)
{
    assert(conversation->state == CONVERSATION_ABSENT);
    conversation->state = CONVERSATION_NEW;
    conversation->id = conversation->run = conversation->path.family = id;
}

void
conversation_move(struct conversation *conversation, const struct path *path)
{
    conversation->path = path->last.id != 0 ? *path : (struct path){.family = conversation->id};
    conversation->path.conversation = conversation->name;
}

int64_t
history_now_ms(void)
{
    return clock_us(CLOCK_REALTIME) / 1000;
}

int64_t
conversation_tick(struct conversation *conversation)
{
    int64_t now_us = clock_us(CLOCK_REALTIME);

    return conversation->changed_us = MAX(now_us, conversation->changed_us + 1);
}

#define ROW_COLUMNS "name, name_key, " CONVERSATION_COLUMNS
#define ROW_MARKS "$1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12"
#define ROW_VALUES(conversation, checksum)                                             \
    TEXT(str_of((conversation)->name)), NUMBER(str_key(str_of((conversation)->name))), \
        NUMBER((conversation)->id), NUMBER((conversation)->run),                       \
        NUMBER((conversation)->changed_us), PATH_VALUES((conversation)->path), NUMBER(checksum)

void
conversation_insert(settle_history *history, const struct conversation *conversation)
{
    int64_t checksum = conversation->state == CONVERSATION_DAMAGED ? 0 : checksum_of(conversation);

    store_run(history, "INSERT INTO settle_conversations (" ROW_COLUMNS ") VALUES (" ROW_MARKS ")",
              VALUES(ROW_VALUES(conversation, checksum)));
}

void
conversation_save(settle_history *history, struct conversation *conversation)
{
    const struct path *path = &conversation->path;

    conversation_tick(conversation);
    if (conversation->state == CONVERSATION_NEW) {
        conversation_insert(history, conversation);
        conversation->state = CONVERSATION_STORED;
        return;
    }
    /* It leaves out the columns that have an index, which would be written too. */
    store_run(
        history,
        "UPDATE settle_conversations SET changed_us = $2, head = $3, depth = $4, answers = $5,"
        " needed_from = $6, tail_from = $7, checksum = $8 WHERE name = $1",
        VALUES(TEXT(str_of(conversation->name)), NUMBER(conversation->changed_us),
               NUMBER(path->last.id), NUMBER(path->last.depth), NUMBER(path->answers),
               NUMBER(path->needed_from), NUMBER(path->tail_from),
               NUMBER(checksum_of(conversation))));
}

void
conversation_replace(settle_history *history, const char *stored_name,
                     struct conversation *conversation)
{
    conversation_tick(conversation);
    store_run(
        history,
        "UPDATE settle_conversations SET (" ROW_COLUMNS ") = (" ROW_MARKS ") WHERE name = $13",
        VALUES(ROW_VALUES(conversation, checksum_of(conversation)), TEXT(str_of(stored_name))));
}
