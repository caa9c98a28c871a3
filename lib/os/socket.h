/* Sockets, and the room that a process has for them. */
#ifndef OS_SOCKET_H
#define OS_SOCKET_H

#include <stdbool.h>
#include <uv.h>

/* Enough for an event loop, or for a name lookup and a connection. */
enum { SPARE_DESCRIPTORS = 8 };

#ifdef _WIN32

static inline uv_os_sock_t
socket_open(int family, int type, int protocol)
{
    return WSASocketW(family, type, protocol, NULL, 0,
                      WSA_FLAG_OVERLAPPED | WSA_FLAG_NO_HANDLE_INHERIT);
}

static inline void
socket_close(uv_os_sock_t socket)
{
    closesocket(socket);
}

static inline bool
socket_lacked_descriptor(void)
{
    return WSAGetLastError() == WSAEMFILE;
}

static inline bool
descriptors_are_spare(void)
{
    return true;
}

#else

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* Like socket(), but no program that the process runs inherits it. */
static inline uv_os_sock_t
socket_open(int family, int type, int protocol)
{
#ifdef SOCK_CLOEXEC
    return socket(family, type | SOCK_CLOEXEC, protocol);
#else
    int opened = socket(family, type, protocol);

    if (opened >= 0)
        fcntl(opened, F_SETFD, FD_CLOEXEC);
    return opened;
#endif
}

static inline void
socket_close(uv_os_sock_t socket)
{
    close(socket);
}

/* Whether the call that has just failed did so because too many files are open. */
static inline bool
socket_lacked_descriptor(void)
{
    return errno == EMFILE || errno == ENFILE;
}

/*
 * Whether the process can open SPARE_DESCRIPTORS more files. A standard stream that is closed keeps
 * what is opened in its place, as with SQLite: libuv aborts if it gets such a descriptor, and a
 * socket there would send the server whatever the host prints.
 */
static inline bool
descriptors_are_spare(void)
{
    int held[SPARE_DESCRIPTORS], count = 0, opened = 0;
    bool are_spare;

    while (count < SPARE_DESCRIPTORS && (opened = open("/dev/null", O_RDONLY | O_CLOEXEC)) >= 0)
        if (opened > STDERR_FILENO)
            held[count++] = opened;
    are_spare = opened >= 0 || !socket_lacked_descriptor();
    while (count > 0)
        close(held[--count]);
    return are_spare;
}

#endif

#endif
