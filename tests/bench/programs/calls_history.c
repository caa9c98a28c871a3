/* The history's calls. Each leaves the store with the conversations that it found. */
#include "calls.h"

#define SPARE "spare"

static void
ignore_message(const settle_message *message, void *user)
{
    (void)message;
    (void)user;
}

static void
ignore_attempt(const settle_attempt *attempt, void *user)
{
    (void)attempt;
    (void)user;
}

/* Stops the timing of a call that has returned `status`. */
static void
stop_at(struct inputs *inputs, settle_status status)
{
    stop_timing(inputs);
    must_store(inputs->history, status);
}

static settle_status
import_spare(struct inputs *inputs)
{
    return settle_history_import(inputs->history, SPARE, SETTLE_DIALECT_AUTO, NULL,
                                 inputs->body.data, inputs->body.size, NULL, NULL);
}

static void
delete_spare(struct inputs *inputs)
{
    must_store(inputs->history, settle_history_delete(inputs->history, SPARE));
}

static void
history_open(struct inputs *inputs)
{
    start_timing(inputs);
    settle_history_close(open_history(inputs->location));
    stop_timing(inputs);
}

static void
history_head(struct inputs *inputs)
{
    settle_head head;

    start_timing(inputs);
    stop_at(inputs, settle_history_head(inputs->history, "main", &head));
}

static void
history_open_calls(struct inputs *inputs)
{
    settle_message *calls;

    start_timing(inputs);
    stop_at(inputs, settle_history_open_calls(inputs->history, "main", &calls));
    settle_message_free(calls);
}

static void
history_messages(struct inputs *inputs)
{
    start_timing(inputs);
    stop_at(inputs, settle_history_messages(inputs->history, "main", ignore_message, NULL));
}

static void
history_attempts(struct inputs *inputs)
{
    start_timing(inputs);
    stop_at(inputs, settle_history_attempts(inputs->history, "main", ignore_attempt, NULL));
}

static void
history_usage(struct inputs *inputs)
{
    settle_usage committed, wasted;

    start_timing(inputs);
    stop_at(inputs, settle_history_usage(inputs->history, "main", &committed, &wasted));
}

/* The first turn is the furthest from the head. */
static void
history_fork(struct inputs *inputs)
{
    start_timing(inputs);
    stop_at(inputs, settle_history_fork(inputs->history, "main", 1, SPARE));
    delete_spare(inputs);
}

static void
history_commit(struct inputs *inputs)
{
    settle_stream *stream = read_stream(inputs->trace);

    start_timing(inputs);
    commit_stream(inputs->history, SPARE, stream);
    stop_timing(inputs);
    delete_spare(inputs);
    settle_stream_free(stream);
}

static void
history_add_result(struct inputs *inputs)
{
    settle_stream *stream = read_stream(inputs->trace);
    const char *id;

    commit_stream(inputs->history, SPARE, stream);
    id = settle_block_id(settle_message_call(settle_stream_message(stream), 0));
    start_timing(inputs);
    stop_at(inputs, settle_history_add_result(inputs->history, SPARE, id, inputs->text.data,
                                              inputs->text.size, false));
    delete_spare(inputs);
    settle_stream_free(stream);
}

static void
history_import(struct inputs *inputs)
{
    start_timing(inputs);
    stop_at(inputs, import_spare(inputs));
    delete_spare(inputs);
}

static void
history_delete(struct inputs *inputs)
{
    must_store(inputs->history, import_spare(inputs));
    start_timing(inputs);
    delete_spare(inputs);
    stop_timing(inputs);
}

const struct call history_calls[] = {
    {"settle_history_open", history_open},
    {"settle_history_head", history_head},
    {"settle_history_open_calls", history_open_calls},
    {"settle_history_messages", history_messages},
    {"settle_history_attempts", history_attempts},
    {"settle_history_usage", history_usage},
    {"settle_history_fork", history_fork},
    {"settle_history_commit", history_commit},
    {"settle_history_add_result", history_add_result},
    {"settle_history_import", history_import},
    {"settle_history_delete", history_delete},
    {0},
};
