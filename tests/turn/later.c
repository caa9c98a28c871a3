/* A handle keeps what its turns have loaded and rendered, which must never show in a request. */
#include "turn/talk.h"

#include <sqlite3.h>

TestSuite(later, .init = rig_init, .fini = rig_fini);

enum { WALKS = 32, STEPS = 50, MOST_KEPT = 256 };

static const settle_model models[] = {
    {.name = "claude-opus-4-5", .dialect = SETTLE_DIALECT_ANTHROPIC},
    {.name = "large", .dialect = SETTLE_DIALECT_ANTHROPIC},
    {.name = "large", .dialect = SETTLE_DIALECT_ANTHROPIC, .url = "http://127.0.0.1:8"},
    {.name = "anthropic/claude-opus-4-5", .dialect = SETTLE_DIALECT_OPENAI_CHAT},
    {.name = "mistral", .dialect = SETTLE_DIALECT_OPENAI_CHAT, .url = "https://api.mistral.ai/v1"},
    {.name = "gpt-5", .dialect = SETTLE_DIALECT_OPENAI_RESPONSES},
    {.name = "gemini-3-pro", .dialect = SETTLE_DIALECT_GEMINI},
    {.name = "anthropic.claude-opus-4-5", .cloud = SETTLE_CLOUD_BEDROCK},
    {.name = "anthropic.claude-opus-4-5", .dialect = SETTLE_DIALECT_BEDROCK},
    {.name = "meta.llama4", .dialect = SETTLE_DIALECT_BEDROCK},
};

struct asking {
    settle_model model;
    settle_settings settings;
};

static settle_history *
open_another(void)
{
    settle_history *history;

    ASSERT_OK(settle_history_open(&history, scratch_path("history"), SETTLE_HISTORY_CREATE));
    return history;
}

/* The request is built, and never sent. Without a request, it gives the error. */
static const char *
first_request(settle_history *history, const char *conversation, const struct asking *asking)
{
    settle_turn *turn;
    const char *body;

    ASSERT_OK(settle_turn_new(&turn, rig.config, history, conversation));
    ASSERT_OK(settle_turn_add_text(turn, "next", 4));
    if (asking) {
        ASSERT_OK(settle_turn_set_model(turn, &asking->model));
        ASSERT_OK(settle_turn_set_settings(turn, &asking->settings));
    }
    body = settle_turn_step(turn, 0) == SETTLE_STEP_SEND ? keep(settle_turn_request(turn)->body)
                                                         : text_of("%s", settle_turn_error(turn));
    settle_turn_free(turn);
    return body;
}

static const char *
assert_as_fresh(settle_history *history, const struct asking *asking)
{
    settle_history *fresh = open_another();
    const char *body = first_request(history, CONVERSATION, asking);

    cr_assert_str_eq(body, first_request(fresh, CONVERSATION, asking));
    settle_history_close(fresh);
    return body;
}

static struct asking
draw_asking(uint64_t *seed)
{
    struct asking asking = {models[random_below(seed, COUNT_OF(models))],
                            {.size = sizeof asking.settings}};

    asking.model.size = sizeof asking.model;
    asking.model.key = "dummy-key-1";
    asking.model.url = asking.model.url ? asking.model.url : LOCAL_URL;
    asking.settings.caching = (settle_caching)random_below(seed, SETTLE_CACHING_LONG + 1);
    if (random_below(seed, 3) == 0)
        asking.settings.schema = STR("{\"type\":\"object\"}");
    return asking;
}

static const char *
server_block(const char *members)
{
    return json_of("event: content_block_start\ndata: {'type':'content_block_start','index':1,"
                   "'content_block':{%s}}\n\n"
                   "event: content_block_stop\ndata: {'type':'content_block_stop','index':1}\n\n",
                   members);
}

static const char *
draw_answer(uint64_t *seed, const char *word)
{
    const char *text = text_block(0, word);

    switch (random_below(seed, 6)) {
    case 0:
        return reply(text_of("%s%s", thinking_block(0, word, "c2ln"), text_block(1, word)),
                     "end_turn");
    case 1:
        return reply(text_of("%s%s", text,
                             server_block("'type':'server_tool_use','id':'s1','name':'web_search',"
                                          "'input':{}")),
                     "end_turn");
    case 2:
        return reply(text_of("%s%s", text,
                             server_block("'type':'web_search_tool_result','tool_use_id':'s1',"
                                          "'content':[]")),
                     "end_turn");
    default:
        return says(word);
    }
}

static void
call_twice(uint64_t *seed, const char *word)
{
    const settle_media image = {.size = sizeof image, .bytes = STR("GIF89a......")};
    const settle_result result = {.size = sizeof result,
                                  .call_id = word,
                                  .text = str_of(word),
                                  .media = &image,
                                  .media_count = random_below(seed, 2)};

    ASSERT_OK(RUN(word, reply(text_of("%s%s", call_block(0, word, "{}"),
                                      call_block(1, text_of("%sb", word), "{}")),
                              "tool_use")));
    ASSERT_OK(settle_history_store_result(rig.history, CONVERSATION, &result));
}

/* Some of these have nothing to work on, and are turned down. */
static settle_status
change_somehow(uint64_t *seed, const char *word, const char *last_word)
{
    switch (random_below(seed, 24)) {
    case 0:
        return settle_history_rewind(rig.history, CONVERSATION, (int64_t)random_below(seed, 8));
    case 1:
        return settle_history_clear(rig.history, CONVERSATION,
                                    SETTLE_CLEAR_RESULTS | SETTLE_CLEAR_MEDIA, 1, NULL, NULL);
    case 2:
        rig_begin(NULL);
        ASSERT_OK(settle_turn_compact(rig.turn));
        return DRIVE(says(word));
    case 3:
        return settle_config_set_system(rig.config, word, strlen(word));
    case 4:
        return RUN(word, NONSENSE, NONSENSE, says(word));
    case 5:
        return RUN(word, UNFINISHED(word), UNFINISHED(word), says(word));
    case 6:
    case 7:
        return RUN(word, reply(text_block(0, word), "pause_turn"), says(word));
    case 8:
        show_image(word);
        return SETTLE_OK;
    case 9:
    case 10:
    case 11:
    case 12:
        call_twice(seed, word);
        return SETTLE_OK;
    case 13:
    case 14:
    case 15:
    case 16:
        return settle_history_add_result(rig.history, CONVERSATION, text_of("%sb", last_word), word,
                                         strlen(word), false);
    default:
        return RUN(word, draw_answer(seed, word));
    }
}

Test(later, requests_are_those_of_a_fresh_handle_whoever_has_written)
{
    settle_history *own = rig.history, *other = open_another();
    size_t changes = 0;

    for (uint64_t walk = 0; walk < WALKS; walk++) {
        uint64_t seed = walk;
        struct asking asking = draw_asking(&seed);

        for (int step = 0; step < STEPS; step++) {
            rig.history = random_below(&seed, 4) == 0 ? own : other;
            changes +=
                change_somehow(&seed, text_of("w%d", step + 1), text_of("w%d", step)) == SETTLE_OK;
            if (random_below(&seed, 6) == 0)
                asking = draw_asking(&seed);
            assert_has(assert_as_fresh(own, &asking), "next");
        }
        ASSERT_OK(settle_history_delete(other, CONVERSATION));
    }
    cr_assert_gt(changes, WALKS * STEPS / 2);
    settle_turn_free(rig.turn);
    rig.turn = NULL;
    rig.history = own;
    settle_history_close(other);
}

static sqlite3 *
open_directly(const char *name)
{
    sqlite3 *database;

    cr_assert_eq(sqlite3_open(scratch_path(name), &database), SQLITE_OK);
    return database;
}

static void
copy_database(const char *from_name, const char *to_name)
{
    sqlite3 *from = open_directly(from_name), *to = open_directly(to_name);
    sqlite3_backup *backup = sqlite3_backup_init(to, "main", from, "main");

    cr_assert_eq(sqlite3_backup_step(backup, -1), SQLITE_DONE);
    sqlite3_backup_finish(backup);
    sqlite3_close(from);
    sqlite3_close(to);
}

Test(later, a_restored_store_may_give_the_same_ids_to_other_records)
{
    settle_history *watcher = open_another();

    ASSERT_OK(RUN("one", says("1")));
    copy_database("history", "backup");
    ASSERT_OK(RUN("lost", says("2")));
    assert_has(assert_as_fresh(watcher, NULL), "lost");
    copy_database("backup", "history");
    ASSERT_OK(RUN("found", says("2")));
    assert_lacks(assert_as_fresh(watcher, NULL), "lost");
    settle_history_close(watcher);
}

/* Only a handle that reads the first record again can notice this. */
static void
damage_first_record(void)
{
    sqlite3 *database = open_directly("history");

    cr_assert_eq(sqlite3_exec(database, "UPDATE settle_records SET checksum = 1 WHERE depth = 1",
                              NULL, NULL, NULL),
                 SQLITE_OK);
    sqlite3_close(database);
}

Test(later, only_so_many_conversations_are_kept)
{
    ASSERT_OK(RUN("one", says("1")));
    ASSERT_OK(RUN("two", says("2")));
    for (int i = 0; i < MOST_KEPT; i++) {
        ASSERT_OK(settle_history_fork(rig.history, CONVERSATION, 1, text_of("%d", i)));
        first_request(rig.history, text_of("%d", i), NULL);
    }
    damage_first_record();
    assert_has(first_request(rig.history, "0", NULL), "one");
    assert_has(first_request(rig.history, CONVERSATION, NULL), "damaged");
}

Test(later, a_conversation_that_is_too_large_is_not_kept)
{
    ASSERT_OK(RUN(repeated("x", 33 << 20), says("1")));
    ASSERT_OK(RUN("two", says("2")));
    damage_first_record();
    assert_has(first_request(rig.history, CONVERSATION, NULL), "damaged");
}

Test(later, a_turn_keeps_its_records_when_the_handle_forgets_them)
{
    ASSERT_OK(RUN("one", says("1")));
    ASSERT_OK(RUN("two", says("2")));
    rig_begin("three");
    cr_assert_eq(settle_turn_step(rig.turn, 0), SETTLE_STEP_SEND);
    assert_as_fresh(rig.history, NULL);
    ASSERT_OK(settle_history_rewind(rig.history, CONVERSATION, 0));
    rig_respond(OVERLOADED);
    ASSERT_STATUS(DRIVE(says("3")), SETTLE_ERR_CONFLICT);
    cr_assert_str_eq(rig.bodies[1], rig.bodies[0]);
}
