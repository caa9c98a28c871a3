/* Committing and loading, on either back end. */
#include "history/samples.h"

#include <time.h>

Test(records, outlast_the_handle_and_stay_in_their_conversation)
{
    settle_history *history = open_store();

    cr_assert_eq(head_of(history, "a"), 0);
    ASSERT_HOLDS(history, "a", "");
    say(history, "a", "s:rules u:one a:1");
    say(history, "b'; DROP TABLE settle_records; --", "u:other a:x");
    say(history, "a", "u:two a:2");
    settle_history_close(history);

    ASSERT_OK(settle_history_open(&history, place_location(), SETTLE_HISTORY_EXISTING));
    ASSERT_HOLDS(history, "a", "s:rules u:one a:1 u:two a:2");
    ASSERT_HOLDS(history, "b'; DROP TABLE settle_records; --", "u:other a:x");
    ASSERT_TEXT(settle_history_error(history), "");
    settle_history_close(history);
}

Test(records, need_a_store_that_exists_if_asked)
{
    settle_history *history;
    settle_head head;

    for (int i = 0; i < 2; i++) {
        ASSERT_STATUS(settle_history_open(&history, place_location(), SETTLE_HISTORY_EXISTING),
                      SETTLE_ERR_NOT_FOUND);
        ASSERT_STATUS(settle_history_head(history, "a", &head), SETTLE_ERR_USAGE);
        settle_history_close(history);
    }
}

Test(records, keep_every_field_and_nul)
{
    settle_history *history = open_store();

    commit_samples(history, "a", samples_add_bound);
    assert_holds_samples(history, "a", samples_add_bound);
    settle_history_close(history);
}

Test(records, get_their_ids_and_times_even_from_a_write_that_had_landed)
{
    settle_history *history = open_store();
    struct history_write write = {.conversation = "a"};
    struct chain stored = {0};
    struct history_base base;

    for (int i = 0; i < 2; i++) {
        struct chain written = {0};

        script_read(&written, "u:one a:1");
        write.records = written.records, write.record_count = written.count;
        ASSERT_OK(try_commit(history, &write));
        ASSERT_OK(try_load(history, "a", HISTORY_ALL, &stored, &base));
        cr_assert(stored.count == 2 && stored.records[1]->id == base.head);
        for (size_t j = 0; j < stored.count; j++) {
            cr_assert_eq(written.records[j]->id, stored.records[j]->id);
            cr_assert_eq(written.records[j]->time_ms, stored.records[j]->time_ms);
            cr_assert_leq(labs(stored.records[j]->time_ms / 1000 - time(NULL)), 3600);
        }
        chain_fini(&written);
        chain_fini(&stored);
    }
    settle_history_close(history);
}

Test(records, may_be_many_and_large_in_one_write)
{
    settle_history *history = open_store();
    struct buf script = {0};

    for (int i = 0; i < 500; i++)
        buf_printf(&script, "u:%d a:%d+id%d r:id%d=ok ", i, i, i, i);
    buf_printf(&script, "a:%s", repeated("0123456789", 300000));
    say(history, "a", buf_text(&script));
    ASSERT_HOLDS(history, "a", buf_text(&script));
    buf_fini(&script);
    settle_history_close(history);
}

Test(records, need_a_proper_name)
{
    const char *bad[] = {"", "a\nb", "a\x7f", "\xff", "a\xc2\x9b", repeated("x", 256)};
    settle_history *history = open_store();
    settle_usage usage;

    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        struct history_write write = {.conversation = bad[i]};

        ASSERT_REFUSED(history, try_say(history, bad[i], "u:x"), SETTLE_ERR_USAGE, "name");
        ASSERT_STATUS(commit_script(history, &write, "u:x a:y"), SETTLE_ERR_USAGE);
        ASSERT_STATUS(history_check_writable(history, bad[i]), SETTLE_ERR_USAGE);
        ASSERT_STATUS(settle_history_usage(history, bad[i], &usage, &usage), SETTLE_ERR_USAGE);
        ASSERT_STATUS(settle_history_delete(history, bad[i]), SETTLE_ERR_USAGE);
    }
    ASSERT_OK(history_check_writable(history, "caf\xc3\xa9 \xc2\xa0"));
    say(history, repeated("x", 255), "u:x a:y");
    cr_assert_eq(count_rows("conversations"), 1);
    settle_history_close(history);
}

Test(records, of_two_writers_one_wins)
{
    settle_history *first = open_store(), *second = open_store();

    for (int turn = 0; turn < 2; turn++) {
        struct history_write late = {.conversation = "a", .base.head = head_of(second, "a")};

        say(first, "a", "u:first a:1");
        ASSERT_REFUSED(second, commit_script(second, &late, "u:second a:2"), SETTLE_ERR_CONFLICT,
                       "another writer");
    }
    ASSERT_HOLDS(second, "a", "u:first a:1 u:first a:1");
    settle_history_close(first);
    settle_history_close(second);
}

Test(records, of_a_repeated_write_are_stored_once)
{
    settle_history *history = open_store();
    struct history_write write = {.conversation = "a"};

    ASSERT_OK(commit_script(history, &write, "u:one a:1+x"));
    ASSERT_OK(commit_script(history, &write, "u:one a:1+x"));
    say(history, "a", "r:x=ok a:2");
    ASSERT_OK(commit_script(history, &write, "u:one a:1+x"));
    write.base.head = head_of(history, "a");
    ASSERT_OK(commit_script(history, &write, "u:one a:1+x"));
    ASSERT_HOLDS(history, "a", "u:one a:1+x r:x=ok a:2");
    settle_history_close(history);
}

Test(records, load_only_as_far_back_as_needed)
{
    settle_history *history = open_store();

    say(history, "a", "u:one a:1 u:two a:2+x");
    say(history, "a", "r:x=ok p:");
    ASSERT_TEXT(loaded(history, "a", HISTORY_TAIL), "a:2+x r:x=ok p:");
    ASSERT_TEXT(loaded(history, "a", HISTORY_NEEDED), loaded(history, "a", HISTORY_ALL));
    say(history, "a", "c3:gist s:rules a:3");
    say(history, "a", "c: u:four a:4");
    ASSERT_OK(settle_history_fork(history, "a", SETTLE_ALL_TURNS, "b"));
    say(history, "b", "u:five a:5");

    /* What is not needed is not read, so its damage goes unseen. */
    place_sql("DELETE FROM settle_records WHERE depth = 2");
    ASSERT_TEXT(loaded(history, "b", HISTORY_NEEDED),
                "u:two a:2+x r:x=ok p: c3:gist s:rules a:3 c: u:four a:4 u:five a:5");
    say(history, "b", "c15:all");
    ASSERT_TEXT(loaded(history, "b", HISTORY_NEEDED), "c15:all");
    ASSERT_TEXT(loaded(history, "b", HISTORY_TAIL), "a:5 c15:all");
    settle_history_close(history);
}

Test(records, are_listed_with_turns_and_pieces_joined)
{
    settle_history *history = open_store();

    ASSERT_REFUSED(history, settle_history_messages(history, "a", ignore_message, NULL),
                   SETTLE_ERR_NOT_FOUND, "\"a\"");
    say(history, "a", "s:rules u:one h:a g:on h:b p: g:on a:c+x+y");
    ASSERT_OK(add_result(history, "a", "x", "ok"));
    say(history, "a", "k:y=gone u:two h:paused a:done");
    say(history, "a", "c9:gist");
    ASSERT_TEXT(listed(history, "a"), "s:rules@1 u:one@1 p:@1 a:abc+x+y@1 r:x=ok@1 "
                                      "k:y=gone@2 u:two@2 a:pauseddone@2 c9:gist@3");
    settle_history_close(history);
}

Test(records, get_call_ids_that_are_unique)
{
    settle_history *history = open_store();
    struct history_write write = {.conversation = "a"};
    struct chain chain = {0};
    const struct block *calls;

    say(history, "a", "u:one a:1+x");
    say(history, "other", "u:one a:1+x");
    ASSERT_HOLDS(history, "other", "u:one a:1+x");

    script_read(&chain, "a:2+x+y+y");
    calls = chain.records[0]->blocks + 1;
    write.records = chain.records, write.record_count = 1;
    ASSERT_STATUS(try_commit(history, &write), SETTLE_ERR_CONFLICT);
    assert_str(calls[0].call.id, "x");
    write.base.head = head_of(history, "a");
    for (int i = 0; i < 2; i++) {
        ASSERT_OK(try_commit(history, &write));
        cr_assert(str_starts(calls[0].call.id, "call_") && str_starts(calls[2].call.id, "call_"));
        ASSERT_HOLDS(
            history, "a",
            text_of("u:one a:1+x a:2+%s+y+%s", calls[0].call.id.data, calls[2].call.id.data));
    }
    ASSERT_OK(settle_history_fork(history, "a", 1, "b"));
    say(history, "b", "a:3+x");
    assert_has(loaded(history, "b", HISTORY_TAIL), "a:3+call_");
    chain_fini(&chain);
    settle_history_close(history);
}

Test(records, wait_for_a_lock_only_in_public_calls)
{
    settle_history *holder = open_store(), *history = open_store();
    struct history_write write = {.conversation = "a"};

    say(history, "a", "u:one a:1+x");
    write.base.head = head_of(history, "a");
    hold_lock(holder, "a");

    ASSERT_REFUSED(history, try_commit(history, &write), SETTLE_ERR_BUSY, "lock");
    settle_history_set_timeout(history, 20);
    cr_assert_eq(history_timeout_ms(history), 20);
    ASSERT_STATUS(add_result(history, "a", "x", "ok"), SETTLE_ERR_BUSY);
    ASSERT_HOLDS(history, "a", "u:one a:1+x");

    release_lock(holder);
    ASSERT_OK(commit_script(history, &write, "r:x=ok a:2"));
    ASSERT_HOLDS(history, "a", "u:one a:1+x r:x=ok a:2");
    settle_history_close(holder);
    settle_history_close(history);
}
