#include "history/calls.h"

struct claim {
    settle_message *record;
    struct call *call;
    struct result *result; /* The one that closes it in the same write, or NULL. */
    int64_t record_id;
    int64_t granted; /* 0 until the table has taken it */
};

/* The reply to a corrected answer has one result for each of its calls, in their order. */
static void
list_claims(struct buf *claims, settle_message *record, settle_message *next, int64_t record_id)
{
    struct block *reply = next && (record->flags & MESSAGE_CORRECTED) ? next->blocks : NULL;

    for (size_t i = 0; i < record->block_count; i++) {
        struct claim *claim;

        if (record->blocks[i].kind == BLOCK_CALL && (claim = BUF_PUSH(claims, struct claim)))
            *claim = (struct claim){record, &record->blocks[i].call,
                                    reply ? &reply++->result : NULL, record_id, 0};
    }
}

/* Unless `granted` is NULL, it becomes the record's id if the call's id was free. */
static void
enter_call(settle_history *history, int64_t family, int64_t record_id, settle_str call_id,
           int64_t *granted)
{
    store_query(history,
                "INSERT INTO settle_calls (family, hash, record, call_id) VALUES ($1, $2, $3, $4)"
                " ON CONFLICT DO NOTHING RETURNING record",
                VALUES(NUMBER(family), NUMBER(str_key(call_id)), NUMBER(record_id), BYTES(call_id)),
                granted ? store_take_number : NULL, granted);
}

static void
rename_call(settle_history *history, const struct claim *claim)
{
    const char *old_id = claim->call->id.data;

    message_rename_call(claim->record, claim->call, (uint64_t)store_random(history));
    if (claim->call->id.data == old_id)
        store_check(history, SETTLE_ERR_NOMEM);
    if (claim->result)
        claim->result->call_id = claim->call->id;
}

void
calls_claim(settle_history *history, int64_t family, int64_t first, settle_message *const *records,
            size_t count)
{
    struct buf list = {0};
    struct claim *claims;
    size_t open;

    for (size_t i = 0; i < count; i++)
        list_claims(&list, records[i], i + 1 < count ? records[i + 1] : NULL, first + (int64_t)i);
    store_check(history, buf_status(&list));
    claims = BUF_ITEMS(&list, struct claim);
    open = BUF_COUNT(&list, struct claim);
    while (open > 0) {
        size_t submitted = open;

        for (size_t i = 0; i < submitted; i++)
            enter_call(history, family, claims[i].record_id, claims[i].call->id,
                       &claims[i].granted);
        store_wait(history);
        open = 0;
        for (size_t i = 0; store_is_sound(history) && i < submitted; i++) {
            if (!claims[i].granted) {
                rename_call(history, &claims[i]);
                claims[open++] = claims[i];
            }
        }
    }
    buf_fini(&list);
}

void
calls_enter(settle_history *history, int64_t family, int64_t record_id,
            const settle_message *record)
{
    for (size_t i = 0; i < record->block_count; i++)
        if (record->blocks[i].kind == BLOCK_CALL)
            enter_call(history, family, record_id, record->blocks[i].call.id, NULL);
}

int64_t
calls_find(settle_history *history, int64_t family, settle_str call_id)
{
    int64_t record_id = 0;

    store_query(history,
                "SELECT record FROM settle_calls WHERE family = $1 AND hash = $2 AND call_id = $3",
                VALUES(NUMBER(family), NUMBER(str_key(call_id)), BYTES(call_id)), store_take_number,
                &record_id);
    store_wait(history);
    return record_id;
}

void
calls_release(settle_history *history, int64_t family, int64_t first, int64_t last)
{
    store_run(history, "DELETE FROM settle_calls WHERE family = $1 AND record BETWEEN $2 AND $3",
              VALUES(NUMBER(family), NUMBER(first), NUMBER(last)));
}
