#include "cli/socket.h"

#include <errno.h>
#include <netinet/in.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

static struct sockaddr_in
loopback(long port)
{
    return (struct sockaddr_in){.sin_family = AF_INET,
                                .sin_port = htons((uint16_t)port),
                                .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
}

/* Accepted sockets inherit the timeout. */
static int
new_socket(void)
{
    const struct timeval patience = {.tv_sec = 60};
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

    cr_assert_geq(fd, 0, "%s", strerror(errno));
    cr_assert_eq(setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience), 0);
    return fd;
}

int
connect_to(const char *url)
{
    struct sockaddr_in address = loopback(strtol(strrchr(url, ':') + 1, NULL, 10));
    int fd = new_socket();

    cr_assert_eq(connect(fd, (struct sockaddr *)&address, sizeof address), 0);
    return fd;
}

void
send_text(int fd, const char *text)
{
    cr_assert_eq(send(fd, text, strlen(text), MSG_NOSIGNAL), (ssize_t)strlen(text));
}

static const char *
keep_received(struct buf *received)
{
    const char *text = keep(buf_str(received));

    buf_fini(received);
    return text;
}

static bool
receive_byte(int fd, struct buf *received)
{
    char byte;

    if (recv(fd, &byte, 1, 0) != 1)
        return false;
    buf_add_char(received, byte);
    return true;
}

const char *
receive_until(int fd, const char *end)
{
    struct buf received = {0};

    while (!str_ends(buf_str(&received), end) && receive_byte(fd, &received))
        continue;
    cr_assert(str_ends(buf_str(&received), end), "it ended after: %s", buf_text(&received));
    return keep_received(&received);
}

const char *
receive_all(int fd, int *error)
{
    struct buf received = {0};
    char piece[4096];
    ssize_t size;

    while ((size = recv(fd, piece, sizeof piece, 0)) > 0)
        buf_add(&received, (settle_str){piece, (size_t)size});
    *error = size < 0 ? errno : 0;
    close(fd);
    return keep_received(&received);
}

bool
is_readable(int fd)
{
    return poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, 0) == 1;
}

struct listener
listen_on_loopback(void)
{
    struct sockaddr_in address = loopback(0);
    socklen_t size = sizeof address;
    int fd = new_socket();

    cr_assert_eq(bind(fd, (struct sockaddr *)&address, size), 0);
    cr_assert_eq(listen(fd, 8), 0);
    cr_assert_eq(getsockname(fd, (struct sockaddr *)&address, &size), 0);
    return (struct listener){fd, text_of("http://127.0.0.1:%u", ntohs(address.sin_port))};
}

int
accept_request(struct listener listener, const char **request)
{
    int fd = accept4(listener.fd, NULL, NULL, SOCK_CLOEXEC);
    struct buf received = {0};
    const char *length;

    cr_assert_geq(fd, 0, "no request came");
    buf_add_text(&received, receive_until(fd, "\r\n\r\n"));
    length = strcasestr(buf_text(&received), "\r\ncontent-length:");
    cr_assert_not_null(length);
    for (long left = strtol(strchr(length, ':') + 1, NULL, 10); left > 0; left--)
        cr_assert(receive_byte(fd, &received));
    *request = keep_received(&received);
    return fd;
}

void
reply(int fd, int status, const char *body)
{
    send_text(fd,
              text_of("HTTP/1.1 %d Status\r\nConnection: close\r\nContent-Length: %zu\r\n\r\n%s",
                      status, strlen(body), body));
    close(fd);
}

const char *
answer_request(struct listener listener, int status, const char *body)
{
    const char *request;

    reply(accept_request(listener, &request), status, body);
    return request;
}
