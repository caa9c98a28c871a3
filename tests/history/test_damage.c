/* Damage is an error that says where it is, and it traps nobody. These run on either back end. */
#include "history/checksum.h"
#include "history/script.h"
#include "history/transaction.h"

#include <inttypes.h>

#define FIRST_TURN "u:one a:1"
#define THREE_TURNS FIRST_TURN " u:two a:2+x r:x=ok i:image a:3"

static void
assert_damaged(settle_history *history, const char *name, const char *words)
{
    ASSERT_REFUSED(history, settle_history_messages(history, name, ignore_message, NULL),
                   SETTLE_ERR_STORE, words);
    assert_has(settle_history_error(history), text_of("conversation \"%s\"", name));
}

static void
assert_empty(void)
{
    cr_assert_eq(count_rows("conversations") + count_rows("records") + count_rows("calls") +
                     count_rows("media") + count_rows("media_uses"),
                 0);
}

Test(damage, names_its_record_and_can_be_rewound_or_deleted)
{
    const char *odd = place_bytes(STR("odd"));
    const struct {
        const char *sql, *words;
    } cases[] = {
        {"DELETE FROM settle_records WHERE depth = 4", "record 4 "},
        {"DELETE FROM settle_records WHERE depth = 7", "record 7 "},
        {"UPDATE settle_records SET parent = id WHERE depth = 3", "record 3 "},
        {"UPDATE settle_records SET parent = parent - 1 WHERE depth = 4", "record 4 "},
        {"UPDATE settle_records SET parent = 0 WHERE depth = 3", "record 3 "},
        {"UPDATE settle_records SET depth = 4 WHERE depth = 3", "record 3 "},
        {"UPDATE settle_records SET body = substr(body, 1, 9) WHERE depth = 4", "turn 2)"},
        {"UPDATE settle_records SET checksum = 1 WHERE depth = 5", "record 5 "},
        {text_of("UPDATE settle_records SET text = %s WHERE depth = 3", odd), "record 3 "},
        {text_of("UPDATE settle_media SET bytes = %s", odd), "record 6 "},
        {"DELETE FROM settle_media", "record 6 "},
        {"UPDATE settle_conversations SET needed_from = 3 WHERE name = 'a'", "the head"},
        {"UPDATE settle_conversations SET depth = -9223372036854775807 WHERE name = 'a'",
         "the head"},
        {"UPDATE settle_conversations SET family = 5 WHERE name = 'a'", "the head"},
    };
    settle_history *history = open_store();

    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        say(history, "a", THREE_TURNS);
        say(history, "other", FIRST_TURN);
        place_sql(cases[i / 2].sql);
        assert_damaged(history, "a", cases[i / 2].words);
        ASSERT_HOLDS(history, "other", FIRST_TURN);
        if (i % 2) {
            ASSERT_OK(settle_history_rewind(history, "a", 1));
            say(history, "a", "u:on a:2");
            ASSERT_HOLDS(history, "a", FIRST_TURN " u:on a:2");
        }
        ASSERT_OK(settle_history_delete(history, "a"));
        ASSERT_OK(settle_history_delete(history, "other"));
        assert_empty();
    }
    settle_history_close(history);
}

Test(damage, to_a_link_stops_a_fork_and_a_range_but_no_rewind_to_before_it)
{
    const char *columns[] = {"family", "depth", "answers", "needed_from", "tail_from", "turn"};
    settle_history *history = open_store();

    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        say(history, "a", THREE_TURNS);
        place_sql(text_of("UPDATE settle_records SET %s = %s + 1 WHERE depth IN (4, 5)", columns[i],
                          columns[i]));
        ASSERT_REFUSED(history, settle_history_fork(history, "a", 2, "b"), SETTLE_ERR_STORE,
                       "damaged");
        ASSERT_STATUS(settle_history_messages_between(history, "a", 2, 2, ignore_message, NULL),
                      SETTLE_ERR_STORE);
        ASSERT_REFUSED(history, settle_history_rewind(history, "a", 2), SETTLE_ERR_STORE, "turn 2");
        ASSERT_OK(settle_history_rewind(history, "a", 1));
        ASSERT_HOLDS(history, "a", FIRST_TURN);
        ASSERT_OK(settle_history_delete(history, "a"));
        assert_empty();
    }
    settle_history_close(history);
}

Test(damage, does_not_lead_a_deletion_into_the_records_of_others)
{
    const char *damage[] = {
        "UPDATE settle_records SET parent = parent + 1 WHERE depth = 3 AND parent <> id - 1",
        "UPDATE settle_conversations SET head = (SELECT head FROM settle_conversations"
        " WHERE name = 'a'), family = 5 WHERE name = 'b'",
    };
    settle_history *history = open_store();

    say(history, "a", THREE_TURNS);
    for (size_t i = 0; i < COUNT_OF(damage); i++) {
        ASSERT_OK(settle_history_fork(history, "a", 1, "b"));
        say(history, "b", "u:else a:2");
        place_sql(damage[i]);
        ASSERT_OK(settle_history_delete(history, "b"));
        ASSERT_HOLDS(history, "a", THREE_TURNS);
    }
    settle_history_close(history);
}

static void
add_name(const settle_conversation *conversation, void *names)
{
    buf_add_text(names, conversation->name);
}

Test(damage, to_a_name_does_not_make_a_new_conversation_nor_hide_the_others)
{
    settle_history *history = open_store();
    struct buf names = {0};

    say(history, "a", FIRST_TURN);
    say(history, "c", FIRST_TURN);
    place_sql("UPDATE settle_conversations SET name = 'b' WHERE name = 'a'");
    assert_damaged(history, "a", "the name");
    assert_damaged(history, "b", "the head");
    ASSERT_REFUSED(history, settle_history_list(history, add_name, &names), SETTLE_ERR_STORE,
                   "\"b\"");
    assert_str(buf_str(&names), "c");
    ASSERT_OK(settle_history_delete(history, "b"));
    say(history, "a", FIRST_TURN);
    buf_fini(&names);
    settle_history_close(history);
}

static void
ignore_attempt(const settle_attempt *attempt, void *user)
{
    (void)attempt, (void)user;
}

Test(damage, to_the_journal_or_the_metadata_shows_and_stops_no_turn)
{
    const char *damage[] = {"UPDATE settle_attempts SET is_kept = 1",
                            "UPDATE settle_attempts SET body = substr(body, 2)",
                            "UPDATE settle_prompts SET prompt = substr(prompt, 2)"};
    settle_history *history = open_store();
    char *json;
    size_t size;

    for (size_t i = 0; i < COUNT_OF(damage); i++) {
        struct history_attempt failed = attempt_of(1, &overloaded), *attempts = &failed;
        struct history_write write = {.conversation = "a",
                                      .prompt = STR("hi"),
                                      .conversation_metadata = STR("[1]"),
                                      .attempts = &attempts,
                                      .attempt_count = 1};

        ASSERT_OK(commit_script(history, &write, FIRST_TURN));
        place_sql(damage[i]);
        place_sql("UPDATE settle_conversations SET metadata = '[3]'");
        ASSERT_REFUSED(history, settle_history_attempts(history, "a", ignore_attempt, NULL),
                       SETTLE_ERR_STORE, "\"a\", entry 1 of the journal is damaged");
        ASSERT_REFUSED(history, settle_history_metadata(history, "a", &json, &size),
                       SETTLE_ERR_STORE, "\"a\", the metadata is damaged");
        say(history, "a", "u:two a:2");
        ASSERT_OK(settle_history_delete(history, "a"));
    }
    settle_history_close(history);
}

Test(damage, is_not_what_a_record_from_a_later_version_is_called)
{
    const settle_str body = STR("\x70\0"); /* It has a role that does not exist yet. */
    settle_history *history = open_store();
    int64_t checksum;

    say(history, "a", "u:");
    checksum = CHECKSUM_OF(head_of(history, "a"), 0, checksum_of_bytes(body), 0);
    place_sql(text_of("UPDATE settle_records SET body = %s, checksum = %" PRId64, place_bytes(body),
                      checksum));
    assert_damaged(history, "a", ") was written by a later version");
    settle_history_close(history);
}

static void
seem_damaged_at_first(settle_history *history, void *tries)
{
    if (++*(int *)tries == 1)
        history_fail(history, SETTLE_ERR_STORE, "the snapshot is torn");
}

Test(damage, that_a_second_read_does_not_find_is_no_error)
{
    settle_history *history = open_store();
    int tries = 0;

    ASSERT_OK(transaction_try(history, STORE_READ, seem_damaged_at_first, &tries));
    cr_assert_eq(tries, 2);
    settle_history_close(history);
}

Test(damage, to_media_is_not_passed_on_to_its_next_user)
{
    settle_history *history = open_store();

    /* The two now have one checksum, as if they had collided. */
    say(history, "a", "i:image");
    place_sql(text_of("UPDATE settle_media SET bytes = %s", place_bytes(STR("other"))));
    say(history, "b", "i:image i:image");
    ASSERT_HOLDS(history, "b", "i:image i:image");
    cr_assert_eq(count_rows("media"), 2);
    settle_history_close(history);
}
