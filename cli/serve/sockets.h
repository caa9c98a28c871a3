/* What the server needs of a socket, and libuv does not have. */
#ifndef SERVE_SOCKETS_H
#define SERVE_SOCKETS_H

#include <stdbool.h>
#include <uv.h>

#ifdef _WIN32

/* With no buffer of the system's, a write ends only once the peer has its bytes. */
static inline void
socket_prepare_for_reset(const uv_tcp_t *tcp)
{
    static const int no_bytes = 0;

    setsockopt(tcp->socket, SOL_SOCKET, SO_SNDBUF, (const char *)&no_bytes, sizeof no_bytes);
}

static inline bool
socket_has_delivered_all(const uv_tcp_t *tcp)
{
    (void)tcp;
    return true;
}

#else

#include <sys/ioctl.h>

/* Call it before the writes that socket_has_delivered_all() is to know of. */
static inline void
socket_prepare_for_reset(const uv_tcp_t *tcp)
{
    (void)tcp;
}

/* Whether the peer has all of the writes that have ended. A reset would discard the rest. */
static inline bool
socket_has_delivered_all(const uv_tcp_t *tcp)
{
    uv_os_fd_t fd = -1;
    int bytes_left = 0;

    uv_fileno((const uv_handle_t *)tcp, &fd);
#ifdef SO_NWRITE
    getsockopt(fd, SOL_SOCKET, SO_NWRITE, &bytes_left, &(socklen_t){sizeof bytes_left});
#else
    ioctl(fd, TIOCOUTQ, &bytes_left);
#endif
    return bytes_left == 0;
}

#endif

#endif
