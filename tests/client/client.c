/* settle_client, on real sockets. */
#include "client/programs.h"
#include "client/server.h"

#include <stdlib.h>
#include <unistd.h>

TestSuite(client, .init = live_init, .fini = live_fini, .timeout = 120);

Test(client, connections_are_reused_across_attempts_and_turns)
{
    struct server *server = PLAYING(WITH(SERVER_ERROR), WITH(says("ok")));

    live_use(server->url);
    ASSERT_OK(live_run());
    ASSERT_OK(live_run());
    cr_assert_eq(server->requests, 3);
    cr_assert_eq(server->connections, 1);
    ASSERT_STATUS(settle_client_run(live.client, live.turn), SETTLE_ERR_USAGE);
}

Test(client, a_reused_connection_that_dies_costs_a_counted_request)
{
    struct server *server = PLAYING(WITH(SERVER_ERROR), THEN("", CLOSE), WITH(says("ok")));

    live_use(server->url);
    ASSERT_OK(live_run());
    cr_assert_eq(fault_at(1), SETTLE_FAULT_RESET);
    cr_assert_eq(settle_turn_attempt(live.turn, 2)->number, server->requests);
}

Test(client, an_error_event_ends_the_attempt_without_waiting_for_the_close)
{
    const char *failing =
        stream_of(text_of("data: %s\n\n", error_json("overloaded_error", "Overloaded")), NULL);

    live_use(PLAYING(WITH(http_unended(failing)), WITH(says("ok")))->url);
    ASSERT_OK(live_run());
    cr_assert_eq(fault_at(0), SETTLE_FAULT_OVERLOADED);
}

Test(client, resets_and_stalls_are_survived)
{
    const char *half = text_of("HTTP/1.1 200 OK\r\nContent-Length: 9999\r\n\r\n%s",
                               stream_of(text_block(0, "lost"), NULL));

    live_use(PLAYING(THEN(half, RESET), WITH(half),
                     WITH(text_of("HTTP/1.1 103 Early Hints\r\n\r\n%s", says("ok"))))
                 ->url);
    ASSERT_OK(settle_config_set_option(live.config, SETTLE_OPTION_STALL_TIMEOUT_MS, 1500));
    ASSERT_OK(live_run());
    cr_assert_eq(fault_at(0), SETTLE_FAULT_RESET);
    cr_assert_eq(fault_at(1), SETTLE_FAULT_STALL);
}

Test(client, a_redirect_is_not_followed_so_gets_no_key)
{
    struct server *elsewhere = PLAYING(WITH(says("ok")));

    live_use(
        PLAYING(WITH(http(307, text_of("Location: %s/v1/messages\r\n", elsewhere->url), "")))->url);
    ASSERT_STATUS(live_run(), SETTLE_ERR_FAULT);
    assert_has(settle_turn_error(live.turn), "redirect");
    cr_assert_eq(elsewhere->connections, 0);
}

static const char *good, *bad;

static struct response
check_proxied(const char *request, int number, void *url)
{
    (void)number;
    return (struct response){
        str_of(strstr(request, url) && !strstr(request, "Expect") ? good : bad), KEEP_OPEN};
}

Test(client, the_proxy_variables_are_honoured_and_a_large_body_expects_nothing)
{
    static char line[100];
    struct server *origin = PLAYING(WITH(BAD_KEY));

    good = says("ok");
    bad = BAD_KEY;
    stpcpy(stpcpy(line, "POST "), origin->url);
    cr_assert_eq(setenv("http_proxy", server_start(check_proxied, line)->url, 1), 0);
    live_use(origin->url);
    live.turn = live_turn("main", repeated("word ", 250000));
    ASSERT_OK(settle_client_run(live.client, live.turn));
    cr_assert_eq(origin->connections, 0);
}

Test(client, a_server_that_has_gone_is_a_failure_to_connect)
{
    char port[16] = {0};
    struct program holder = program_start(
        "exec python3 -c 'import os, socket, sys; s = socket.socket(); s.bind((\"127.0.0.1\", 0)); "
        "os.write(1, b\"%d\" % s.getsockname()[1]); sys.stdin.read()'");

    cr_assert_gt(read(holder.output, port, sizeof port - 1), 0);
    live_use(text_of("http://127.0.0.1:%s", port));
    ASSERT_STATUS(live_run(), SETTLE_ERR_FAULT);
    cr_assert_eq(fault_at(4), SETTLE_FAULT_CONNECT);
    program_finish(holder);
}

Test(client, a_body_that_expands_without_end_meets_a_limit)
{
    static const int statuses[] = {200, 400};
    struct buf responses[2] = {0};

    program_run(
        text_of("head -c 100000000 /dev/zero | tr '\\0' a | gzip -1 > %s", scratch_path("body")));
    for (size_t i = 0; i < 2; i++) {
        buf_printf(&responses[i], "HTTP/1.1 %d \r\nContent-Encoding: gzip\r\n\r\n", statuses[i]);
        buf_add(&responses[i], read_file(scratch_path("body")));
    }
    live_use(PLAYING({{keep(buf_str(responses)), responses[0].size}, KEEP_OPEN},
                     {{keep(buf_str(responses + 1)), responses[1].size}, KEEP_OPEN})
                 ->url);
    ASSERT_STATUS(live_run(), SETTLE_ERR_FAULT);
    assert_has(settle_turn_error(live.turn), "67108864 bytes in an event");
    ASSERT_STATUS(live_run(), SETTLE_ERR_FAULT);
    cr_assert_eq(fault_at(0), SETTLE_FAULT_BAD_REQUEST);
    buf_fini(&responses[0]);
    buf_fini(&responses[1]);
}
