/* Storing a tool's result. */
#include "base/utf8.h"
#include "history/calls.h"
#include "history/commit.h"
#include "history/metadata.h"
#include "message/attachment.h"

enum { SHOWN_ID_BYTES = 200 };

/*
 * A call takes results while its answer is the last prompt or answer. This runs under the
 * conversation's lock, so results that race need no head and never conflict.
 */
static void
check_call(settle_history *history, struct history_write *write,
           const struct conversation *conversation)
{
    const struct path *path = &conversation->path;
    settle_str id = write->records[0]->blocks[0].result.call_id;
    struct place answer = {calls_find(history, path->family, id), path->tail_from};

    if ((answer.id <= 0 || !path_has(history, path, answer)) && store_is_sound(history))
        history_fail(history, SETTLE_ERR_USAGE,
                     "call \"%.*s\" is unknown or closed in conversation \"%s\"",
                     STR_ARG(utf8_prefix(id, SHOWN_ID_BYTES), SHOWN_ID_BYTES), conversation->name);
}

static settle_status
try_storing(settle_history *history, void *write)
{
    return commit_with(history, write, check_call);
}

/* Adds parts to a record's one result, in which an empty text then has no place. */
static settle_status
add_attachments(settle_history *history, const settle_result *given, settle_message *record)
{
    struct result *result = &record->blocks[0].result;
    struct block *parts = arena_alloc(&record->arena, (1 + given->media_count) * sizeof *parts);

    if (!parts)
        return history_fail(history, SETTLE_ERR_NOMEM, "out of memory");
    parts[0] = result->parts[0];
    result->parts = parts;
    result->part_count = given->text.size > 0;
    for (size_t i = 0; i < given->media_count; i++) {
        struct block part;
        const char *cause;
        settle_status status = attachment_read(&given->media[i], &record->arena, &part, &cause);

        if (status != SETTLE_OK)
            return history_fail(history, status, "attachment %zu is rejected: %s", i + 1, cause);
        parts[result->part_count++] = block_copy(&record->arena, &part);
    }
    return record->arena.failed ? history_fail(history, SETTLE_ERR_NOMEM, "out of memory")
                                : SETTLE_OK;
}

settle_status
settle_history_store_result(settle_history *history, const char *conversation,
                            const settle_result *result)
{
    settle_message *record;
    struct history_write write = {
        .conversation = conversation, .records = &record, .record_count = 1};
    settle_status status;

    if (result->size != sizeof *result)
        return history_fail(history, SETTLE_ERR_USAGE, "the settle_result has an unknown size");
    record = message_new(SETTLE_ROLE_TOOL);
    if (record)
        message_add_result(record, str_of(result->call_id), str_after(result->text, 0),
                           result->is_error);
    if (!record || record->arena.failed)
        status = history_fail(history, SETTLE_ERR_NOMEM, "out of memory");
    else
        status = metadata_accept(history, result->metadata, &record->arena, &record->metadata);
    if (status == SETTLE_OK && result->media_count > 0)
        status = add_attachments(history, result, record);
    if (status == SETTLE_OK)
        status = history_patiently(history, try_storing, &write);
    settle_message_free(record);
    return status;
}

settle_status
settle_history_add_result(settle_history *history, const char *conversation, const char *call_id,
                          const char *text, size_t size, bool is_error)
{
    const settle_result result = {
        .size = sizeof result, .call_id = call_id, .text = {text, size}, .is_error = is_error};

    return settle_history_store_result(history, conversation, &result);
}
