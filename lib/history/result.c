/* Storing a tool's result. */
#include "base/utf8.h"
#include "history/calls.h"
#include "history/commit.h"
#include "history/metadata.h"
#include "history/queue.h"
#include "message/attachment.h"

#include <assert.h>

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

/* The caller frees the record, whatever the status. */
static settle_status
make_record(settle_history *history, const settle_result *result, settle_message **out)
{
    settle_message *record;
    settle_status status;

    *out = NULL;
    if (result->size != sizeof *result)
        return history_fail(history, SETTLE_ERR_USAGE, "the settle_result has an unknown size");
    record = *out = message_new(SETTLE_ROLE_TOOL);
    if (record)
        message_add_result(record, str_of(result->call_id), str_after(result->text, 0),
                           result->is_error);
    if (!record || record->arena.failed)
        return history_fail(history, SETTLE_ERR_NOMEM, "out of memory");
    status = metadata_accept(history, result->metadata, &record->arena, &record->metadata);
    return status == SETTLE_OK && result->media_count > 0 ? add_attachments(history, result, record)
                                                          : status;
}

settle_status
settle_history_store_result(settle_history *history, const char *conversation,
                            const settle_result *result)
{
    settle_message *record;
    struct history_write write = {
        .conversation = conversation, .records = &record, .record_count = 1};
    settle_status status = make_record(history, result, &record);

    if (status == SETTLE_OK)
        status = commit_run(history, &write, check_call);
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

/* It lives in its record's arena. */
struct queued_result {
    settle_message *record;
    struct history_write write;
    struct commit commit;
    struct job job;
    settle_stored_fn *done;
    void *user;
};

static void
report_stored(void *context)
{
    struct queued_result *queued = context;
    struct store_outcome *outcome = &queued->job.work.outcome;

    if (queued->done)
        queued->done(outcome->status, store_outcome_text(outcome), queued->user);
    store_outcome_fini(outcome);
    settle_message_free(queued->record);
}

static settle_status
queue_record(settle_history *history, const char *conversation, settle_message *record,
             settle_stored_fn *done, void *user)
{
    struct queued_result *queued = arena_alloc(&record->arena, sizeof *queued);
    settle_str name = arena_copy(&record->arena, str_of(conversation));

    if (!queued || record->arena.failed)
        return history_fail(history, SETTLE_ERR_NOMEM, "out of memory");
    *queued = (struct queued_result){
        .record = record,
        .write = {.conversation = name.data, .records = &queued->record, .record_count = 1},
        .commit = commit_of(&queued->write, check_call),
        .job = {.kind = JOB_PATIENT,
                .work = {.access = STORE_WRITE,
                         .fn = commit_work,
                         .context = &queued->commit,
                         .conversation_key = str_key(name)},
                .on_end = report_stored,
                .user = queued},
        .done = done,
        .user = user,
    };
    if (!queue_add(store_queue(history), &queued->job, 0))
        return history_fail(history, SETTLE_ERR_SYSTEM, "the history cannot start its thread");
    return store_adopt(history, &(struct store_outcome){0});
}

settle_status
settle_history_queue_result(settle_history *history, const char *conversation,
                            const settle_result *result, settle_stored_fn *done, void *user)
{
    settle_message *record;
    settle_status status;

    if (!store_queue(history))
        return history_fail(history, SETTLE_ERR_USAGE, "a job's own handle takes no jobs");
    status = make_record(history, result, &record);
    assert(record || status != SETTLE_OK);
    if (status == SETTLE_OK)
        status = queue_record(history, conversation, record, done, user);
    if (status != SETTLE_OK)
        settle_message_free(record);
    return status;
}
