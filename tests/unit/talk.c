#include "unit/talk.h"

struct talk talk;

void
talk_open(void)
{
    ASSERT_OK(settle_history_open(&talk.history, NULL, SETTLE_HISTORY_CREATE));
    talk.conversation = "c";
}

void
talk_close(void)
{
    settle_history_close(talk.history);
}

void
talk_anew(void)
{
    static int count;

    talk = (struct talk){.history = talk.history,
                         .conversation = text_of("c%d", ++count),
                         .settings = talk.settings};
}

static settle_config *
config_for(const settle_model *model)
{
    const char *tools = talk.tools ? json_of("%s", talk.tools) : NULL;
    settle_config *config;

    ASSERT_OK(settle_config_new(&config));
    ASSERT_OK(settle_config_add_model(config, model));
    talk.settings.size = sizeof talk.settings;
    ASSERT_OK(settle_config_set_settings(config, &talk.settings));
    if (talk.system)
        ASSERT_OK(settle_config_set_system(config, talk.system, strlen(talk.system)));
    if (tools)
        ASSERT_OK(settle_config_set_tools(config, tools, strlen(tools)));
    return config;
}

static settle_turn *
turn_for(const settle_config *config, const char *prompt)
{
    settle_turn *turn;

    ASSERT_OK(settle_turn_new(&turn, config, talk.history, talk.conversation));
    if (talk.only_compacts)
        ASSERT_OK(settle_turn_compact(turn));
    if (talk.note)
        ASSERT_OK(settle_turn_add_note(turn, talk.note, strlen(talk.note)));
    if (prompt)
        ASSERT_OK(settle_turn_add_text(turn, prompt, strlen(prompt)));
    if (prompt && talk.has_image)
        ASSERT_OK(settle_turn_add_image(turn, "GIF89a", 6));
    return turn;
}

static void
respond(settle_turn *turn, const char *response)
{
    const settle_request *request = settle_turn_request(turn);
    settle_stream *stream = settle_turn_stream(turn);

    talk.url = keep(str_of(request->url));
    talk.body = keep(request->body);
    talk.headers = "";
    for (const char *const *line = request->headers; *line; line++)
        talk.headers = text_of("%s%s\n", talk.headers, *line);
    response = json_of("%s", response);
    if (settle_stream_feed(stream, response, strlen(response)) == SETTLE_OK)
        settle_stream_finish(stream);
}

void
talk_turn(settle_model model, const char *prompt, const char *const *responses)
{
    settle_config *config = config_for(&model);
    settle_turn *turn = turn_for(config, prompt);
    const char *response = "";
    settle_step step;

    for (int64_t now = 0; (step = settle_turn_step(turn, now)) != SETTLE_STEP_DONE;) {
        if (step == SETTLE_STEP_SEND)
            respond(turn, response = *responses ? *responses++ : response);
        else
            now = settle_turn_deadline(turn);
    }
    cr_assert_null(settle_turn_fault(turn), "%s", settle_turn_fault(turn)->message);
    cr_assert_null(*responses);
    settle_turn_free(turn);
    settle_config_free(config);
}

void
talk_result(const char *id, const char *text, bool is_error)
{
    ASSERT_OK(settle_history_add_result(talk.history, talk.conversation, id, text, strlen(text),
                                        is_error));
}

const char *
talk_export(settle_model model, const char *prompt)
{
    settle_config *config = config_for(&model);
    settle_turn *turn = turn_for(config, prompt);
    struct json_tape tape = {.max_depth = JSON_MAX_REQUEST_DEPTH};
    struct json *root;
    const char *kept;
    char *body;
    size_t size;

    ASSERT_OK(settle_turn_export(turn, &body, &size));
    kept = keep((settle_str){body, size});
    cr_assert_eq(json_parse(&tape, str_of(kept), &root), SETTLE_OK, "%s", kept);
    json_tape_fini(&tape);
    settle_free(body);
    settle_turn_free(turn);
    settle_config_free(config);
    return kept;
}

const char *
talk_export_error(settle_model model, const char *prompt)
{
    settle_config *config = config_for(&model);
    settle_turn *turn = turn_for(config, prompt);
    const char *kept;
    char *body;
    size_t size;

    ASSERT_STATUS(settle_turn_export(turn, &body, &size), SETTLE_ERR_USAGE);
    kept = keep(str_of(settle_turn_error(turn)));
    settle_turn_free(turn);
    settle_config_free(config);
    return kept;
}
