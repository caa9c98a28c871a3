/* Many turns on one thread. */
#include "client/server.h"

#include <sqlite3.h>
#include <stdlib.h>
#include <sys/resource.h>

enum { TURNS = 1000, FAULT_KINDS = 6 };

/* The suites of one program share a timeout, since Criterion leaks memory where they differ. */
TestSuite(many, .init = live_init, .fini = live_fini, .timeout = 120);

static struct response faults[FAULT_KINDS];
static struct conversation {
    const char *name, *answer;
    atomic_int requests;
    int endings;
} conversations[TURNS];

/* Each conversation gets up to three faults, chosen by its number, and then its own answer. */
static struct response
respond(const char *request, int number, void *user)
{
    long index = strtol(strstr(request, "question ") + strlen("question "), NULL, 10);
    int attempt = conversations[index].requests++;

    (void)number, (void)user;
    if (attempt < index % 4)
        return faults[mix_bits((uint64_t)(index * 4 + attempt)) % FAULT_KINDS];
    return (struct response){str_of(conversations[index].answer), KEEP_OPEN};
}

static void
on_done(settle_turn *turn, void *user)
{
    ASSERT_OK(settle_turn_status(turn));
    ((struct conversation *)user)->endings++;
    settle_turn_free(turn);
}

static void
join_text(const settle_message *message, void *joined)
{
    buf_add(joined, settle_message_text(message));
    buf_add_char(joined, ';');
}

Test(many, a_thousand_turns_each_end_with_their_own_answer_once)
{
    const char *half = stream_of(text_block(0, "lost"), NULL);
    struct buf joined = {0};
    struct rlimit files;

    cr_assert_eq(getrlimit(RLIMIT_NOFILE, &files), 0);
    files.rlim_cur = files.rlim_max;
    cr_assert_eq(setrlimit(RLIMIT_NOFILE, &files), 0);
    faults[0] = (struct response)WITH(OVERLOADED);
    faults[1] = (struct response)WITH(http(429, "retry-after-ms: 20\r\n", "{}"));
    faults[2] = (struct response)WITH(CUT("lost"));
    faults[3] = (struct response)THEN(http_unended(half), RESET);
    faults[4] = (struct response)THEN("", CLOSE);
    faults[5] = (struct response)WITH(
        http_unended(text_of("%sdata: %s\n\n", half, error_json("api_error", "oops"))));
    for (int i = 0; i < TURNS; i++)
        conversations[i] = (struct conversation){.name = text_of("c%d", i),
                                                 .answer = says(text_of("answer %d", i))};
    live_use(server_start(respond, NULL)->url);
    for (int i = 0; i < TURNS; i++)
        ASSERT_OK(settle_client_start(live.client,
                                      live_turn(conversations[i].name, text_of("question %d", i)),
                                      on_done, &conversations[i]));
    ASSERT_OK(settle_client_wait(live.client));
    for (int i = 0; i < TURNS; i++) {
        buf_clear(&joined);
        ASSERT_OK(settle_history_messages(live.history, conversations[i].name, join_text, &joined));
        assert_str(buf_str(&joined), text_of("question %d;answer %d;", i, i));
        cr_assert_eq(conversations[i].endings, 1);
        cr_assert_eq(conversations[i].requests, i % 4 + 1);
    }
    buf_fini(&joined);
}

static const char *long_wait, *answer;
static settle_turn *held_up[2];
static sqlite3 *lock;

static struct response
by_prompt(const char *request, int number, void *user)
{
    (void)number, (void)user;
    return (struct response){str_of(strstr(request, "backoff") ? long_wait
                                    : strstr(request, "stall") ? ""
                                                               : answer),
                             KEEP_OPEN};
}

/* Only the last of a run of turns lets the others go, so none of them can have held it up. */
static void
go_on_or_release(settle_turn *turn, void *user)
{
    int *left = user;

    ASSERT_OK(settle_turn_status(turn));
    settle_turn_free(turn);
    if (--*left > 0) {
        ASSERT_OK(
            settle_client_start(live.client, live_turn("quick", "hi"), go_on_or_release, left));
        return;
    }
    settle_turn_cancel(held_up[0]);
    settle_turn_free(held_up[1]);
    cr_assert_eq(sqlite3_close(lock), SQLITE_OK);
}

Test(many, a_backoff_a_stall_and_a_locked_store_hold_up_no_other_turn)
{
    settle_history *locked;
    int left = 50;

    long_wait = http(429, "retry-after: 299\r\n", "{}");
    answer = says("ok");
    live_use(server_start(by_prompt, NULL)->url);
    ASSERT_OK(settle_history_open(&locked, scratch_path("locked"), SETTLE_HISTORY_CREATE));
    cr_assert_eq(sqlite3_open(scratch_path("locked"), &lock), SQLITE_OK);
    cr_assert_eq(sqlite3_exec(lock, "BEGIN IMMEDIATE", NULL, NULL, NULL), SQLITE_OK);
    ASSERT_OK(settle_turn_new(&live.turn, live.config, locked, "main"));
    ASSERT_OK(settle_turn_add_text(live.turn, "hi", 2));
    ASSERT_OK(settle_client_start(live.client, held_up[0] = live_turn("a", "backoff"), NULL, NULL));
    ASSERT_OK(settle_client_start(live.client, held_up[1] = live_turn("b", "stall"), NULL, NULL));
    ASSERT_OK(settle_client_start(live.client, live_turn("quick", "hi"), go_on_or_release, &left));
    ASSERT_OK(settle_client_run(live.client, live.turn));
    ASSERT_STATUS(settle_turn_status(held_up[0]), SETTLE_ERR_CANCELLED);
    settle_turn_free(held_up[0]);
    settle_turn_free(live.turn);
    live.turn = NULL;
    settle_history_close(locked);
}

Test(many, freeing_the_client_cancels_its_turns)
{
    live_use(PLAYING(WITH(""))->url);
    live.turn = live_turn("main", "hi");
    ASSERT_OK(settle_client_start(live.client, live.turn, NULL, NULL));
    settle_client_free(live.client);
    live.client = NULL;
    ASSERT_STATUS(settle_turn_status(live.turn), SETTLE_ERR_CANCELLED);
}

static void
note_wait(settle_turn *turn, void *waits)
{
    int64_t wait_ms = settle_turn_attempt(turn, 0)->decision->wait_ms;

    cr_assert(wait_ms >= 100 && wait_ms <= 163, "it waited %d ms", (int)wait_ms);
    *(uint64_t *)waits |= UINT64_C(1) << (wait_ms - 100);
    settle_turn_free(turn);
}

Test(many, turns_that_are_asked_for_one_wait_come_back_apart)
{
    uint64_t waits = 0;

    live_use(PLAYING(WITH(http(429, "retry-after-ms: 100\r\n", "{}")))->url);
    live_set(SETTLE_OPTION_BACKOFF_BASE_MS, 63);
    live_set(SETTLE_OPTION_REQUESTS, 2);
    for (int i = 0; i < 40; i++)
        ASSERT_OK(settle_client_start(live.client, live_turn("main", "hi"), note_wait, &waits));
    ASSERT_OK(settle_client_wait(live.client));
    cr_assert_geq(__builtin_popcountll(waits), 10);
}
