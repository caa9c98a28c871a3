/* A client beside its history's thread, on the host's loop. CI runs these under ThreadSanitizer. */
#include "client/server.h"
#include "support/jobs.h"

#include <poll.h>
#include <sqlite3.h>

enum { TURNS = 100, MOST_SOCKETS = 1024, PATIENCE_MS = 10 };

static struct pollfd watched[MOST_SOCKETS];
static bool has_timer;
static int requests, answers, endings;
static atomic_int transactions;
static atomic_bool holds_commit, is_in_commit;

static void
watch(int fd, int readiness, void **slot, void *user)
{
    (void)slot, (void)user;
    cr_assert_lt(fd, MOST_SOCKETS);
    watched[fd] = (struct pollfd){.fd = readiness ? fd : -1,
                                  .events = (short)((readiness & SETTLE_READABLE ? POLLIN : 0) |
                                                    (readiness & SETTLE_WRITABLE ? POLLOUT : 0))};
}

static void
set_timer(int64_t delay_ms, void *user)
{
    (void)user;
    has_timer = delay_ms >= 0;
}

/* It calls the timer early, which the client has to bear. */
static void
run_loop_once(void)
{
    poll(watched, MOST_SOCKETS, PATIENCE_MS);
    for (int fd = 0; fd < MOST_SOCKETS; fd++)
        if (watched[fd].fd >= 0 && watched[fd].revents)
            settle_client_on_ready(live.client, fd,
                                   (watched[fd].revents & ~POLLOUT ? SETTLE_READABLE : 0) |
                                       (watched[fd].revents & POLLOUT ? SETTLE_WRITABLE : 0));
    if (has_timer) {
        has_timer = false;
        settle_client_on_timer(live.client);
    }
}

static int
on_transaction(void *user)
{
    (void)user;
    transactions++;
    is_in_commit = holds_commit;
    while (holds_commit && !settle_turn_is_cancelled(live.turn))
        sqlite3_sleep(1);
    return 0;
}

static int
watch_transactions(sqlite3 *database, char **error, const sqlite3_api_routines *routines)
{
    (void)error, (void)routines;
    sqlite3_commit_hook(database, on_transaction, NULL);
    return SQLITE_OK;
}

static bool
count_answer(const settle_message *answer, const char **note, void *user)
{
    (void)answer, (void)note, (void)user;
    answers++;
    return true;
}

static void
init(void)
{
    live_init();
    settle_history_close(live.history);
    cr_assert_eq(sqlite3_auto_extension((void (*)(void))watch_transactions), SQLITE_OK);
    ASSERT_OK(settle_history_open(&live.history, scratch_path("history"), SETTLE_HISTORY_CREATE));
    for (int fd = 0; fd < MOST_SOCKETS; fd++)
        watched[fd].fd = -1;
    ASSERT_OK(settle_client_use_loop(live.client,
                                     &(settle_loop){sizeof(settle_loop), watch, set_timer}, NULL));
    ASSERT_OK(settle_config_set_hooks(
        live.config, &(settle_hooks){.size = sizeof(settle_hooks), .validate = count_answer}));
}

TestSuite(store, .init = init, .fini = live_fini, .timeout = 120);

static void
assert_loop_is_idle(void)
{
    cr_assert_not(has_timer);
    for (int fd = 0; fd < MOST_SOCKETS; fd++)
        cr_assert_eq(watched[fd].fd, -1);
}

static atomic_bool may_answer;

static struct response
answer_when_let(const char *request, int number, void *answer)
{
    (void)request, (void)number;
    while (!may_answer)
        sqlite3_sleep(PATIENCE_MS);
    return (struct response){str_of(answer), KEEP_OPEN};
}

static void
count_request(const settle_event *event, void *user)
{
    (void)user;
    requests += event->kind == SETTLE_EVENT_REQUEST;
}

static void
count_commit(settle_turn *turn, void *user)
{
    (void)user;
    assert_commit(turn, 1);
    endings++;
    settle_turn_free(turn);
}

Test(store, answers_arrive_while_the_store_is_held_and_then_share_one_transaction)
{
    live_use(server_start(answer_when_let, (void *)says("ok"))->url);
    for (int i = 0; i < TURNS; i++) {
        settle_turn *turn = live_turn(text_of("c%d", i), "hi");

        settle_turn_on_event(turn, count_request, NULL);
        ASSERT_OK(settle_client_start(live.client, turn, count_commit, NULL));
    }
    while (requests < TURNS)
        run_loop_once();
    jobs_hold(live.history);
    transactions = 0;
    may_answer = true;
    while (answers < TURNS)
        run_loop_once();
    cr_assert_eq(endings, 0);
    jobs_release(live.history);
    while (endings < TURNS)
        run_loop_once();
    cr_assert_eq(transactions, 1);
    assert_loop_is_idle();
}

Test(store, freeing_the_client_waits_for_a_commit_that_has_begun)
{
    settle_head head;

    live_use(PLAYING(WITH(says("ok")))->url);
    live.turn = live_turn("main", "hi");
    holds_commit = true;
    ASSERT_OK(settle_client_start(live.client, live.turn, NULL, NULL));
    while (!is_in_commit)
        run_loop_once();
    settle_client_free(live.client);
    live.client = NULL;
    assert_commit(live.turn, 1);
    assert_loop_is_idle();
    ASSERT_OK(settle_history_head(live.history, "main", &head));
    cr_assert_neq(head, 0);
}

static void
free_turn(settle_turn *turn, void *user)
{
    (void)user;
    endings++;
    settle_turn_free(turn);
}

/* Each round frees the client after more of its turns' work than the one before. */
Test(store, a_client_can_be_freed_at_any_moment)
{
    enum { ROUNDS = 30, AT_ONCE = 8 };

    live_use(PLAYING(WITH(SERVER_ERROR), WITH(says("ok")))->url);
    for (int round = 0; round < ROUNDS; round++) {
        settle_client_free(live.client);
        cr_assert_eq(endings, round * AT_ONCE);
        ASSERT_OK(settle_client_new(&live.client));
        for (int i = 0; i < AT_ONCE; i++)
            ASSERT_OK(settle_client_start(live.client, live_turn(text_of("c%d", i), "hi"),
                                          free_turn, NULL));
        for (int i = 0; i < round; i++)
            ASSERT_OK(settle_client_wait_once(live.client, PATIENCE_MS));
    }
}
