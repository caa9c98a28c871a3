/* Hands work on a history to the history's own thread. */
#include "operations.h"
#include "options.h"
#include "writer.h"

#include <stdlib.h>
#include <string.h>

struct job {
    binding_done_fn *done;
    void *user;
    const struct binding_config *config;
    struct reader reader; /* It owns the copy of the request. */
};

static void
end_job(struct job *job, struct binding_reply reply)
{
    job->done(reply, job->user);
    free(job);
}

static void
end_storing(settle_status status, const char *error, void *job)
{
    end_job(job, reply_of_status(status, error));
}

/* The library copies a result itself, and shares its sync with the other writes that are ready. */
static void
queue_result(struct reader *reader, struct value *members, settle_history *history, struct job *job)
{
    const char *conversation = read_needed(reader, members, "conversation");
    const struct value *content = read_array(reader, member(members, "content"));
    settle_media *media = reader_allocate(reader, values_count(content) * sizeof *media);
    settle_result result = {.size = sizeof result, .text = {"", 0}, .media = media};

    result.call_id = read_needed(reader, members, "call_id");
    result.is_error = read_bool(reader, member(members, "is_error"), false);
    result.metadata = read_json(member(members, "metadata"));
    for (const struct value *value = content; value && reader_is_ok(reader); value = value->next) {
        struct part part = read_part(reader, value);

        /* A result has one text of its own. Any later one goes as an attachment. */
        if (!part.text.data)
            media[result.media_count++] = part.media;
        else if (value == content)
            result.text = part.text;
        else if (part.text.size > 0)
            media[result.media_count++] = (settle_media){.size = sizeof *media, .bytes = part.text};
    }
    reject_unread(reader, members);
    if (reader_is_ok(reader)) {
        settle_status status =
            settle_history_queue_result(history, conversation, &result, end_storing, job);

        reader_check(reader, status, settle_history_error(history));
    }
}

static void
run_operation(settle_history *aside, void *user)
{
    struct job *job = user;
    struct value *members = read_root(&job->reader, job->reader.request.json);

    end_job(job, operate(&job->reader, members, aside, job->config));
}

static settle_str
copy_str(struct reader *owner, settle_str str)
{
    char *copy = reader_allocate(owner, str.size);

    if (copy && str.size > 0)
        memcpy(copy, str.data, str.size);
    return (settle_str){copy, str.size};
}

static settle_status
queue_operation(settle_history *history, struct binding_request request, struct job *job)
{
    struct reader *owner = &job->reader;
    settle_str *blobs = reader_allocate(owner, request.blob_count * sizeof *blobs);
    settle_status status = SETTLE_ERR_NOMEM;

    for (size_t i = 0; blobs && i < request.blob_count; i++)
        blobs[i] = copy_str(owner, request.blobs[i]);
    owner->request =
        (struct binding_request){copy_str(owner, request.json), blobs, request.blob_count};
    if (reader_is_ok(owner))
        status = settle_history_queue(history, run_operation, job);
    if (status != SETTLE_OK)
        free(reader_finish(owner).text);
    return status;
}

struct binding_reply
binding_store_queue(settle_history *history, const struct binding_config *config,
                    struct binding_request request, binding_done_fn *done, void *user)
{
    struct job *job = malloc(sizeof *job);
    struct reader reader = {.request = request};
    struct value *members;

    if (!job)
        return reply_of_status(SETTLE_ERR_NOMEM, NULL);
    *job = (struct job){.done = done, .user = user, .config = config};
    members = read_root(&reader, request.json);
    if (strcmp(read_needed(&reader, members, "op"), "add_result") == 0)
        queue_result(&reader, members, history, job);
    else if (reader_is_ok(&reader))
        reader_check(&reader, queue_operation(history, request, job), NULL);
    if (!reader_is_ok(&reader))
        free(job);
    return reader_finish(&reader);
}
