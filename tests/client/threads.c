/* Cancelling from outside the turn's thread. CI also runs these under ThreadSanitizer. */
#include "client/server.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>

TestSuite(threads, .init = live_init, .fini = live_fini, .timeout = 120);

static sem_t moment;
static settle_event_kind awaited;
static pthread_t runner;

static void
on_event(const settle_event *event, void *user)
{
    (void)user;
    if (event->kind == awaited)
        sem_post(&moment);
}

static void *
cancel(void *unused)
{
    sem_wait(&moment);
    settle_turn_cancel(live.turn);
    return unused;
}

static void
on_signal(int number)
{
    (void)number;
    settle_turn_cancel(live.turn);
}

static void *
interrupt(void *unused)
{
    sem_wait(&moment);
    pthread_kill(runner, SIGUSR1);
    return unused;
}

static settle_status
run_beside(void *(*other)(void *), settle_event_kind kind)
{
    settle_status status;
    pthread_t thread;

    awaited = kind;
    runner = pthread_self();
    cr_assert_eq(sem_init(&moment, 0, 0), 0);
    settle_turn_free(live.turn);
    live.turn = live_turn("main", "hi");
    settle_turn_on_event(live.turn, on_event, NULL);
    cr_assert_eq(pthread_create(&thread, NULL, other, NULL), 0);
    status = settle_client_run(live.client, live.turn);
    cr_assert_eq(pthread_join(thread, NULL), 0);
    return status;
}

static void
cancel_a_stream_and_a_wait(void *(*other)(void *))
{
    settle_head head;

    live_use(PLAYING(WITH(http_unended(stream_of(text_block(0, "lost"), NULL))),
                     WITH(http(429, "retry-after: 299\r\n", "{}")))
                 ->url);
    ASSERT_STATUS(run_beside(other, SETTLE_EVENT_DELTA), SETTLE_ERR_CANCELLED);
    ASSERT_STATUS(run_beside(other, SETTLE_EVENT_DECISION), SETTLE_ERR_CANCELLED);
    ASSERT_OK(settle_history_head(live.history, "main", &head));
    cr_assert_eq(head, 0);
}

Test(threads, another_thread_cancels)
{
    cancel_a_stream_and_a_wait(cancel);
}

Test(threads, a_signal_handler_cancels)
{
    cr_assert_eq(sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal}, NULL), 0);
    cancel_a_stream_and_a_wait(interrupt);
}

Test(threads, a_cancel_that_races_the_commit_agrees_with_the_history)
{
    settle_head before = 0, after;

    live_use(PLAYING(WITH(says("ok")))->url);
    for (int i = 0; i < 200; i++, before = after) {
        settle_status status = run_beside(cancel, SETTLE_EVENT_BLOCK_END);

        ASSERT_OK(settle_history_head(live.history, "main", &after));
        cr_assert_eq(status, after == before ? SETTLE_ERR_CANCELLED : SETTLE_OK);
    }
}

static bool
validate_later(const settle_message *answer, const char **note, void *user)
{
    (void)answer, (void)note, (void)user;
    ASSERT_OK(settle_turn_defer(live.turn));
    sem_post(&moment);
    return false;
}

static void *
pass_answer(void *unused)
{
    sem_wait(&moment);
    if (settle_turn_resume(live.turn, &(settle_hook_answer){.size = sizeof(settle_hook_answer)}) !=
        SETTLE_OK)
        settle_turn_cancel(live.turn);
    return unused;
}

Test(threads, another_thread_answers_a_hook)
{
    live_use(PLAYING(WITH(says("ok")))->url);
    ASSERT_OK(settle_config_set_hooks(
        live.config, &(settle_hooks){.size = sizeof(settle_hooks), .validate = validate_later}));
    for (int i = 0; i < 20; i++)
        ASSERT_OK(run_beside(pass_answer, SETTLE_EVENT_FAIL));
}

static void *
interrupt_turn(void *unused)
{
    sem_wait(&moment);
    settle_turn_interrupt(live.turn);
    return unused;
}

Test(threads, another_thread_interrupts_a_stream)
{
    live_use(PLAYING(WITH(http_unended(stream_of(text_block(0, "kept"), NULL))))->url);
    ASSERT_OK(run_beside(interrupt_turn, SETTLE_EVENT_DELTA));
    assert_str(settle_message_text(settle_turn_message(live.turn)), "kept");
}
