#include "offline.h"

#include <string.h>

settle_config *
new_config(settle_dialect dialect, const char *url)
{
    /* It has the size that it had in 0.1.0, so that a program can run on that library too. */
    const settle_model model = {.size = offsetof(settle_model, context_window),
                                .name = MODEL,
                                .dialect = dialect,
                                .url = url,
                                .key = "unused"};
    settle_config *config;

    must(settle_config_new(&config));
    if (settle_config_add_model(config, &model) != SETTLE_OK)
        fail(settle_config_error(config));
    return config;
}

void
must_store(const settle_history *history, settle_status status)
{
    if (status != SETTLE_OK)
        fail(settle_history_error(history));
}

settle_history *
open_history(const char *location)
{
    settle_history *history;
    settle_status status = settle_history_open(&history, location, SETTLE_HISTORY_CREATE);

    must_store(history, status);
    return history;
}

settle_stream *
read_stream(struct file trace)
{
    settle_stream *stream;

    must(settle_stream_new(&stream, SETTLE_DIALECT_AUTO));
    must(settle_stream_feed(stream, trace.data, trace.size));
    must(settle_stream_finish(stream));
    return stream;
}

void
commit_stream(settle_history *history, const char *conversation, settle_stream *stream)
{
    settle_head head;

    must_store(history, settle_history_head(history, conversation, &head));
    must_store(history,
               settle_history_commit(history, conversation, head, PROMPT, strlen(PROMPT), stream));
}

settle_turn *
new_turn(const settle_config *config, settle_history *history, const char *conversation)
{
    settle_turn *turn;

    must(settle_turn_new(&turn, config, history, conversation));
    must(settle_turn_add_text(turn, PROMPT, strlen(PROMPT)));
    return turn;
}

size_t
answer_turn(settle_turn *turn, struct file trace)
{
    size_t size;

    if (settle_turn_step(turn, 0) != SETTLE_STEP_SEND)
        fail("the turn has nothing to send");
    size = settle_turn_request(turn)->body.size;
    must(settle_stream_feed(settle_turn_stream(turn), trace.data, trace.size));
    must(settle_stream_finish(settle_turn_stream(turn)));
    settle_turn_step(turn, 0);
    must(settle_turn_status(turn));
    return size;
}
