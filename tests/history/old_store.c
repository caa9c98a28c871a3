#include "history/old_store.h"

#include "history/wire.h"

#include <sqlite3.h>
#include <stdio.h>

static void
copy_table(struct buf *sql, sqlite3 *fixture, const char *table)
{
    sqlite3_stmt *select;

    cr_assert_eq(sqlite3_prepare_v2(fixture, text_of("SELECT * FROM %s", table), -1, &select, NULL),
                 SQLITE_OK);
    while (sqlite3_step(select) == SQLITE_ROW) {
        buf_printf(sql, "INSERT INTO %s VALUES (", table);
        for (int i = 0; i < sqlite3_column_count(select); i++) {
            int type = sqlite3_column_type(select, i);
            const char *data = sqlite3_column_blob(select, i);
            settle_str value = {data, (size_t)sqlite3_column_bytes(select, i)};

            buf_printf(sql, "%s%s", i > 0 ? ", " : "",
                       type == SQLITE_NULL   ? "NULL"
                       : type == SQLITE_BLOB ? place_bytes(value)
                                             : keep(value));
        }
        buf_add_text(sql, ");");
    }
    sqlite3_finalize(select);
}

/* A prompt whose one block is the image "bytes". */
static const char *
image_body(void)
{
    /* These are the fields of format 1 up to the block's strings. */
    static const int64_t numbers[] = {0, 0, 0, 0, 0, 0, -1, -1, -1, -1, -1, 0, 0, 0, 0, 1, 4, 0};
    const settle_str strings[] = {STR("Ynl0ZXM="), STR(""), STR("image/png"), STR(""), STR("")};
    struct buf body = {0};
    const char *literal;

    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        wire_put_number(&body, numbers[i]);
    for (size_t i = 0; i < COUNT_OF(strings); i++)
        wire_put_string(&body, strings[i]);
    literal = place_bytes(buf_str(&body));
    buf_fini(&body);
    return literal;
}

static void
add_images(struct buf *sql, int count)
{
    enum { ID = 1000 };

    buf_printf(sql, "INSERT INTO settle_conversations VALUES (%s, %d, %d, %d, 1);",
               place_bytes(STR("images")), ID, ID, ID + count);
    buf_printf(sql,
               "WITH RECURSIVE depths (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM depths"
               " WHERE n < %d) INSERT INTO settle_records SELECT %d + n, CASE n WHEN 1 THEN 0"
               " ELSE %d + n - 1 END, %d, n, 1, 0, 0, n, NULL, %s FROM depths;",
               count, ID, ID, ID, image_body());
    buf_printf(sql,
               "INSERT INTO settle_attempts SELECT %d, id, 1, id, 1,"
               " (SELECT body FROM settle_attempts WHERE is_kept = 1 AND number = 2)"
               " FROM settle_records WHERE family = %d;",
               ID, ID);
}

void
make_old_store(int image_count)
{
    static const char *const tables[] = {"settle_conversations", "settle_records", "settle_calls",
                                         "settle_attempts", "settle_prompts"};
    const char *copy =
        scratch_file("fixture", read_file(SOURCE_ROOT "/tests/fixtures/history-v1.db"));
    struct buf sql = {0};
    sqlite3 *fixture;

    cr_assert_eq(sqlite3_open(copy, &fixture), SQLITE_OK);
    buf_add_text(&sql, "BEGIN;");
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        copy_table(&sql, fixture, tables[i]);
    sqlite3_close(fixture);
    cr_assert_eq(remove(copy), 0);
    if (image_count > 0)
        add_images(&sql, image_count);
    buf_add_text(&sql, "COMMIT");
    place_create_format1();
    place_sql(buf_text(&sql));
    buf_fini(&sql);
}

bool
place_is_migrated(void)
{
    return place_accepts("SELECT count(*) FROM settle_media");
}

static void
check_answer(const settle_message *message, void *messages)
{
    const settle_usage usage = {10, 5, 0, SETTLE_UNREPORTED, SETTLE_UNREPORTED};
    char *json;
    size_t size;

    ++*(int *)messages;
    if (message->role != SETTLE_ROLE_ASSISTANT)
        return;
    cr_assert_eq(settle_message_dialect(message), SETTLE_DIALECT_ANTHROPIC);
    cr_assert_eq(settle_message_stop(message), SETTLE_STOP_TOOL_USE);
    cr_assert_arr_eq(settle_message_usage(message), &usage, sizeof usage);
    ASSERT_TEXT(settle_message_model(message), "m");
    cr_assert(str_equal(settle_message_text(message), STR("caf\xc3\xa9\0!")));
    assert_str(settle_message_thinking(message), "hm");
    assert_str(settle_block_text(settle_message_call(message, 0)), "{\"a\":1}");
    ASSERT_OK(settle_message_json(message, &json, &size));
    assert_has(json, "\"signature\":\"sig\"");
    settle_free(json);
}

static void
check_attempt(const settle_attempt *attempt, void *unused)
{
    (void)unused;
    assert_str(attempt->prompt, "one");
    cr_assert(attempt->usage.input == 10 && attempt->duration_ms == SETTLE_UNREPORTED);
    if (attempt->fault) {
        ASSERT_TEXT(attempt->fault->message, "Overloaded");
        cr_assert(attempt->fault->status == 529 && attempt->decision->wait_ms == 1400);
    }
}

void
assert_holds_old_store(settle_history *history)
{
    int messages = 0;

    ASSERT_TEXT(listed(history, "main"), "s:rules@1 u:one@1 a:ab+x+y@1 e:x=oops@1 k:y=gone@2 "
                                         "u:two@2 p:@2 c8:gist@2 s:rules@2 a:2+z@2");
    ASSERT_TEXT(loaded(history, "main", HISTORY_NEEDED), "u:two p: c8:gist s:rules a:2+z");
    ASSERT_HOLDS(history, "fork", "s:rules u:one h:a g:on a:b+x+y e:x=oops r:y=ok a:other");
    ASSERT_TEXT(journal_of(history, "main"), "1:overloaded/backoff 2:ok/commit*");
    ASSERT_OK(settle_history_attempts(history, "main", check_attempt, NULL));
    ASSERT_OK(settle_history_messages(history, "signed", check_answer, &messages));
    cr_assert_eq(messages, 2);
    ASSERT_TEXT(listed_between(history, "main", 1, 1), "s:rules@1 u:one@1 a:ab+x+y@1 e:x=oops@1");
}
