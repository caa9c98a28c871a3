/* Rewinding, renaming and reading by range, on either back end. */
#include "history/workers.h"

Test(rewind, keeps_whole_turns_the_journal_and_forks)
{
    settle_history *history = open_store();
    struct history_attempt attempt = attempt_of(1, NULL), *attempts = &attempt;
    struct history_write write = {.conversation = "a", .attempts = &attempts, .attempt_count = 1};

    ASSERT_OK(commit_script(history, &write, "s:rules u:1 a:1+x r:x=ok u:2 a:2 c5:gist u:3 a:3"));
    ASSERT_OK(settle_history_fork(history, "a", 2, "b"));
    ASSERT_OK(settle_history_rewind(history, "a", SETTLE_ALL_TURNS));
    cr_assert_eq(count_rows("records"), 9);
    ASSERT_OK(settle_history_rewind(history, "a", 1));
    ASSERT_TEXT(loaded(history, "a", HISTORY_NEEDED), "s:rules u:1 a:1+x r:x=ok");
    ASSERT_HOLDS(history, "b", "s:rules u:1 a:1+x r:x=ok u:2 a:2");
    cr_assert_eq(count_rows("records"), 6);
    ASSERT_OK(add_result(history, "a", "x", "again"));
    ASSERT_OK(settle_history_rewind(history, "a", 0));
    cr_assert_eq(head_of(history, "a"), 0);
    ASSERT_TEXT(journal_of(history, "a"), "1:ok/commit*");

    ASSERT_REFUSED(history, settle_history_rewind(history, "b", 3), SETTLE_ERR_NOT_FOUND,
                   "no turn 3");
    ASSERT_STATUS(settle_history_rewind(history, "b", -2), SETTLE_ERR_USAGE);
    ASSERT_STATUS(settle_history_rewind(history, "c", 0), SETTLE_ERR_NOT_FOUND);
    settle_history_close(history);
}

Test(rewind, makes_a_turn_that_read_the_old_head_conflict_for_good)
{
    settle_history *history = open_store();
    struct history_attempt attempt = attempt_of(1, &overloaded), *attempts = &attempt;
    struct history_write write = {.conversation = "a", .attempts = &attempts, .attempt_count = 1};

    say(history, "a", "u:1 a:1 u:2 a:2");
    write.base.head = head_of(history, "a");
    for (int i = 0; i < 2; i++) {
        ASSERT_OK(settle_history_rewind(history, "a", 1));
        say(history, "a", "u:2 a:2");
        ASSERT_STATUS(commit_script(history, &write, "u:3 a:3"), SETTLE_ERR_CONFLICT);
    }
    ASSERT_OK(try_journal(history, &write));
    ASSERT_TEXT(journal_of(history, "a"), "1:overloaded/backoff");
    settle_history_close(history);
}

Test(rewind, does_not_hide_that_an_earlier_write_has_landed)
{
    settle_history *history = open_store();
    struct history_write write = {.conversation = "a"};

    ASSERT_OK(commit_script(history, &write, "u:1 a:1"));
    say(history, "a", "u:2 a:2");
    ASSERT_OK(settle_history_rewind(history, "a", 1));
    say(history, "a", "u:other a:2");
    ASSERT_OK(commit_script(history, &write, "u:1 a:1"));
    ASSERT_HOLDS(history, "a", "u:1 a:1 u:other a:2");
    settle_history_close(history);
}

Test(rename, moves_everything_and_leaves_a_turn_behind)
{
    settle_history *history = open_store();
    settle_stream *first = stream_of(answer_json("1")), *late = stream_of(answer_json("2"));
    settle_head head;

    ASSERT_OK(settle_history_commit(history, "a", 0, "one", 3, first));
    head = head_of(history, "a");
    say(history, "taken", "u:other");
    ASSERT_REFUSED(history, settle_history_rename(history, "a", "taken"), SETTLE_ERR_CONFLICT,
                   "already");
    ASSERT_STATUS(settle_history_rename(history, "a", "a"), SETTLE_ERR_CONFLICT);
    ASSERT_STATUS(settle_history_rename(history, "a", ""), SETTLE_ERR_USAGE);
    ASSERT_STATUS(settle_history_rename(history, "none", "b"), SETTLE_ERR_NOT_FOUND);
    ASSERT_OK(settle_history_rename(history, "a", "b"));
    cr_assert_eq(head_of(history, "b"), head);
    ASSERT_TEXT(journal_of(history, "b"), "1:ok/commit*");

    for (int is_name_reused = 0; is_name_reused < 2; is_name_reused++) {
        ASSERT_STATUS(settle_history_commit(history, "a", head, "private", 7, late),
                      SETTLE_ERR_CONFLICT);
        cr_assert_eq(count_rows("conversations"), 2 + is_name_reused);
        cr_assert_eq(count_rows("prompts"), 0);
        say(history, "a", "u:anew");
    }
    ASSERT_HOLDS(history, "b", "u:one a:1+call");
    settle_stream_free(first);
    settle_stream_free(late);
    settle_history_close(history);
}

/* The words of a listing whose turns are in the range. */
static const char *
filtered(const char *listing, int64_t first, int64_t last)
{
    const char *kept = "";

    for (const char *word = listing; *word;) {
        size_t size = strcspn(word, " ");
        int turn = word[size - 1] - '0';

        if (turn >= first && turn <= last)
            kept = text_of("%s%s%.*s", kept, *kept ? " " : "", (int)size, word);
        word += size + (word[size] == ' ');
    }
    return kept;
}

static void
assert_every_range(settle_history *history, const char *name, int turns)
{
    const char *all = listed(history, name);

    for (int first = -turns - 2; first <= turns + 2; first++)
        for (int last = -turns - 2; last <= turns + 2; last++)
            ASSERT_TEXT(listed_between(history, name, first, last),
                        filtered(all, first < 0 ? turns + 1 + first : first,
                                 last < 0 ? turns + 1 + last : last));
    ASSERT_TEXT(listed_between(history, name, INT64_MIN, INT64_MAX), all);
    ASSERT_TEXT(listed_between(history, name, INT64_MAX, INT64_MAX), "");
}

Test(ranges, are_what_the_whole_listing_has_for_those_turns)
{
    settle_history *history = open_store();

    ASSERT_STATUS(settle_history_messages_between(history, "a", 1, 1, ignore_message, NULL),
                  SETTLE_ERR_NOT_FOUND);
    say(history, "root", "s:rules u:1 a:1+x+y r:x=ok u:elsewhere a:2");
    ASSERT_OK(settle_history_fork(history, "root", 1, "a"));
    say(history, "a", "k:y=gone u:2 h:2 g:on a:2+z c3:gist r:z=late a:3 u:gone a:4");
    ASSERT_OK(settle_history_rewind(history, "a", 3));
    say(history, "a", "u:4 a:4+w r:w=ok");
    assert_every_range(history, "a", 4);
    say(history, "a", "c: r:w=again");
    assert_every_range(history, "a", 5);
    ASSERT_OK(settle_history_rewind(history, "a", 0));
    assert_every_range(history, "a", 0);
    settle_history_close(history);
}

Test(ranges, read_no_content_far_from_them)
{
    settle_history *history = open_store();

    say(history, "a", text_of("%su:x a:y", repeated("u:x a:y ", 99)));
    place_sql("UPDATE settle_records SET checksum = 0 WHERE turn NOT IN (40, 41, 100)");
    ASSERT_TEXT(listed_between(history, "a", 40, 41), "u:x@40 a:y@40 u:x@41 a:y@41");
    ASSERT_TEXT(listed_between(history, "a", -1, -1), "u:x@100 a:y@100");
    settle_history_close(history);
}
