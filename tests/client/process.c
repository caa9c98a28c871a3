/* A client in its host's process: descriptors, signals, children and the environment. */
#include "client/programs.h"
#include "client/server.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

TestSuite(process, .init = live_init, .fini = live_fini, .timeout = 120);

enum { MOST_FILES = 128 };

static bool
is_connected_to(int fd, const struct server *server)
{
    struct sockaddr_in peer = {0};

    return getpeername(fd, (struct sockaddr *)&peer, &(socklen_t){sizeof peer}) == 0 &&
           peer.sin_family == AF_INET &&
           str_ends(str_of(server->url), text_of(":%d", ntohs(peer.sin_port)));
}

Test(process, connections_close_on_exec)
{
    struct server *server = PLAYING(WITH(says("ok")));
    int count = 0;

    live_use(server->url);
    ASSERT_OK(live_run());
    for (int fd = 0; fd < MOST_FILES; fd++)
        if (is_connected_to(fd, server)) {
            cr_assert(fcntl(fd, F_GETFD) & FD_CLOEXEC);
            count++;
        }
    cr_assert_eq(count, 1);
}

Test(process, running_out_of_descriptors_says_so)
{
    int held[MOST_FILES], count = 0;
    settle_client *second;
    struct rlimit limit;

    live_use(PLAYING(WITH(says("ok")))->url);
    cr_assert_eq(getrlimit(RLIMIT_NOFILE, &limit), 0);
    cr_assert_eq(setrlimit(RLIMIT_NOFILE, &(struct rlimit){MOST_FILES, limit.rlim_max}), 0);
    while ((held[count] = dup(STDERR_FILENO)) >= 0)
        count++;
    ASSERT_STATUS(settle_client_new(&second), SETTLE_ERR_SYSTEM);
    ASSERT_STATUS(live_run(), SETTLE_ERR_FAULT);
    while (count > 0)
        close(held[--count]);
    cr_assert_eq(fault_at(0), SETTLE_FAULT_CONNECT);
    assert_has(settle_turn_error(live.turn), "too many open files");
    ASSERT_OK(live_run());
}

Test(process, a_closed_standard_stream_is_never_taken)
{
    struct server *server = PLAYING(WITH(says("ok")));

    live_use(server->url);
    settle_client_free(live.client);
    close(STDIN_FILENO);
    ASSERT_OK(settle_client_new(&live.client));
    ASSERT_OK(live_run());
    cr_assert_eq(read(STDIN_FILENO, &(char){0}, 1), 0);
}

/* The server is another process, since a child of one with threads could inherit a held lock. */
Test(process, a_forked_child_makes_its_own_connections)
{
    const char *certificate = certificate_new("own");
    struct tls_server server = tls_server_start(certificate, "");

    live_use(server.url);
    ASSERT_OK(settle_client_set_ca_file(live.client, certificate));
    ASSERT_OK(live_run());
    for (int child_runs = 0; child_runs < 2; child_runs++) {
        settle_turn *turn = live_turn("child", "hi");
        pid_t child = fork();
        int status;

        if (child == 0) {
            status = child_runs ? (int)settle_client_run(live.client, turn) : 0;
            settle_client_free(live.client);
            _exit(status);
        }
        settle_turn_free(turn);
        cr_assert_eq(waitpid(child, &status, 0), child);
        cr_assert_eq(status, 0);
        ASSERT_OK(live_run());
    }
    assert_str(str_of(program_finish(server.program)), "1:2.0 1:2.0 2:2.0 1:2.0");
}

Test(process, a_server_that_leaves_in_mid_request_raises_no_sigpipe)
{
    const char *certificate = certificate_new("own");
    struct tls_server server = tls_server_start(certificate, "drop close drop close");

    signal(SIGPIPE, SIG_DFL);
    live_use(server.url);
    ASSERT_OK(settle_client_set_ca_file(live.client, certificate));
    live.turn = live_turn("main", repeated("word ", 1000000));
    ASSERT_OK(settle_client_run(live.client, live.turn));
    assert_commit(live.turn, 5);
    program_finish(server.program);
}

/* No proxy here has a host's name, even as libcurl misreads it, so none is looked up. */
Test(process, no_part_of_a_proxys_password_is_quoted)
{
    struct server *closer = PLAYING(THEN("", CLOSE));
    const char *address = closer->url + strlen("http://");
    const char *proxies[] = {
        text_of("socks6://me:hush@%s", address),
        text_of("http://me:hush#1@%s", address),
        text_of("http://me:hush/1@%s", address),
        text_of("http://me:hush%s @%s", repeated("!", 300), address),
    };

    live_use(closer->url);
    live_set(SETTLE_OPTION_BACKOFFS, 0);
    for (size_t i = 0; i < COUNT_OF(proxies); i++) {
        cr_assert_eq(setenv(i % 2 ? "http_proxy" : "ALL_PROXY", proxies[i], 1), 0);
        ASSERT_STATUS(live_run(), SETTLE_ERR_FAULT);
        assert_lacks(settle_turn_error(live.turn), "hush");
        assert_has(settle_turn_error(live.turn), "proxy variable");
        cr_assert_eq(clearenv(), 0);
    }
}
