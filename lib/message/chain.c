#include "message/chain.h"

#include <assert.h>
#include <stdlib.h>

#define CLOSING_RESULT "No result was recorded for this call. It may or may not have run."

enum { FEW_BLOCKS = 16, FEW_RECORDS = 8 };

bool
chain_reserve(struct chain *chain)
{
    size_t capacity = MAX(2 * chain->capacity, (size_t)FEW_RECORDS);
    settle_message **records;

    if (chain->count < chain->capacity)
        return true;
    records = realloc(chain->records, capacity * sizeof(void *));
    if (records) {
        chain->records = records;
        chain->capacity = capacity;
    }
    return records != NULL;
}

settle_status
chain_add(struct chain *chain, settle_message *record)
{
    if (!record || record->arena.failed || !chain_reserve(chain)) {
        settle_message_free(record);
        return SETTLE_ERR_NOMEM;
    }
    if (record->depth == 0)
        record->depth = chain->count > 0 ? chain->records[chain->count - 1]->depth + 1 : 1;
    chain->records[chain->count++] = record;
    return SETTLE_OK;
}

settle_status
chain_borrow(struct chain *chain, const struct chain *lender)
{
    size_t capacity = lender->count + FEW_RECORDS;

    assert(!chain->records);
    chain->records = malloc(capacity * sizeof(void *));
    if (!chain->records)
        return SETTLE_ERR_NOMEM;
    if (lender->count > 0)
        memcpy(chain->records, lender->records, lender->count * sizeof(void *));
    chain->capacity = capacity;
    chain->count = chain->borrowed_count = lender->count;
    return SETTLE_OK;
}

void
chain_fini(struct chain *chain)
{
    while (chain->count > chain->borrowed_count)
        settle_message_free(chain->records[--chain->count]);
    free(chain->records);
    arena_fini(&chain->pool);
    *chain = (struct chain){0};
}

const settle_message *
chain_last(const struct chain *chain, settle_role role)
{
    for (size_t i = chain->count; i-- > 0;)
        if (chain->records[i]->role == role)
            return chain->records[i];
    return NULL;
}

static bool
closes_calls(const settle_message *record)
{
    return record->role == SETTLE_ROLE_USER || record->role == SETTLE_ROLE_ASSISTANT;
}

const settle_message *
chain_last_dialogue(const struct chain *chain)
{
    for (size_t i = chain->count; i-- > 0;)
        if (closes_calls(chain->records[i]) || chain->records[i]->role == SETTLE_ROLE_TOOL)
            return chain->records[i];
    return NULL;
}

size_t
chain_open_answer(const struct chain *chain)
{
    for (size_t i = chain->count; i-- > 0;)
        if (closes_calls(chain->records[i]))
            return chain->records[i]->role == SETTLE_ROLE_ASSISTANT ? i : chain->count;
    return chain->count;
}

/* The index of the answer's call with this id, or MAP_NONE. Only many blocks are worth a table. */
static size_t
find_call(const settle_message *answer, struct map *calls, settle_str id)
{
    if (calls->count > 0)
        return map_get(calls, id);
    for (size_t i = 0; i < answer->block_count; i++)
        if (answer->blocks[i].kind == BLOCK_CALL && str_equal(answer->blocks[i].call.id, id))
            return i;
    return MAP_NONE;
}

settle_status
chain_results(const struct chain *chain, size_t index, struct buf *results)
{
    const settle_message *answer = chain->records[index];
    struct stored_result *found;
    struct map calls = {0};
    settle_status status;

    buf_clear(results);
    found = buf_push(results, answer->block_count * sizeof *found);
    if (!found)
        return SETTLE_ERR_NOMEM;
    for (size_t i = 0; answer->block_count > FEW_BLOCKS && i < answer->block_count; i++)
        if (answer->blocks[i].kind == BLOCK_CALL)
            map_set(&calls, answer->blocks[i].call.id, i);
    while (++index < chain->count && !closes_calls(chain->records[index])) {
        const settle_message *record = chain->records[index];

        for (size_t i = 0; record->role == SETTLE_ROLE_TOOL && i < record->block_count; i++) {
            size_t call = find_call(answer, &calls, record->blocks[i].result.call_id);

            if (call != MAP_NONE)
                found[call] = (struct stored_result){&record->blocks[i].result, record};
        }
    }
    status = calls.failed ? SETTLE_ERR_NOMEM : SETTLE_OK;
    map_fini(&calls);
    return status;
}

settle_status
chain_open_calls(const struct chain *chain, settle_message **out)
{
    size_t index = chain_open_answer(chain);
    settle_message *open = message_new(SETTLE_ROLE_ASSISTANT);
    settle_status status = open ? SETTLE_OK : SETTLE_ERR_NOMEM;
    struct buf results = {0};

    if (status == SETTLE_OK && index < chain->count) {
        const settle_message *answer = chain->records[index];

        message_set_origin(open, &answer->origin);
        status = chain_results(chain, index, &results);
        for (size_t i = 0; status == SETTLE_OK && i < answer->block_count; i++)
            if (answer->blocks[i].kind == BLOCK_CALL &&
                !BUF_ITEMS(&results, struct stored_result)[i].result)
                message_add_copy(open, &answer->blocks[i]);
    }
    if (status == SETTLE_OK)
        status = message_index(open);
    if (status != SETTLE_OK) {
        settle_message_free(open);
        open = NULL;
    }
    buf_fini(&results);
    *out = open;
    return status;
}

settle_status
chain_close_calls(struct chain *chain)
{
    settle_message *open, *closing;
    settle_status status = chain_open_calls(chain, &open);

    if (status == SETTLE_OK && open->block_count > 0) {
        closing = message_new(SETTLE_ROLE_TOOL);
        for (size_t i = 0; closing && i < open->block_count; i++) {
            closing->flags = MESSAGE_SYNTHETIC;
            message_add_result(closing, open->blocks[i].call.id, STR(CLOSING_RESULT), true);
        }
        status = chain_add(chain, closing);
    }
    settle_message_free(open);
    return status;
}
