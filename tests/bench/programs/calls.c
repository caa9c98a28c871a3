/*
 * Times public calls, one by one. struct inputs says what the files hold.
 *
 * usage: bench-calls BUDGET_MS STORE TEXT TOOLS IMAGE TRACE RESPONSE BODY
 */
#include "calls.h"

#include <stdio.h>
#include <stdlib.h>

void
start_timing(struct inputs *inputs)
{
    inputs->start = cpu_seconds();
}

void
stop_timing(struct inputs *inputs)
{
    inputs->seconds = cpu_seconds() - inputs->start;
}

static void
json_quote(struct inputs *inputs)
{
    char *json;
    size_t size;

    start_timing(inputs);
    must(settle_json_quote(inputs->text.data, inputs->text.size, &json, &size));
    stop_timing(inputs);
    settle_free(json);
}

static void
ignore_frame(const settle_sse_frame *frame, void *user)
{
    (void)frame;
    (void)user;
}

static void
sse_feed(struct inputs *inputs)
{
    settle_sse *sse;

    must(settle_sse_new(&sse, 0, ignore_frame, NULL));
    start_timing(inputs);
    must(settle_sse_feed(sse, inputs->trace.data, inputs->trace.size));
    must(settle_sse_finish(sse));
    stop_timing(inputs);
    settle_sse_free(sse);
}

static void
stream_feed(struct inputs *inputs)
{
    settle_stream *stream;

    start_timing(inputs);
    stream = read_stream(inputs->trace);
    stop_timing(inputs);
    settle_stream_free(stream);
}

static void
capture_feed(struct inputs *inputs)
{
    settle_capture *capture;
    settle_stream *stream;

    must(settle_stream_new(&stream, SETTLE_DIALECT_AUTO));
    must(settle_capture_new(&capture, SETTLE_CAPTURE_WIRE, stream));
    start_timing(inputs);
    must(settle_capture_feed(capture, inputs->response.data, inputs->response.size));
    must(settle_capture_finish(capture));
    stop_timing(inputs);
    settle_capture_free(capture);
    settle_stream_free(stream);
}

static void
message_json(struct inputs *inputs)
{
    char *json;
    size_t size;

    start_timing(inputs);
    must(settle_message_json(settle_stream_message(inputs->stream), &json, &size));
    stop_timing(inputs);
    settle_free(json);
}

static void
block_argument(struct inputs *inputs)
{
    const settle_block *call = settle_message_call(settle_stream_message(inputs->stream), 0);
    settle_value *value;

    start_timing(inputs);
    must(settle_block_argument(call, "/content", &value));
    stop_timing(inputs);
    settle_free(value);
}

static void
time_setter(struct inputs *inputs, settle_status (*set)(settle_config *, const char *, size_t),
            struct file value)
{
    settle_config *config;

    must(settle_config_new(&config));
    start_timing(inputs);
    must(set(config, value.data, value.size));
    stop_timing(inputs);
    settle_config_free(config);
}

static void
config_set_system(struct inputs *inputs)
{
    time_setter(inputs, settle_config_set_system, inputs->text);
}

static void
config_set_tools(struct inputs *inputs)
{
    time_setter(inputs, settle_config_set_tools, inputs->tools);
}

static void
turn_add_text(struct inputs *inputs)
{
    settle_turn *turn = new_turn(inputs->config, inputs->history, "main");

    start_timing(inputs);
    must(settle_turn_add_text(turn, inputs->text.data, inputs->text.size));
    stop_timing(inputs);
    settle_turn_free(turn);
}

static void
turn_add_image(struct inputs *inputs)
{
    settle_turn *turn = new_turn(inputs->config, inputs->history, "main");

    start_timing(inputs);
    must(settle_turn_add_image(turn, inputs->image.data, inputs->image.size));
    stop_timing(inputs);
    settle_turn_free(turn);
}

static void
turn_export(struct inputs *inputs)
{
    settle_turn *turn = new_turn(inputs->config, inputs->history, "main");
    char *body;
    size_t size;

    start_timing(inputs);
    must(settle_turn_export(turn, &body, &size));
    stop_timing(inputs);
    settle_free(body);
    settle_turn_free(turn);
}

static const struct call other_calls[] = {
    {"settle_json_quote", json_quote},
    {"settle_sse_feed", sse_feed},
    {"settle_stream_feed", stream_feed},
    {"settle_capture_feed", capture_feed},
    {"settle_message_json", message_json},
    {"settle_block_argument", block_argument},
    {"settle_config_set_system", config_set_system},
    {"settle_config_set_tools", config_set_tools},
    {"settle_turn_add_text", turn_add_text},
    {"settle_turn_add_image", turn_add_image},
    {"settle_turn_export", turn_export},
    {0},
};

struct trial {
    const struct call *call;
    struct inputs *inputs;
};

static double
run_trial(void *context)
{
    const struct trial *trial = context;

    trial->call->run(trial->inputs);
    return trial->inputs->seconds;
}

static void
measure(const struct call *calls, struct inputs *inputs, size_t budget_ms)
{
    for (const struct call *call = calls; call->name; call++)
        printf("{\"%s\": %g}\n", call->name,
               best_seconds(run_trial, &(struct trial){call, inputs}, budget_ms));
}

int
main(int argc, char **argv)
{
    static struct inputs inputs;
    struct file *files[] = {&inputs.text,  &inputs.tools,    &inputs.image,
                            &inputs.trace, &inputs.response, &inputs.body};

    if (argc != 9)
        fail("usage: BUDGET_MS STORE TEXT TOOLS IMAGE TRACE RESPONSE BODY");
    for (int i = 3; i < argc; i++)
        *files[i - 3] = load_file(argv[i]);
    inputs.location = argv[2];
    inputs.history = open_history(inputs.location);
    inputs.stream = read_stream(inputs.trace);
    inputs.config = new_config(settle_stream_dialect(inputs.stream), NULL);
    measure(other_calls, &inputs, parse_count(argv[1]));
    measure(history_calls, &inputs, parse_count(argv[1]));
    settle_history_close(inputs.history);
    return EXIT_SUCCESS;
}
