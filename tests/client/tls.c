/* Certificates, handshakes and HTTP/2. */
#include "client/programs.h"
#include "client/server.h"

#include <stdlib.h>

TestSuite(tls, .init = live_init, .fini = live_fini, .timeout = 120);

enum { LARGE_PROMPT_WORDS = 100000 };

static struct tls_server server;

static void
use_server(const char *actions)
{
    const char *certificate = certificate_new("own");

    server = tls_server_start(certificate, actions);
    live_use(server.url);
    ASSERT_OK(settle_client_set_ca_file(live.client, certificate));
}

static void
assert_requests(const char *wanted)
{
    assert_str(str_of(program_finish(server.program)), wanted);
}

static void
start_all(settle_turn **turns, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        turns[i] = live_turn(text_of("c%zu", i), "hi");
        ASSERT_OK(settle_client_start(live.client, turns[i], NULL, NULL));
    }
}

Test(tls, a_connection_that_stalled_is_never_used_again)
{
    use_server("answer deaf");
    live_set(SETTLE_OPTION_STALL_TIMEOUT_MS, 1500);
    ASSERT_OK(live_run());
    ASSERT_OK(live_run());
    cr_assert_eq(fault_at(0), SETTLE_FAULT_STALL);
    ASSERT_OK(live_run());
    assert_commit(live.turn, 1);
    assert_requests("1:2.0 1:2.0 2:2.0 2:2.0");
}

Test(tls, a_stall_spares_the_other_streams_on_its_connection)
{
    settle_turn *turns[2];
    size_t stalled;

    use_server("answer keep deaf");
    live_set(SETTLE_OPTION_STALL_TIMEOUT_MS, 1500);
    ASSERT_OK(live_run());
    start_all(turns, 2);
    ASSERT_OK(settle_client_wait(live.client));
    stalled = settle_turn_attempt(turns[1], 1) != NULL;
    assert_commit(turns[stalled], 2);
    assert_commit(turns[!stalled], 1);
    assert_requests("1:2.0 1:2.0 1:2.0 2:2.0");
    settle_turn_free(turns[0]);
    settle_turn_free(turns[1]);
}

/* Each small and each large request meets the action, on a new connection and on a reused one. */
static void
assert_no_attempt_is_lost_to(const char *action)
{
    for (int i = 0; i < 4; i++) {
        bool is_reused = i % 2;

        live_fini();
        live = (struct live){0};
        live_init();
        use_server(text_of("%s %s", is_reused ? "answer" : "", action));
        if (is_reused)
            ASSERT_OK(live_run());
        settle_turn_free(live.turn);
        live.turn = live_turn("main", repeated("word ", i < 2 ? 1 : LARGE_PROMPT_WORDS));
        ASSERT_OK(settle_client_run(live.client, live.turn));
        assert_commit(live.turn, 1);
        assert_has(program_finish(server.program), "1:2.0 2:");
    }
}

Test(tls, a_refused_stream_costs_no_attempt)
{
    assert_no_attempt_is_lost_to("REFUSED_STREAM");
}

Test(tls, a_demand_for_http_1_1_costs_no_attempt)
{
    assert_no_attempt_is_lost_to("HTTP_1_1_REQUIRED");
}

Test(tls, refusals_without_end_are_a_fault)
{
    use_server(repeated("REFUSED_STREAM ", 20));
    live_set(SETTLE_OPTION_BACKOFFS, 1);
    ASSERT_STATUS(live_run(), SETTLE_ERR_FAULT);
    assert_has(settle_turn_error(live.turn), "keeps refusing");
    cr_assert_eq(strlen(program_finish(server.program)), strlen(repeated("1:2.0 ", 6)) - 1);
}

Test(tls, a_request_that_may_have_been_acted_on_is_counted)
{
    use_server("answer drop answer close answer INTERNAL_ERROR");
    ASSERT_OK(live_run());
    for (int i = 0; i < 3; i++) {
        ASSERT_OK(live_run());
        assert_commit(live.turn, 2);
    }
    program_finish(server.program);
}

Test(tls, one_handshake_that_hangs_holds_up_no_other_turn)
{
    settle_turn *turns[5];
    size_t committed = 0;

    use_server("hang");
    live_set(SETTLE_OPTION_CONNECT_TIMEOUT_MS, 0);
    start_all(turns, COUNT_OF(turns));
    while (committed < COUNT_OF(turns) - 1) {
        ASSERT_OK(settle_client_wait_once(live.client, -1));
        committed = 0;
        for (size_t i = 0; i < COUNT_OF(turns); i++)
            committed += settle_turn_status(turns[i]) == SETTLE_OK;
    }
    for (size_t i = 0; i < COUNT_OF(turns); i++)
        settle_turn_free(turns[i]);
    program_finish(server.program);
}

/* In a queue, the last turn would meet its own timeout long before its connect had begun. */
Test(tls, handshakes_that_all_hang_time_out_together)
{
    settle_turn *turns[100];

    live_use(text_of("https%s", PLAYING(WITH(""))->url + strlen("http")));
    live_set(SETTLE_OPTION_CONNECT_TIMEOUT_MS, 1000);
    live_set(SETTLE_OPTION_TURN_TIMEOUT_MS, 60000);
    live_set(SETTLE_OPTION_BACKOFFS, 0);
    start_all(turns, COUNT_OF(turns));
    ASSERT_OK(settle_client_wait(live.client));
    for (size_t i = 0; i < COUNT_OF(turns); i++) {
        cr_assert_eq(settle_turn_fault(turns[i])->kind, SETTLE_FAULT_CONNECT);
        settle_turn_free(turns[i]);
    }
}

static settle_turn *uploads[2];

static void
free_uploads(const settle_event *event, void *user)
{
    (void)user;
    for (size_t i = 0; event->kind == SETTLE_EVENT_DELTA && i < COUNT_OF(uploads); i++) {
        settle_turn_free(uploads[i]);
        uploads[i] = NULL;
    }
}

static void
count_request(const settle_event *event, void *count)
{
    *(size_t *)count += event->kind == SETTLE_EVENT_REQUEST;
}

Test(tls, a_callback_may_free_turns_that_are_sending_on_its_connection)
{
    size_t requests = 0;

    use_server("answer unread unread early");
    ASSERT_OK(live_run());
    for (size_t i = 0; i < COUNT_OF(uploads); i++) {
        uploads[i] = live_turn(text_of("c%zu", i), repeated("word ", LARGE_PROMPT_WORDS));
        settle_turn_on_event(uploads[i], count_request, &requests);
        ASSERT_OK(settle_client_start(live.client, uploads[i], NULL, NULL));
    }
    while (requests < COUNT_OF(uploads))
        ASSERT_OK(settle_client_wait_once(live.client, -1));
    settle_turn_free(live.turn);
    live.turn = live_turn("main", "hi");
    settle_turn_on_event(live.turn, free_uploads, NULL);
    ASSERT_OK(settle_client_run(live.client, live.turn));
    ASSERT_OK(live_run());
    assert_requests("1:2.0 1:2.0 1:2.0 1:2.0 1:2.0");
}

/* Runs a turn on a new client, which reads the variables anew. Either may be "", which is unset. */
static settle_status
run_trusting(const char *file, const char *folder)
{
    cr_assert(setenv("SSL_CERT_FILE", file, 1) == 0 && setenv("SSL_CERT_DIR", folder, 1) == 0);
    settle_client_free(live.client);
    ASSERT_OK(settle_client_new(&live.client));
    return live_run();
}

static const char *
folder_with(const char *certificate)
{
    const char *folder = text_of("%s.d", certificate);

    program_run(text_of("mkdir %s && cp %s %s/a.pem && openssl rehash %s", folder, certificate,
                        folder, folder));
    return folder;
}

Test(tls, a_server_is_trusted_if_the_file_or_the_folder_has_its_certificate)
{
    const char *own = certificate_new("own"), *other = certificate_new("other");
    const char *own_folder = folder_with(own), *other_folder = folder_with(other);
    const char *trusting[][2] = {{own, ""},
                                 {"", own_folder},
                                 {own, other_folder},
                                 {other, own_folder},
                                 {other, text_of("%s:%s", other_folder, own_folder)}};
    const char *doubting[][2] = {{"", ""}, {other, other_folder}, {scratch_path("missing"), ""}};

    server = tls_server_start(own, "");
    live_use(server.url);
    for (size_t i = 0; i < COUNT_OF(trusting); i++) {
        ASSERT_OK(run_trusting(trusting[i][0], trusting[i][1]));
        assert_commit(live.turn, 1);
    }
    for (size_t i = 0; i < COUNT_OF(doubting); i++) {
        ASSERT_STATUS(run_trusting(doubting[i][0], doubting[i][1]), SETTLE_ERR_FAULT);
        cr_assert_eq(fault_at(0), SETTLE_FAULT_CERTIFICATE);
        cr_assert_null(settle_turn_attempt(live.turn, 1));
    }
    program_finish(server.program);
}

Test(tls, the_hosts_own_file_replaces_all_other_certificates)
{
    const char *own = certificate_new("own");

    server = tls_server_start(own, "");
    live_use(server.url);
    ASSERT_OK(run_trusting(own, folder_with(own)));
    ASSERT_OK(settle_client_set_ca_file(live.client, certificate_new("other")));
    ASSERT_STATUS(live_run(), SETTLE_ERR_FAULT);
    cr_assert_eq(fault_at(0), SETTLE_FAULT_CERTIFICATE);
    ASSERT_OK(settle_client_set_ca_file(live.client, own));
    ASSERT_OK(live_run());
    program_finish(server.program);
}

/* The file is gone by the second connection, so that can have succeeded only without reading it. */
Test(tls, the_file_of_certificates_is_read_once)
{
    const char *own = certificate_new("own");

    server = tls_server_start(own, "answer drop");
    live_use(server.url);
    ASSERT_OK(run_trusting(own, ""));
    cr_assert_eq(remove(own), 0);
    ASSERT_OK(live_run());
    assert_commit(live.turn, 2);
    program_finish(server.program);
}
