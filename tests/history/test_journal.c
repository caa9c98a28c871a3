/* The journal of attempts, on either back end. */
#include "history/script.h"

static const settle_fault full_fault = {SETTLE_FAULT_NO_MEMORY, "words", "code",     "req_f", 429,
                                        SETTLE_STOP_PAUSE,      0,       UINT64_MAX, 7,       true};

static const settle_loss losses[] = {{SETTLE_LOSS_REASONING, "first"},
                                     {SETTLE_LOSS_DROPPED, "last"}};

static void
check_full_attempt(const settle_attempt *got, void *context)
{
    const settle_attempt *wanted = context;
    const settle_fault *fault = got->fault;

    cr_assert(got->number == 3 && got->is_summary && !got->is_kept);
    cr_assert(got->dialect == wanted->dialect && got->time_ms == wanted->time_ms);
    cr_assert(got->duration_ms == 900 && got->first_content_ms == SETTLE_UNREPORTED);
    ASSERT_TEXT(got->model, "model");
    ASSERT_TEXT(got->request_id, "req_a");
    cr_assert_arr_eq(&got->usage, &wanted->usage, sizeof got->usage);
    cr_assert(str_equal(got->prompt, STR("a\0b")));
    cr_assert(got->decision->kind == SETTLE_DECISION_BACKOFF && got->decision->wait_ms == 1400);
    ASSERT_TEXT(got->decision->reason, wanted->decision->reason);
    ASSERT_TEXT(text_of("%s %s %s", fault->message, fault->code, fault->request_id),
                "words code req_f");
    cr_assert(fault->kind == SETTLE_FAULT_NO_MEMORY && fault->status == 429);
    cr_assert(fault->stop == SETTLE_STOP_PAUSE && fault->wait_ms == 0);
    cr_assert(fault->offset == UINT64_MAX && fault->event == 7 && fault->had_effects);
    cr_assert_eq(got->loss_count, COUNT_OF(losses));
    for (size_t i = 0; i < COUNT_OF(losses); i++) {
        cr_assert_eq(got->losses[i].kind, losses[i].kind);
        ASSERT_TEXT(got->losses[i].message, losses[i].message);
    }
}

Test(journal, keeps_every_field_even_with_no_messages)
{
    settle_history *history = open_store();
    struct history_attempt attempt = attempt_of(3, &full_fault), *attempts = &attempt;
    struct history_write write = {
        .conversation = "a", .prompt = STR("a\0b"), .attempts = &attempts, .attempt_count = 1};

    attempt.view.is_summary = true;
    attempt.view.request_id = "req_a";
    attempt.view.losses = losses;
    attempt.view.loss_count = COUNT_OF(losses);
    ASSERT_OK(try_journal(history, &write));
    cr_assert(attempt.is_journalled && attempt.view.time_ms > 0);
    ASSERT_TEXT(journal_of(history, "a"), "3:no_memory/backoff");
    ASSERT_OK(settle_history_attempts(history, "a", check_full_attempt, &attempt.view));

    cr_assert_eq(head_of(history, "a"), 0);
    ASSERT_TEXT(listed(history, "a"), "");
    ASSERT_OK(settle_history_delete(history, "a"));
    cr_assert_eq(count_rows("attempts") + count_rows("prompts") + count_rows("conversations"), 0);
    ASSERT_TEXT(journal_of(history, "a"), "");
    settle_history_close(history);
}

Test(journal, keeps_useful_attempts_only_with_their_commit)
{
    settle_history *history = open_store();
    struct history_attempt failed = attempt_of(1, &overloaded), piece = attempt_of(2, NULL);
    struct history_attempt last = attempt_of(3, NULL), *attempts[] = {&failed, &piece, &last};
    struct history_write write = {.conversation = "a", .prompt = STR("hi"), .attempts = attempts};

    ASSERT_OK(try_journal(history, &write));
    cr_assert_eq(count_rows("conversations"), 0);
    write.attempt_count = 2;
    ASSERT_OK(try_journal(history, &write));
    write.attempt_count = 3, write.base.head = 1;
    ASSERT_STATUS(commit_script(history, &write, "u:hi a:1"), SETTLE_ERR_CONFLICT);
    ASSERT_TEXT(journal_of(history, "a"), "1:overloaded/backoff 2:ok/commit");
    cr_assert(!piece.view.is_kept && !last.is_journalled && last.view.time_ms == 0);

    write.base.head = 0;
    ASSERT_OK(commit_script(history, &write, "u:hi a:1"));
    cr_assert(!failed.view.is_kept && piece.view.is_kept && last.view.is_kept);

    /* A writer that never heard of its commit goes on to journal a failure. */
    failed.is_journalled = false;
    last = attempt_of(3, &overloaded);
    ASSERT_OK(try_journal(history, &write));
    ASSERT_TEXT(journal_of(history, "a"), "1:overloaded/backoff 2:ok/commit* 3:ok/commit*");
    cr_assert_eq(count_rows("prompts"), 1);
    settle_history_close(history);
}

static void
assert_usage(settle_history *history, const char *name, settle_usage committed, settle_usage wasted)
{
    settle_usage got[2];

    ASSERT_OK(settle_history_usage(history, name, &got[0], &got[1]));
    cr_assert_arr_eq(&got[0], &committed, sizeof committed);
    cr_assert_arr_eq(&got[1], &wasted, sizeof wasted);
}

Test(journal, is_read_in_order_and_totalled)
{
    enum { TURNS = 64 };
    settle_history *history = open_store();
    const settle_usage none = {0};
    const char *wanted = "1:ok/commit*";

    for (int turn = 0; turn <= TURNS; turn++) {
        struct history_attempt failed = attempt_of(turn, &overloaded);
        struct history_attempt good = attempt_of(turn + 1, NULL), *attempts[] = {&failed, &good};
        struct history_write write = {.conversation = "a",
                                      .base.head = head_of(history, "a"),
                                      .prompt = STR("hi"),
                                      .attempts = attempts + (turn == 0),
                                      .attempt_count = turn == 0 ? 1 : 2};

        ASSERT_OK(commit_script(history, &write, "u:hi a:1"));
        if (turn == 0)
            assert_usage(history, "a", good.view.usage, none);
        else
            wanted = text_of("%s %d:overloaded/backoff %d:ok/commit*", wanted, turn, turn + 1);
    }
    ASSERT_TEXT(journal_of(history, "a"), wanted);
    cr_assert_eq(count_rows("prompts"), TURNS);
    assert_usage(history, "a", (settle_usage){650, 325, 0, -1, -1},
                 (settle_usage){640, 64, 0, -1, -1});
    ASSERT_OK(settle_history_fork(history, "a", SETTLE_ALL_TURNS, "b"));
    assert_usage(history, "b", none, none);
    settle_history_close(history);
}

/* Deletes the conversation under a write, which must then leave no trace. */
static void
assert_stays_deleted(settle_history *history, struct history_write *write)
{
    struct history_attempt failed = attempt_of(2, &overloaded), *attempts = &failed;

    write->attempts = &attempts, write->attempt_count = 1;
    ASSERT_OK(settle_history_delete(history, "a"));
    for (int is_name_reused = 0; is_name_reused < 2; is_name_reused++) {
        ASSERT_OK(try_journal(history, write));
        ASSERT_REFUSED(history, commit_script(history, write, "u:private a:1"), SETTLE_ERR_CONFLICT,
                       "deleted");
        cr_assert_eq(count_rows("conversations"), is_name_reused);
        cr_assert_eq(count_rows("attempts") + count_rows("prompts"), 0);
        say(history, "a", "u:anew");
    }
    ASSERT_OK(settle_history_delete(history, "a"));
}

Test(journal, does_not_bring_back_a_deleted_conversation)
{
    settle_history *history = open_store();
    struct history_attempt failed = attempt_of(1, &overloaded), *attempts = &failed;
    const struct history_write fresh = {
        .conversation = "a", .prompt = STR("private"), .attempts = &attempts, .attempt_count = 1};
    struct history_write write = fresh, earlier = fresh;

    say(history, "a", "u:one a:1");
    write.base = base_of(history, "a");
    assert_stays_deleted(history, &write);

    /* The conversation has only another turn's journal. */
    ASSERT_OK(try_journal(history, &earlier));
    write = fresh;
    write.base = base_of(history, "a");
    assert_stays_deleted(history, &write);

    /* This turn's own journal made it. */
    write = fresh;
    failed.is_journalled = false;
    ASSERT_OK(try_journal(history, &write));
    assert_stays_deleted(history, &write);
    settle_history_close(history);
}
