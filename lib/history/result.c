/* Storing a tool's result. */
#include "base/utf8.h"
#include "history/commit.h"

enum { SHOWN_ID_BYTES = 200 };

static bool
takes_result(const struct chain *tail, settle_str id)
{
    size_t index = chain_open_answer(tail);

    for (size_t i = 0; index < tail->count && i < tail->records[index]->block_count; i++)
        if (tail->records[index]->blocks[i].kind == BLOCK_CALL &&
            str_equal(tail->records[index]->blocks[i].call.id, id))
            return true;
    return false;
}

/* It runs under the conversation's lock, so results that race need no head and never conflict. */
static void
check_call(settle_history *history, struct history_write *write,
           const struct conversation *conversation)
{
    settle_str id = write->records[0]->blocks[0].result.call_id;
    struct chain tail = {0};

    records_load(history, &conversation->tip, HISTORY_TAIL, &tail);
    if (store_is_sound(history) && !takes_result(&tail, id))
        history_fail(history, SETTLE_ERR_USAGE,
                     "call \"%.*s\" is unknown or closed in conversation \"%s\"",
                     STR_ARG(utf8_prefix(id, SHOWN_ID_BYTES), SHOWN_ID_BYTES), conversation->name);
    chain_fini(&tail);
}

static settle_status
try_add(settle_history *history, void *write)
{
    return commit_with(history, write, check_call);
}

settle_status
settle_history_add_result(settle_history *history, const char *conversation, const char *call_id,
                          const char *text, size_t size, bool is_error)
{
    settle_message *record = message_new(SETTLE_ROLE_TOOL);
    settle_str contents = size > 0 ? (settle_str){text, size} : STR("");
    const struct block *result =
        record ? message_add_result(record, str_of(call_id), contents, is_error) : NULL;
    struct history_write write = {
        .conversation = conversation, .records = &record, .record_count = 1};
    settle_status status;

    if (result && !record->arena.failed)
        status = history_patiently(history, try_add, &write);
    else
        status = history_fail(history, SETTLE_ERR_NOMEM, "out of memory");
    settle_message_free(record);
    return status;
}
