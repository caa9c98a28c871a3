#include "history/proxy.h"

#include "history/workers.h"

#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define SOCKET_NAME ".s.PGSQL.5432"

enum { DELAY_US = 40000 };

static struct plan {
    enum cut cut;
    atomic_int trips_left;
} * plan;

static struct sockaddr_un server_address;

static struct sockaddr_un
address_in(const char *folder)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};

    cr_assert_lt(snprintf(address.sun_path, sizeof address.sun_path, "%s/" SOCKET_NAME, folder),
                 (int)sizeof address.sun_path);
    return address;
}

static bool
pass_on(int to, const char *bytes, ssize_t size)
{
    return size > 0 && send(to, bytes, (size_t)size, MSG_NOSIGNAL) == size;
}

static void
cut_off(int client, int server, char *request, ssize_t size)
{
    if (plan->cut == CUT_AND_DELAY) {
        close(client);
        usleep(DELAY_US);
    }
    if (plan->cut != CUT_REQUEST && pass_on(server, request, size))
        recv(server, request, 1, 0);
}

static int
relay(int client, void *unused)
{
    int server = socket(AF_UNIX, SOCK_STREAM, 0);
    struct pollfd ends[] = {{client, POLLIN, 0}, {server, POLLIN, 0}};
    char bytes[1 << 16];

    (void)unused;
    if (connect(server, (struct sockaddr *)&server_address, sizeof server_address) != 0)
        return 1;
    while (poll(ends, COUNT_OF(ends), -1) > 0) {
        bool is_request = ends[0].revents != 0;
        ssize_t size = read(is_request ? client : server, bytes, sizeof bytes);
        bool is_goodbye = size <= 0 || bytes[0] == 'X';

        if (plan->cut == CUT_SILENTLY && is_request && !is_goodbye && --plan->trips_left <= 0) {
            while (plan->trips_left <= 0)
                usleep(DELAY_US);
            break;
        }
        if (plan->cut != CUT_SILENTLY && is_request && !is_goodbye && --plan->trips_left == 0) {
            cut_off(client, server, bytes, size);
            break;
        }
        if (!pass_on(is_request ? server : client, bytes, size))
            break;
    }
    return 0;
}

static int
serve(int listener, void *unused)
{
    (void)unused;
    (void)signal(SIGCHLD, SIG_IGN);
    for (int client; (client = accept(listener, NULL, NULL)) >= 0; close(client))
        start_worker(relay, client, NULL);
    return 1;
}

const char *
proxy_start(const char *url)
{
    const char *host = strstr(url, "?host=");
    struct sockaddr_un address = address_in(scratch_path("."));
    int listener = socket(AF_UNIX, SOCK_STREAM, 0);

    cr_assert_not_null(host);
    host += strlen("?host=");
    server_address = address_in(keep((settle_str){host, strcspn(host, "&")}));
    plan = shared_memory(sizeof *plan);
    cr_assert_eq(bind(listener, (struct sockaddr *)&address, sizeof address), 0);
    cr_assert_eq(listen(listener, SOMAXCONN), 0);
    start_worker(serve, listener, NULL);
    close(listener);
    return text_of("%s&host=%s", url, scratch_path("."));
}

void
proxy_plan(enum cut cut, int trip)
{
    plan->cut = cut;
    plan->trips_left = trip;
}

bool
proxy_has_cut(void)
{
    return atomic_exchange(&plan->trips_left, 0) <= 0;
}
