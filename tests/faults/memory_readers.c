/* Memory runs out in whatever reads a response. */
#include "oracle/answer.h"
#include "oracle/describe.h"
#include "oracle/dice.h"
#include "oracle/require.h"
#include "seeds.h"
#include "support/scratch.h"

enum { PIECE_BYTES = 150 };

struct watcher {
    struct screen screen;
    struct buf *outcome;
};

static void
preview_call(const settle_event *event, struct buf *outcome)
{
    const settle_preview *preview;

    if (event->block_kind == SETTLE_BLOCK_CALL && SURVIVES(settle_event_preview(event, &preview)))
        describe_preview(outcome, preview);
}

static void
watch(const settle_event *event, void *user)
{
    struct watcher *watcher = user;

    screen_on_event(event, &watcher->screen);
    SPARED(preview_call(event, watcher->outcome));
}

static void
read_accessors(const settle_message *message, struct buf *outcome)
{
    settle_value *value;
    char *json;
    size_t size;

    if (SURVIVES(settle_message_json(message, &json, &size)))
        describe_text(outcome, "json", (settle_str){json, size});
    settle_free(json);
    for (size_t i = 0; i < settle_message_call_count(message); i++) {
        if (SURVIVES(settle_block_argument(settle_message_call(message, i), "", &value)))
            describe_text(outcome, "arguments", value->text);
        settle_free(value);
    }
}

static bool
feed_capture(settle_str piece, void *capture)
{
    return EXPOSED(settle_capture_feed(capture, piece.data, piece.size)) == SETTLE_OK;
}

/* Whatever has failed, the screen must end up with the message or with nothing. */
static void
read_response(settle_str bytes, settle_capture_form form, struct buf *outcome)
{
    struct watcher watcher = {.outcome = outcome};
    settle_capture *capture = NULL;
    settle_stream *stream;

    if (SURVIVES(settle_stream_new(&stream, SETTLE_DIALECT_AUTO)) &&
        SURVIVES(settle_capture_new(&capture, form, stream))) {
        settle_stream_on_event(stream, watch, &watcher);
        in_pieces(bytes, PIECE_BYTES, &(struct dice){0}, feed_capture, capture);
        if (EXPOSED(settle_capture_finish(capture)) == SETTLE_OK)
            read_accessors(settle_stream_message(stream), outcome);
        describe_stream(outcome, stream, &watcher.screen);
    }
    settle_capture_free(capture);
    settle_stream_free(stream);
    screen_fini(&watcher.screen);
}

static void
read_saved(const void *seed, struct buf *outcome)
{
    read_response(*(const settle_str *)seed, SETTLE_CAPTURE_SAVED, outcome);
}

static void
read_wire(const void *seed, struct buf *outcome)
{
    read_response(*(const settle_str *)seed, SETTLE_CAPTURE_WIRE, outcome);
}

Test(memory, streams)
{
    for (settle_dialect dialect = SETTLE_DIALECT_ANTHROPIC; settle_dialect_name(dialect); dialect++)
        starve_on_seeds(settle_dialect_name(dialect), read_saved);
    starve_on_seeds("eventstream", read_saved);
}

/* Buffers grow on the fast path, and are handed over instead of copied. */
Test(memory, long_streams)
{
    for (settle_dialect dialect = SETTLE_DIALECT_ANTHROPIC; settle_dialect_name(dialect);
         dialect++) {
        struct answer answer = {dialect,
                                1,
                                repeated("many words ", 30),
                                .has_thinking = true,
                                .deltas = 12,
                                .calls = 3,
                                .call_id = "same"};
        struct buf body = {0};

        write_answer(&body, &answer);
        starve(settle_dialect_name(dialect), read_saved, &(settle_str){body.data, body.size});
        buf_fini(&body);
    }
}

Test(memory, captures)
{
    starve_on_seeds("capture", read_saved);
    starve_on_seeds("capture", read_wire);
}

static bool
feed_sse(settle_str piece, void *sse)
{
    return SURVIVES(settle_sse_feed(sse, piece.data, piece.size));
}

static void
read_sse(const void *seed, struct buf *outcome)
{
    settle_sse *sse;

    if (SURVIVES(settle_sse_new(&sse, 0, describe_frame, outcome))) {
        in_pieces(*(const settle_str *)seed, 5, &(struct dice){0}, feed_sse, sse);
        SURVIVES(settle_sse_finish(sse));
    }
    settle_sse_free(sse);
}

Test(memory, sse)
{
    starve_on_seeds("sse", read_sse);
}

static void
quote(const void *seed, struct buf *outcome)
{
    const settle_str *text = seed;
    char *json;
    size_t size;

    if (SURVIVES(settle_json_quote(text->data, text->size, &json, &size)))
        describe_text(outcome, "quoted", (settle_str){json, size});
    settle_free(json);
}

Test(memory, quoting)
{
    starve_on_seeds("json", quote);
}

/* Arguments of every kind, a few bytes to a delta. */
Test(memory, previews)
{
    const char *arguments = json_of("{'a/b':'%s','list':[{'k':'v'},[1]],'n':-1.5,'%s':null}",
                                    repeated("long ", 80), repeated("key", 60));
    struct buf body = {0};

    for (settle_str rest = str_of(arguments); rest.size > 0; rest = str_after(rest, 7)) {
        char *piece;
        size_t size;

        ASSERT_OK(settle_json_quote(rest.data, MIN(rest.size, 7), &piece, &size));
        buf_printf(&body,
                   "data: {\"choices\":[{\"delta\":{\"tool_calls\":[{\"index\":0,\"function\":"
                   "{\"name\":\"%s\",\"arguments\":%s}}]}}]}\n\n",
                   body.size == 0 ? "edit" : "", piece);
        settle_free(piece);
    }
    buf_add_text(&body, json_of("data: {'choices':[{'finish_reason':'tool_calls'}]}\n\n"));
    starve("a call", read_saved, &(settle_str){body.data, body.size});
    buf_fini(&body);
}
