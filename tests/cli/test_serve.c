#include "cli/command.h"
#include "cli/socket.h"
#include "cli/traces.h"

#include <errno.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#define REQUEST "POST /any HTTP/1.1\r\nHost: test\r\nContent-Length: 2\r\n\r\n{}"
#define HEADERS_END "\r\n\r\n"
#define LAST_CHUNK "\r\n0\r\n\r\n"
#define THREE_FRAMES "data: 1\n\ndata: 2\n\ndata: 3\n\n" /* 9 bytes each */

static int
request_from(const char *url)
{
    int fd = connect_to(url);

    send_text(fd, REQUEST);
    return fd;
}

static const char *
exchange(int fd)
{
    send_text(fd, REQUEST);
    return receive_until(fd, LAST_CHUNK);
}

static const char *
body_of(const char *response)
{
    return strstr(response, HEADERS_END) + strlen(HEADERS_END);
}

Test(serve, prints_one_line_and_ends_on_a_signal)
{
    const int signals[] = {SIGINT, SIGTERM};

    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        struct process server =
            start((struct launch){.words = WORDS("serve", "--verbose", "status:500")});
        struct run ended;

        await_output(&server, "\n");
        exchange(connect_to(buf_text(&server.output)));
        kill(server.pid, signals[i]);
        ended = expect(0, finish(&server));
        cr_assert(str_starts(str_of(ended.out), "http://127.0.0.1:"));
        cr_assert_eq(count_of(ended.out, "\n"), 1);
        cr_assert_str_eq(ended.err, "request 1: status:500\n");
    }
}

Test(serve, reports_a_port_that_is_taken)
{
    const char *port = strrchr(listen_on_loopback().url, ':') + 1;

    assert_has(SETTLE(2, "serve", "--port", port, "status:500").err,
               text_of("cannot listen on port %s: ", port));
}

Test(serve, answers_in_order_on_one_connection)
{
    int fd = connect_to(SERVE("status:429:7", file_of(THREE_FRAMES), file_of(" {\"error\":\"e\"}"),
                              file_of("<p>"), error_file(402, "t", "Pay")));
    const char *response = exchange(fd);

    assert_has(response, "HTTP/1.1 429 Too Many Requests\r\n");
    assert_has(response, "\r\nRetry-After: 7\r\n");
    response = exchange(fd);
    assert_has(response, "\r\nContent-Type: text/event-stream\r\n");
    cr_assert_str_eq(body_of(response), "1b\r\n" THREE_FRAMES LAST_CHUNK);
    assert_has(exchange(fd), "\r\nContent-Type: application/json\r\n");
    assert_has(exchange(fd), "\r\nContent-Type: text/html\r\n");
    response = exchange(fd);
    assert_has(response, "HTTP/1.1 402 ");
    assert_has(response, "\r\nrequest-id: req_7\r\n");
    assert_lacks(response, "Content-Type");
    response = exchange(fd);
    assert_has(response, "HTTP/1.1 410 ");
    assert_has(response, "no response left");
}

Test(serve, repeats_and_takes_pipelined_requests)
{
    int fd = connect_to(SERVE("--repeat", "status:500", "status:503"));

    send_text(fd, REQUEST REQUEST REQUEST);
    assert_has(receive_until(fd, LAST_CHUNK), "HTTP/1.1 500 ");
    assert_has(receive_until(fd, LAST_CHUNK), "HTTP/1.1 503 ");
    assert_has(receive_until(fd, LAST_CHUNK), "HTTP/1.1 500 ");
}

Test(serve, sends_no_body_where_http_has_none)
{
    int fd = connect_to(SERVE("status:500", "status:204", "status:503")), error;

    send_text(fd, "HEAD / HTTP/1.1\r\n\r\n" REQUEST "GET / HTTP/1.1\r\nConnection: close\r\n\r\n");
    assert_has(receive_until(fd, HEADERS_END), "HTTP/1.1 500 ");
    cr_assert(str_starts(str_of(receive_until(fd, HEADERS_END)), "HTTP/1.1 204 "));
    cr_assert(str_starts(str_of(receive_all(fd, &error)), "HTTP/1.1 503 "));
    cr_assert_eq(error, 0);
}

Test(serve, tells_a_client_that_expects_it_to_continue)
{
    int fd = connect_to(SERVE("status:500"));

    send_text(fd, "POST / HTTP/1.1\r\nEXPECT: 100-continue\r\nContent-Length: 300000\r\n\r\n");
    cr_assert_str_eq(receive_until(fd, HEADERS_END), "HTTP/1.1 100 Continue\r\n\r\n");
    send_text(fd, repeated("abc", 100000));
    assert_has(receive_until(fd, LAST_CHUNK), "HTTP/1.1 500 ");
}

Test(serve, spends_no_response_on_what_is_not_http)
{
    const char *url = SERVE("status:500");
    int fd = connect_to(url), error;

    send_text(fd, "Hello?\r\n");
    assert_has(receive_all(fd, &error), "HTTP/1.1 400 ");
    assert_has(exchange(connect_to(url)), "HTTP/1.1 500 ");
}

Test(serve, cuts_at_a_byte_a_frame_or_a_percentage)
{
    static const char *const cases[][2] = {
        {"0", ""},
        {"4", "4\r\ndata\r\n"},
        {"999", "1b\r\n" THREE_FRAMES "\r\n"},
        {"0e", ""},
        {"2e", "12\r\ndata: 1\n\ndata: 2\n\n\r\n"},
        {"9e", "1b\r\n" THREE_FRAMES "\r\n"},
        {"50%", "d\r\ndata: 1\n\ndata\r\n"},
    };
    const char *words[COUNT_OF(cases) + 2] = {"serve"}, *url;
    int error;

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        words[i + 1] = text_of("cut:%s:%s", cases[i][0], file_of(THREE_FRAMES));
    url = serve(words);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cr_assert_str_eq(body_of(receive_all(request_from(url), &error)), cases[i][1]);
        cr_assert_eq(error, 0);
    }
}

Test(serve, resets_only_after_all_that_comes_before_the_point)
{
    const char *path = file_of(repeated(THREE_FRAMES, 200000));
    int error;
    const char *response =
        receive_all(request_from(SERVE(text_of("reset:5000000:%s", path))), &error);

    cr_assert_eq(error, ECONNRESET);
    cr_assert_eq(strlen(body_of(response)), strlen("4c4b40\r\n\r\n") + 5000000);
}

Test(serve, a_stall_holds_up_no_other_client)
{
    const char *url = SERVE(text_of("stall:1e:%s", file_of(THREE_FRAMES)), "status:500");
    int stalled = request_from(url);

    receive_until(stalled, "data: 1\n\n\r\n");
    assert_has(exchange(connect_to(url)), "HTTP/1.1 500 ");
    cr_assert_not(is_readable(stalled));
}

Test(serve, holds_each_frame_back_until_its_time)
{
    const char *url = SERVE("--pace", "3600000", file_of(THREE_FRAMES), "status:500");
    int paced = request_from(url);

    cr_assert_str_eq(body_of(receive_until(paced, "\n\n\r\n")), "9\r\ndata: 1\n\n\r\n");
    assert_has(exchange(connect_to(url)), "HTTP/1.1 500 ");
    cr_assert_not(is_readable(paced));
}

Test(serve, paces_thousands_of_connections_at_once)
{
    enum { COUNT = 2000 };
    struct rlimit limit;
    const char *url;
    int fds[COUNT];

    cr_assert_eq(getrlimit(RLIMIT_NOFILE, &limit), 0);
    cr_assert_eq(setrlimit(RLIMIT_NOFILE, &(struct rlimit){256, limit.rlim_max}), 0);
    url = SERVE("--repeat", "--pace", "5", file_of(THREE_FRAMES));
    cr_assert_eq(setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max}), 0);
    for (size_t i = 0; i < COUNT; i++)
        fds[i] = request_from(url);
    for (size_t i = 0; i < COUNT; i++)
        cr_assert_str_eq(body_of(receive_until(fds[i], LAST_CHUNK)),
                         "9\r\ndata: 1\n\n\r\n9\r\ndata: 2\n\n\r\n9\r\ndata: 3\n\n" LAST_CHUNK);
}

Test(serve, answers_a_preflight_without_using_up_a_response)
{
    int fd = connect_to(SERVE("status:500", "status:503"));
    const char *response;

    send_text(fd, "OPTIONS /v1/messages HTTP/1.1\r\nOrigin: http://page.test\r\n"
                  "Access-Control-Request-Method: POST\r\n"
                  "access-control-request-headers: authorization,x-api-key\r\n\r\n");
    response = receive_until(fd, HEADERS_END);
    assert_has(response, "HTTP/1.1 204 ");
    assert_has(response, "\r\nAccess-Control-Allow-Origin: *\r\n");
    assert_has(response, "\r\nAccess-Control-Allow-Headers: authorization,x-api-key\r\n");
    response = exchange(fd);
    assert_has(response, "HTTP/1.1 500 ");
    assert_lacks(response, "Access-Control");
    send_text(fd, "OPTIONS / HTTP/1.1\r\n\r\n");
    assert_has(receive_until(fd, LAST_CHUNK), "HTTP/1.1 503 ");
}

Test(serve, lets_any_page_read_a_response_whoever_was_let_when_it_was_recorded)
{
    int fd = connect_to(SERVE(file_of("HTTP/1.1 200 OK\r\nrequest-id: req_7\r\n"
                                      "access-control-allow-origin: https://other.test\r\n"
                                      "\r\n" THREE_FRAMES)));
    const char *response;

    send_text(fd, "POST / HTTP/1.1\r\nOrigin: http://page.test\r\nContent-Length: 0\r\n\r\n");
    response = receive_until(fd, LAST_CHUNK);
    assert_has(response, "HTTP/1.1 200 OK\r\nrequest-id: req_7\r\n");
    assert_has(response, "\r\nAccess-Control-Allow-Origin: *\r\n");
    assert_has(response, "\r\nAccess-Control-Expose-Headers: *\r\n");
    assert_lacks(response, "other.test");
    cr_assert_str_eq(body_of(response), "1b\r\n" THREE_FRAMES LAST_CHUNK);
}

Test(serve, goes_on_with_a_request_that_did_not_wait_to_continue)
{
    int fd = connect_to(SERVE("status:500", "status:503", "status:504"));

    send_text(fd, "POST / HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 2\r\n\r\n{}"
                  "POST / HTTP/1.1\r\nExpect: 100-continue\r\n\r\n");
    assert_has(receive_until(fd, LAST_CHUNK), "100 Continue\r\n\r\nHTTP/1.1 500 ");
    assert_has(receive_until(fd, LAST_CHUNK), "100 Continue\r\n\r\nHTTP/1.1 503 ");
    assert_has(exchange(fd), "HTTP/1.1 504 ");
}

Test(serve, keeps_clients_waiting_for_which_it_has_no_room)
{
    enum { MOST_FILES = 64, COUNT = 45 }; /* it keeps half of its files for other uses */
    const char *url;
    int fds[COUNT];

    cr_assert_eq(setrlimit(RLIMIT_NOFILE, &(struct rlimit){MOST_FILES, MOST_FILES}), 0);
    url = SERVE("--repeat", "status:500");
    for (size_t i = 0; i < COUNT; i++)
        fds[i] = request_from(url);
    assert_has(receive_until(fds[0], LAST_CHUNK), "HTTP/1.1 500 ");
    cr_assert_not(is_readable(fds[COUNT - 1]));
    for (size_t i = 1; i < COUNT; i++) {
        close(fds[i - 1]);
        assert_has(receive_until(fds[i], LAST_CHUNK), "HTTP/1.1 500 ");
    }
}
