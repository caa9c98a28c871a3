/*
 * Memory runs out while an answer is checked and corrected, a hook answers later, or a turn stops.
 */
#include "oracle/describe.h"
#include "oracle/require.h"
#include "oracle/story.h"
#include "starve.h"
#include "support/blocks.h"

enum { MOST_RESPONSES = 4 };

struct scene {
    const char *tools, *params, *schema;
    const char *responses[MOST_RESPONSES]; /* The turn is interrupted after the last. */
};

static const char *const *
sign_later(const settle_request *request, void *turn)
{
    (void)request;
    REQUIRE_OK(settle_turn_defer(turn));
    return NULL;
}

static bool
set_up(settle_turn *turn, const struct scene *scene)
{
    const settle_model model = {
        .size = sizeof model, .name = "claude-opus-5", .params = "{\"top_k\":1}"};
    const settle_settings settings = {.size = sizeof settings, .schema = str_of(scene->schema)};

    settle_turn_on_event(turn, NULL, turn);
    return SURVIVES(settle_turn_set_model(turn, &model)) &&
           SURVIVES(settle_turn_set_settings(turn, &settings)) &&
           SURVIVES(settle_turn_set_params(turn, scene->params, strlen(scene->params))) &&
           SURVIVES(settle_turn_add_note(turn, "Noon", 4)) &&
           SURVIVES(settle_turn_add_text(turn, "Go", 2));
}

static void
respond(settle_turn *turn, const char *const *response)
{
    settle_stream *stream = settle_turn_stream(turn);

    is_exposed = true;
    settle_stream_add_header(stream, "via", 3, "proxy", 5);
    REQUIRE(*response, "a request comes after the interruption");
    if (EXPOSED(settle_stream_feed(stream, *response, strlen(*response))) != SETTLE_OK)
        return;
    if (response[1])
        EXPOSED(settle_stream_finish(stream));
    else
        settle_turn_interrupt(turn);
}

static settle_step
exposed_step(settle_turn *turn)
{
    settle_step step;

    is_exposed = true;
    step = settle_turn_step(turn, 0);
    end_exposure(settle_turn_status(turn));
    return step;
}

static bool
drive(settle_turn *turn, const char *const *responses)
{
    const settle_hook_answer signature = {.size = sizeof signature,
                                          .headers = (const char *const[]){"x-token: dummy", NULL}};

    for (settle_step step; (step = exposed_step(turn)) != SETTLE_STEP_DONE;) {
        if (step == SETTLE_STEP_SEND)
            respond(turn, responses++);
        else if (!SURVIVES(settle_turn_resume(turn, &signature)))
            return false;
    }
    return SURVIVES(settle_turn_status(turn));
}

static void
play(const void *context, struct buf *outcome)
{
    const struct scene *scene = context;
    settle_history *history;
    settle_config *config;
    settle_turn *turn;

    REQUIRE_OK(settle_history_open(&history, NULL, SETTLE_HISTORY_CREATE));
    REQUIRE_OK(settle_config_new(&config));
    REQUIRE_OK(settle_config_set_tools(config, scene->tools, strlen(scene->tools)));
    REQUIRE_OK(settle_config_set_hooks(
        config, &(settle_hooks){.size = sizeof(settle_hooks), .request = sign_later}));
    REQUIRE_OK(settle_turn_new(&turn, config, history, "talk"));
    if (set_up(turn, scene) && drive(turn, scene->responses))
        describe_message(outcome, settle_turn_message(turn));
    settle_turn_free(turn);
    settle_config_free(config);
    settle_history_close(history);
}

Test(memory, corrections_late_hooks_and_interruptions)
{
    const char *bad_call = stream_of(call_block(0, "a", "{}"), "tool_use");
    const char *prose = stream_of(text_block(0, "So."), "end_turn");
    const char *const scripts[][MOST_RESPONSES] = {
        {bad_call, bad_call, stream_of(text_block(0, "{}"), "end_turn")},
        {prose, stream_of(text_block(0, "One"), "pause_turn"),
         stream_of(text_block(0, "two"), NULL)},
        {bad_call, stream_of(thinking_block(0, "Hm", "sig"), NULL)},
    };
    struct scene scene = {
        .tools = json_of("[{'name':'look','input_schema':{'required':['at']}},{'name':'a/b'}]"),
        .params = json_of("{'tools':[{'name':'own','input_schema':{}}]}"),
        .schema = json_of("{'type':'object'}")};

    for (size_t i = 0; i < COUNT_OF(scripts); i++) {
        memcpy(scene.responses, scripts[i], sizeof scene.responses);
        starve(text_of("script %zu", i), play, &scene);
    }
}
