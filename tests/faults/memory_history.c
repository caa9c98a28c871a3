/* Memory runs out in a history's calls: a write is all or nothing, and can be made again. */
#include "oracle/answer.h"
#include "oracle/conversation.h"
#include "oracle/describe.h"
#include "oracle/require.h"
#include "seeds.h"
#include "support/scratch.h"

#include <inttypes.h>
#include <stdio.h>

static void
describe_store(struct buf *out, settle_history *history)
{
    static const char *const names[] = {"talk", "fork"};
    struct buf messages = {0};

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        describe_conversation(&messages, history, names[i]);
        mask_minted_ids(&messages);
        describe_text(out, names[i], buf_str(&messages));
    }
    buf_fini(&messages);
}

static void
require_unchanged(settle_history *history, settle_str before)
{
    struct buf now = {0};

    describe_store(&now, history);
    require_same("the store after and before a write that failed", buf_str(&now), before);
    buf_fini(&now);
}

#define WRITE(history, call)                              \
    do {                                                  \
        struct buf before = {0};                          \
        describe_store(&before, history);                 \
        if (!SURVIVES(call)) {                            \
            require_unchanged(history, buf_str(&before)); \
            REQUIRE_OK(call);                             \
        }                                                 \
        buf_fini(&before);                                \
        has_run_out = false;                              \
    } while (0)

static void
commit_call(settle_history *history)
{
    struct answer answer = {SETTLE_DIALECT_ANTHROPIC, 1,           "Words.",
                            .has_thinking = true,     .deltas = 2, .calls = 2,
                            .call_id = "same"};
    struct buf body = {0};
    settle_stream *stream;
    settle_head head;

    write_answer(&body, &answer);
    REQUIRE_OK(settle_stream_new(&stream, answer.dialect));
    REQUIRE_OK(settle_stream_feed(stream, body.data, body.size));
    REQUIRE_OK(settle_stream_finish(stream));
    WRITE(history, settle_history_head(history, "talk", &head));
    WRITE(history, settle_history_commit(history, "talk", head, "Look!", strlen("Look!"), stream));
    settle_stream_free(stream);
    buf_fini(&body);
}

static void
write_all(const void *context, struct buf *outcome)
{
    const settle_result result = {
        .size = sizeof result, .call_id = "same", .text = STR("Again."), .metadata = STR("[2]")};
    settle_history *history;

    (void)context;
    REQUIRE_OK(settle_history_open(&history, NULL, SETTLE_HISTORY_CREATE));
    commit_call(history);
    WRITE(history, settle_history_add_result(history, "talk", "same", "Seen.", 5, false));
    WRITE(history, settle_history_store_result(history, "talk", &result));
    commit_call(history);
    WRITE(history, settle_history_fork(history, "talk", 1, "fork"));
    describe_store(outcome, history);
    WRITE(history, settle_history_set_metadata(history, "fork", "[1]", 3));
    WRITE(history, settle_history_rewind(history, "fork", 0));
    WRITE(history, settle_history_rename(history, "fork", "other"));
    buf_printf(outcome, "%zu attempts", count_attempts(history, "talk"));
    WRITE(history, settle_history_delete(history, "talk"));
    describe_store(outcome, history);
    settle_history_close(history);
}

Test(memory, history_writes)
{
    starve("writes", write_all, NULL);
}

static void
note_message(const settle_message *message, void *outcome)
{
    SPARED(describe_message(outcome, message));
}

static void
note_attempt(const settle_attempt *attempt, void *outcome)
{
    SPARED(describe_text(outcome, attempt->model, str_of(attempt->decision->reason)));
}

static void
note_conversation(const settle_conversation *conversation, void *outcome)
{
    SPARED(buf_printf(outcome, "%s has %" PRId64, conversation->name, conversation->turns));
}

static void
read_all(const void *path, struct buf *outcome)
{
    settle_usage committed, wasted;
    settle_history *history;
    settle_message *open;
    char *json;
    size_t size;

    if (SURVIVES(settle_history_open(&history, path, SETTLE_HISTORY_EXISTING))) {
        SURVIVES(settle_history_messages(history, "talk", note_message, outcome));
        SURVIVES(settle_history_messages_between(history, "talk", -1, -1, note_message, outcome));
        if (SURVIVES(settle_history_metadata(history, "talk", &json, &size)))
            SPARED(buf_add_text(outcome, json));
        settle_free(json);
        SURVIVES(settle_history_attempts(history, "talk", note_attempt, outcome));
        SURVIVES(settle_history_list(history, note_conversation, outcome));
        if (SURVIVES(settle_history_usage(history, "talk", &committed, &wasted)))
            buf_printf(outcome, "%" PRId64 " and %" PRId64, committed.input, wasted.input);
        if (SURVIVES(settle_history_open_calls(history, "talk", &open)))
            buf_printf(outcome, "%zu open", settle_message_call_count(open));
        settle_message_free(open);
    }
    settle_history_close(history);
}

Test(memory, history_reads)
{
    const char *path = scratch_path("history.db");
    settle_history *history;

    ASSERT_OK(settle_history_open(&history, path, SETTLE_HISTORY_CREATE));
    commit_call(history);
    commit_call(history);
    ASSERT_OK(settle_history_set_metadata(history, "talk", "[1]", 3));
    settle_history_close(history);
    starve("reads", read_all, path);
}

static void
note_text(const settle_message *message, void *outcome)
{
    SPARED(describe_text(outcome, "text", settle_message_text(message)));
}

/* Its conversation "main" has every kind of record. */
struct fixture {
    settle_str contents;
    const char *path; /* For a copy. It is made once, as making it allocates. */
};

static void
read_and_write_file(const void *context, struct buf *outcome)
{
    const struct fixture *fixture = context;
    FILE *copy = fopen(fixture->path, "wb");
    settle_history *history;

    cr_assert(copy && fwrite(fixture->contents.data, fixture->contents.size, 1, copy) == 1 &&
              fclose(copy) == 0);
    REQUIRE_OK(settle_history_open(&history, fixture->path, SETTLE_HISTORY_EXISTING));
    if (!SURVIVES(settle_history_fork(history, "main", SETTLE_ALL_TURNS, "copy")))
        REQUIRE_OK(settle_history_fork(history, "main", SETTLE_ALL_TURNS, "copy"));
    SURVIVES(settle_history_attempts(history, "main", note_attempt, outcome));
    REQUIRE_OK(settle_history_delete(history, "main"));
    SURVIVES(settle_history_messages(history, "copy", note_text, outcome));
    SURVIVES(settle_history_delete(history, "copy"));
    settle_history_close(history);
}

Test(memory, history_of_each_format)
{
    for (int format = 1; format <= 2; format++) {
        struct fixture fixture = {
            read_file(text_of(SOURCE_ROOT "/tests/fixtures/history-v%d.db", format)),
            scratch_path("copy.db")};

        starve("a fixture", read_and_write_file, &fixture);
    }
}

static void
export_to(settle_dialect dialect, settle_history *history, struct buf *outcome)
{
    settle_model model = {sizeof model, "m", dialect, .params = "{\"top_k\":3}"};
    settle_config *config;
    settle_turn *turn;
    char *body;
    size_t size;

    REQUIRE_OK(settle_config_new(&config));
    REQUIRE_OK(settle_config_add_model(config, &model));
    REQUIRE_OK(settle_turn_new(&turn, config, history, "talk"));
    if (SURVIVES(settle_turn_export(turn, &body, &size)))
        describe_text(outcome, "request", (settle_str){body, size});
    settle_free(body);
    settle_turn_free(turn);
    settle_config_free(config);
}

static void
import_and_export(const void *seed, struct buf *outcome)
{
    const settle_str *json = seed;
    settle_history *history;

    REQUIRE_OK(settle_history_open(&history, NULL, SETTLE_HISTORY_CREATE));
    WRITE(history, settle_history_import(history, "talk", SETTLE_DIALECT_AUTO, "m", json->data,
                                         json->size, NULL, NULL));
    describe_store(outcome, history);
    for (settle_dialect dialect = SETTLE_DIALECT_ANTHROPIC; settle_dialect_name(dialect); dialect++)
        export_to(dialect, history, outcome);
    settle_history_close(history);
}

Test(memory, import_and_export)
{
    starve_on_seeds("import", import_and_export);
}
