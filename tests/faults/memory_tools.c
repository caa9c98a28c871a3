/* Memory runs out with attachments, free-form tools and mapped names. */
#include "oracle/describe.h"
#include "oracle/require.h"
#include "oracle/story.h"
#include "starve.h"
#include "support/scratch.h"

#define MEDIA(...)                                \
    {                                             \
        .size = sizeof(settle_media), __VA_ARGS__ \
    }

static const settle_media media[] = {
    MEDIA(.bytes = {"%PDF-1.4", 8}),
    MEDIA(.bytes = {"\xff\xfeo\0k\0", 6}),
    MEDIA(.url = "https://example.com/a.png"),
};

struct scene {
    settle_dialect dialect;
    const char *tools, *conversation;
};

static bool
add_media(settle_turn *turn)
{
    for (size_t i = 0; i < COUNT_OF(media); i++)
        if (!SURVIVES(settle_turn_add_media(turn, &media[i])))
            return false;
    return true;
}

/* A turn that runs out of memory ends with that as its fault. */
static void
describe_request(settle_turn *turn, struct buf *outcome)
{
    settle_step step;

    is_exposed = true;
    step = settle_turn_step(turn, 0);
    is_exposed = false;
    if (step == SETTLE_STEP_SEND)
        describe_text(outcome, "body", settle_turn_request(turn)->body);
    else
        (void)SURVIVES(settle_turn_status(turn));
}

static void
ask(const void *context, struct buf *outcome)
{
    const struct scene *scene = context;
    const settle_model model = {.size = sizeof model,
                                .name = "m",
                                .dialect = scene->dialect,
                                .url = "http://127.0.0.1:1",
                                .key = DUMMY_KEY};
    const settle_result result = {
        .size = sizeof result, .call_id = "a", .media = media, .media_count = COUNT_OF(media) - 1};
    settle_history *history;
    settle_config *config;
    settle_turn *turn;

    REQUIRE_OK(settle_history_open(&history, NULL, SETTLE_HISTORY_CREATE));
    REQUIRE_OK(settle_history_import(history, "talk", SETTLE_DIALECT_AUTO, NULL,
                                     scene->conversation, strlen(scene->conversation), NULL, NULL));
    REQUIRE_OK(settle_config_new(&config));
    REQUIRE_OK(settle_config_add_model(config, &model));
    if (SURVIVES(settle_config_set_tools(config, scene->tools, strlen(scene->tools))) &&
        SURVIVES(settle_history_store_result(history, "talk", &result))) {
        REQUIRE_OK(settle_turn_new(&turn, config, history, "talk"));
        if (add_media(turn))
            describe_request(turn, outcome);
        settle_turn_free(turn);
    }
    settle_config_free(config);
    settle_history_close(history);
}

Test(memory, tools_and_media)
{
    struct scene scene = {
        .tools =
            json_of("[{'name':'fs/ls','inputSchema':{}},{'type':'apply_patch'},{'name':'run it',"
                    "'format':{'type':'grammar','syntax':'regex','definition':'.+'}}]"),
        .conversation = json_of(
            "[{'role':'user','content':'Go'},{'role':'assistant','tool_calls':["
            "{'id':'a','function':{'name':'run it','arguments':'{`input`:`ls`}'}},"
            "{'id':'b','custom':{'name':'apply_patch','input':'*** Begin Patch\\n"
            "*** Delete File: a\\n*** End Patch'}},{'id':'c','function':{'name':'gone!'}}]}]"),
    };

    for (scene.dialect = SETTLE_DIALECT_ANTHROPIC; settle_dialect_name(scene.dialect);
         scene.dialect++)
        starve(settle_dialect_name(scene.dialect), ask, &scene);
}
