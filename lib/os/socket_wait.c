#include "os/socket_wait.h"

#include "os/clock.h"

#include <errno.h>

#ifdef _WIN32
#include <winsock2.h>
#define poll WSAPoll
typedef SOCKET native_socket;
#else
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/time.h>
typedef int native_socket;
#endif

bool
socket_wait(int socket, unsigned wanted, int64_t timeout_ms)
{
    struct pollfd entry = {.fd = (native_socket)socket,
                           .events = (short)((wanted & SOCKET_CAN_READ ? POLLIN : 0) |
                                             (wanted & SOCKET_CAN_WRITE ? POLLOUT : 0))};
    int64_t end_ms = monotonic_ms() + timeout_ms;

    for (int64_t left_ms = timeout_ms; left_ms > 0; left_ms = end_ms - monotonic_ms()) {
        int count = poll(&entry, 1, left_ms < INT32_MAX ? (int)left_ms : INT32_MAX);

        if (count != 0 && (count > 0 || errno != EINTR))
            return count > 0;
    }
    return false;
}

void
socket_prolong_sends(int socket, int duration_ms)
{
#ifdef _WIN32
    (void)socket, (void)duration_ms; /* A send that times out there leaves the socket unusable. */
#else
    const struct timeval sending = {duration_ms / 1000, (suseconds_t)(duration_ms % 1000 * 1000)};
    const struct timeval receiving = {0, 1000};
    int flags = fcntl(socket, F_GETFL);
    bool is_bounded =
        duration_ms > 0 &&
        setsockopt(socket, SOL_SOCKET, SO_SNDTIMEO, &sending, sizeof sending) == 0 &&
        setsockopt(socket, SOL_SOCKET, SO_RCVTIMEO, &receiving, sizeof receiving) == 0;

    if (flags >= 0)
        fcntl(socket, F_SETFL, is_bounded ? flags & ~O_NONBLOCK : flags | O_NONBLOCK);
#endif
}
