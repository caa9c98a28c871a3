/* From format 1 to the current one, on either back end. */
#include "history/old_store.h"
#include "history/workers.h"

#include <stdatomic.h>
#include <unistd.h>

enum { IMAGES = 1000 };

static void
assert_holds_images(settle_history *history)
{
    settle_usage committed, wasted;

    ASSERT_HOLDS(history, "images", text_of("%si:bytes", repeated("i:bytes ", IMAGES - 1)));
    ASSERT_OK(settle_history_usage(history, "images", &committed, &wasted));
    cr_assert_eq(committed.input, 10 * (int64_t)IMAGES);
}

static void
list_conversation(const settle_conversation *conversation, void *text)
{
    buf_printf(text, "%s %lld %d %lld,", conversation->name, (long long)conversation->head,
               (int)conversation->turns, (long long)conversation->time_ms);
}

Test(migration, waits_for_a_write_that_succeeds_and_changes_nothing_that_is_read)
{
    settle_history *history = (make_old_store(IMAGES), open_store()), *reader = open_store();
    struct history_write write = {.conversation = "signed", .base = base_of(history, "signed")};
    struct buf before = {0}, after = {0};

    assert_holds_old_store(reader);
    assert_holds_images(reader);
    ASSERT_OK(settle_history_list(history, list_conversation, &before));
    ASSERT_STATUS(settle_history_delete(history, "none"), SETTLE_ERR_NOT_FOUND);
    cr_assert_not(place_is_migrated());
    assert_holds_old_store(history);

    say(history, "spare", "u:one");
    cr_assert(place_is_migrated());
    ASSERT_OK(settle_history_delete(history, "spare"));
    ASSERT_OK(settle_history_list(reader, list_conversation, &after));
    assert_str(buf_str(&after), buf_text(&before));
    assert_holds_old_store(reader);
    assert_holds_images(reader);
    cr_assert_eq(count_rows("media"), 1);
    ASSERT_OK(commit_script(reader, &write, "u:on a:2"));
    ASSERT_OK(add_result(history, "main", "z", "ok"));
    buf_fini(&before);
    buf_fini(&after);
    settle_history_close(history);
    settle_history_close(reader);
}

Test(migration, fails_the_first_statement_of_each_transaction_of_version_0_1_0)
{
    const char *statements[] = {
        "SELECT c.id, time_us, c.family, head FROM settle_conversations c"
        " LEFT JOIN settle_records r ON r.id = head",
        "SELECT name, head, (SELECT answers FROM settle_records r WHERE r.id = head), time_us"
        " FROM settle_conversations",
        "SELECT time_us, number, is_kept, body FROM settle_attempts",
    };
    settle_history *history = (make_old_store(0), open_store());

    for (size_t i = 0; i < COUNT_OF(statements); i++)
        cr_assert(place_accepts(statements[i]));
    say(history, "new", "u:one");
    for (size_t i = 0; i < COUNT_OF(statements); i++)
        cr_assert_not(place_accepts(statements[i]));
    settle_history_close(history);
}

Test(migration, carries_damage_over_and_is_not_stopped_by_it)
{
    settle_history *history = (make_old_store(3), open_store());

    place_sql("UPDATE settle_records SET body = substr(body, 1, 9) WHERE id = 1002");
    place_sql("UPDATE settle_attempts SET body = substr(body, 1, 9) WHERE token = 1002");
    place_sql(text_of("INSERT INTO settle_conversations VALUES (%s, 7, 7, 0, 1), (%s, 8, 8, 99, 1)",
                      place_bytes(STR("\xff\0")), place_bytes(STR("headless"))));
    for (int is_migrated = 0; is_migrated < 2; is_migrated++) {
        settle_usage usage;
        settle_head head;

        ASSERT_REFUSED(history, settle_history_messages(history, "images", ignore_message, NULL),
                       SETTLE_ERR_STORE, "\"images\", record 2 ");
        ASSERT_REFUSED(history, settle_history_usage(history, "images", &usage, &usage),
                       SETTLE_ERR_STORE, "entry 2 ");
        ASSERT_STATUS(settle_history_head(history, "headless", &head), SETTLE_ERR_STORE);
        assert_holds_old_store(history);
        say(history, "new", "u:one");
    }
    ASSERT_REFUSED(history, settle_history_rewind(history, "headless", 1), SETTLE_ERR_STORE,
                   "the head");
    ASSERT_OK(settle_history_rewind(history, "headless", 0));
    ASSERT_OK(settle_history_delete(history, "damaged-7"));
    ASSERT_OK(settle_history_delete(history, "images"));
    cr_assert_eq(count_rows("media"), 0);
    settle_history_close(history);
}

static int
read_or_write(int index, void *unused)
{
    settle_history *history;
    settle_status status = settle_history_open(&history, place_location(), SETTLE_HISTORY_EXISTING);

    (void)unused;
    for (int i = 0; status == SETTLE_OK && i < 10; i++) {
        status = settle_history_messages(history, "images", ignore_message, NULL);
        if (status == SETTLE_OK && index % 2)
            status = try_say(history, text_of("%d", index), "i:bytes");
    }
    settle_history_close(history);
    return (int)status;
}

Test(migration, may_be_raced_for_while_others_read)
{
    settle_history *history;

    make_old_store(IMAGES);
    run_workers(read_or_write);
    history = open_store();
    assert_holds_old_store(history);
    assert_holds_images(history);
    cr_assert_eq(count_rows("media"), 1);
    cr_assert_eq(count_rows("media_uses"), IMAGES + WORKERS / 2 * 10);
    settle_history_close(history);
}

enum progress { STARTING, MIGRATING, REPORTED };

static int
migrate_and_wait(int index, void *context)
{
    atomic_int *progress = context;
    settle_history *history;
    settle_status status = settle_history_open(&history, place_location(), SETTLE_HISTORY_EXISTING);

    (void)index;
    *progress = MIGRATING;
    if (status == SETTLE_OK && try_say(history, "new", "u:one") == SETTLE_OK)
        *progress = REPORTED;
    return pause();
}

/* Each kill comes later than the last, until a migration gets through. Then it starts over. */
Test(migration, that_is_killed_is_whole_or_absent)
{
    atomic_int *progress = shared_memory(sizeof *progress);
    useconds_t delay_us = 0;
    long kills = 0;

    make_old_store(IMAGES);
    while (kills < kill_count() / 2) {
        settle_history *history;
        pid_t worker;
        bool is_migrated;

        *progress = STARTING;
        worker = start_worker(migrate_and_wait, 0, progress);
        while (*progress == STARTING)
            usleep(100);
        usleep(delay_us);
        kill_worker(worker);
        kills += *progress == MIGRATING;
        delay_us += delay_us / 4 + 1000;

        history = open_store();
        assert_holds_old_store(history);
        assert_holds_images(history);
        is_migrated = head_of(history, "new") != 0;
        settle_history_close(history);
        cr_assert(is_migrated || *progress != REPORTED);
        if (is_migrated) {
            cr_assert(place_is_migrated());
            place_clear();
            make_old_store(IMAGES);
            delay_us = (useconds_t)kills * 37 % 1000;
        }
    }
}
