/* A file of each format. Never rewrite one: they stand for those that users have. */
#include "history/old_store.h"
#include "history/samples.h"

static settle_history *
open_fixture(const char *name)
{
    return open_at(
        scratch_file("history.db", read_file(text_of(SOURCE_ROOT "/tests/fixtures/%s", name))));
}

Test(format, version_1_opens_whole)
{
    settle_history *history = open_fixture("history-v1.db");

    assert_holds_old_store(history);
    ASSERT_OK(add_result(history, "main", "z", "ok"));
    say(history, "main", "a:3+x");
    assert_has(loaded(history, "main", HISTORY_TAIL), "a:3+call_");
    ASSERT_OK(settle_history_delete(history, "main"));
    ASSERT_HOLDS(history, "fork", "s:rules u:one h:a g:on a:b+x+y e:x=oops r:y=ok a:other");
    settle_history_close(history);
}

static void
check_attempt(const settle_attempt *attempt, void *unused)
{
    (void)unused;
    assert_str(attempt->prompt, "one");
    ASSERT_TEXT(attempt->model, "model");
    cr_assert(attempt->usage.input == 10 && attempt->duration_ms == 900);
    if (attempt->fault) {
        ASSERT_TEXT(attempt->fault->message, "Overloaded");
        cr_assert(attempt->fault->status == 529 && attempt->decision->wait_ms == 1400);
    }
}

Test(format, version_2_opens_whole)
{
    settle_history *history = open_fixture("history-v2.db");
    char *json;
    size_t size;

    assert_holds_samples(history, "main", samples_add);
    ASSERT_TEXT(journal_of(history, "rewound"), "1:overloaded/backoff 2:ok/commit*");
    ASSERT_OK(settle_history_attempts(history, "rewound", check_attempt, NULL));
    ASSERT_OK(settle_history_metadata(history, "rewound", &json, &size));
    ASSERT_TEXT(json, "{\"title\":\"One\"}");
    settle_free(json);
    ASSERT_HOLDS(history, "fork", "u:one a:1+x r:x=ok u:two a:2");
    cr_assert_eq(place_sql("SELECT count(*) FROM settle_messages WHERE text = 'Gist.'"), 1);

    ASSERT_OK(add_result(history, "rewound", "z", "ok"));
    ASSERT_OK(settle_history_delete(history, "fork"));
    ASSERT_HOLDS(history, "rewound", "u:one a:1+x r:x=ok i:%PDF a:other+z r:z=ok");
    settle_history_close(history);
}
