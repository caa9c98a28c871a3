/* Plain SQL on either back end, with the very queries that docs/history.md shows. */
#include "history/samples.h"

/* The rows that the manual's query of a view gives. */
static const char *
rows_of_example(const char *view)
{
    const char *manual = read_file(SOURCE_ROOT "/docs/history.md").data;

    for (const char *query = strstr(manual, "\nSELECT "); query;
         query = strstr(query + 1, "\nSELECT ")) {
        const char *sql = keep(str_between(query, strchr(query, ';')));

        if (strstr(sql, view))
            return place_rows(sql);
    }
    cr_assert_fail("the manual has no query of %s", view);
    return NULL;
}

static void
journal_turn(settle_history *history, const char *conversation, const char *model)
{
    struct history_attempt failed = attempt_of(1, &overloaded), good = attempt_of(2, NULL);
    struct history_attempt *attempts[] = {&failed, &good};
    struct history_write write = {
        .conversation = conversation, .attempts = attempts, .attempt_count = 2};

    failed.view.model = good.view.model = model;
    ASSERT_OK(commit_script(history, &write, "u:hi a:hello"));
}

Test(views, total_tokens_and_faults)
{
    settle_history *history = open_store();

    journal_turn(history, "a", "small");
    journal_turn(history, "b", "small");
    journal_turn(history, "c", "large");
    place_sql("UPDATE settle_attempts SET journalled_us = 1700000000000000 + number");
    ASSERT_TEXT(rows_of_example("settle_tokens_by_model"), "large|20|6 small|40|12");
    ASSERT_TEXT(
        place_rows("SELECT * FROM settle_tokens_by_model WHERE model = 'small' ORDER BY is_kept"),
        "small|0|2|20|2|0|| small|1|2|20|10|0||");
    ASSERT_TEXT(rows_of_example("settle_faults_by_day"),
                "2023-11-14|large|overloaded|1 2023-11-14|small|overloaded|2");
    ASSERT_TEXT(rows_of_example("settle_attempts"), "large|900|200 small|900|200");
    settle_history_close(history);
}

Test(views, show_a_fork_with_the_text_that_it_shares)
{
    settle_history *history = open_store();

    say(history, "root", "s:rules u:caf\xc3\xa9\\000 a:1+x r:x=ok u:elsewhere a:2");
    ASSERT_OK(settle_history_fork(history, "root", 1, "main"));
    say(history, "main", "c3:gist a:2");
    ASSERT_TEXT(rows_of_example("settle_messages"),
                "1|system|rules 1|user|caf\xc3\xa9\\000 1|assistant|1 1|tool|ok 2|compaction|gist "
                "2|assistant|2");
    settle_history_close(history);
}

Test(views, hold_up_against_nuls_and_names_that_are_not_text)
{
    settle_history *history = open_store();
    const char *prompt;

    commit_samples(history, "a", samples_add);
    journal_turn(history, "b", "\xff");
    prompt = place_rows("SELECT text FROM settle_messages WHERE conversation = 'a' AND depth = 2");
    /* SQLite has the NUL itself, at which a C string ends. */
    if (strcmp(prompt, "a") != 0)
        ASSERT_TEXT(prompt, "a\xef\xbf\xbd"
                            "b\\000\xc3\xa9, and more");
    ASSERT_TEXT(place_rows("SELECT model, stop, output_tokens, metadata FROM settle_messages"
                           " WHERE conversation = 'a' AND depth IN (2, 3) ORDER BY depth"),
                "|||{\"from\":\"caf\xc3\xa9\"} m|context_window|0|");
    cr_assert_eq(place_sql("SELECT count(*) FROM settle_attempts WHERE model IS NULL"), 2);
    settle_history_close(history);
}
