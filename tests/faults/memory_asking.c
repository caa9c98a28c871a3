/* Memory runs out while marks are placed, a schema is reduced and words are added. */
#include "oracle/describe.h"
#include "oracle/require.h"
#include "oracle/story.h"
#include "starve.h"
#include "support/scratch.h"

struct scene {
    const char *model, *params, *tools, *schema, *conversation;
};

static void
describe_export(settle_turn *turn, struct buf *outcome)
{
    char *body;
    size_t size;

    if (!SURVIVES(settle_turn_export(turn, &body, &size)))
        return;
    describe_text(outcome, "body", (settle_str){body, size});
    settle_free(body);
}

static void
ask(const void *context, struct buf *outcome)
{
    const struct scene *scene = context;
    const settle_model model = {
        .size = sizeof model, .name = scene->model, .params = scene->params, .key = DUMMY_KEY};
    const settle_settings settings = {.size = sizeof settings,
                                      .effort = SETTLE_EFFORT_LOW,
                                      .tool_choice = SETTLE_TOOL_CHOICE_AUTO,
                                      .schema = str_of(scene->schema)};
    settle_history *history;
    settle_config *config;
    settle_turn *turn;

    REQUIRE_OK(settle_history_open(&history, NULL, SETTLE_HISTORY_CREATE));
    REQUIRE_OK(settle_history_import(history, "talk", SETTLE_DIALECT_ANTHROPIC, NULL,
                                     scene->conversation, strlen(scene->conversation), NULL, NULL));
    REQUIRE_OK(settle_config_new(&config));
    REQUIRE_OK(settle_config_add_model(config, &model));
    REQUIRE_OK(settle_config_set_tools(config, scene->tools, strlen(scene->tools)));
    REQUIRE_OK(settle_config_set_settings(config, &settings));
    REQUIRE_OK(settle_turn_new(&turn, config, history, "talk"));
    REQUIRE_OK(settle_turn_add_note(turn, "Noon", 4));
    REQUIRE_OK(settle_turn_add_text(turn, "On", 2));
    describe_export(turn, outcome);
    settle_turn_free(turn);
    settle_config_free(config);
    settle_history_close(history);
}

Test(memory, settings_and_marks)
{
    const char *const models[] = {"claude-opus-5-6", "gemini-2.5-pro", "gemini-4-argon",
                                  "gpt-6-luna"};
    struct scene scene = {
        .params = json_of("{'cache_control':{'type':'ephemeral'}}"),
        .tools = json_of("[{'name':'ls','input_schema':{}}]"),
        .schema = json_of("{'type':'object','properties':{'a':{'$ref':'#/$defs/word'}},"
                          "'$defs':{'word':{'type':'string','pattern':'^a'}}}"),
        .conversation =
            json_of("[{'role':'user','content':[{'type':'search_result',"
                    "'cache_control':{'type':'ephemeral'}}]},{'role':'assistant','content':'Hi'}]"),
    };

    for (size_t i = 0; i < COUNT_OF(models); i++) {
        scene.model = models[i];
        starve(scene.model, ask, &scene);
    }
}
