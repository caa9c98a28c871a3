/* Waiting on a socket that a library owns, and keeps in non-blocking mode. */
#ifndef OS_SOCKET_WAIT_H
#define OS_SOCKET_WAIT_H

#include <stdbool.h>
#include <stdint.h>

enum { SOCKET_CAN_READ = 1, SOCKET_CAN_WRITE = 2 };

/* Waits for any of these bits, or an error on the socket. It gives false if the time runs out. */
bool socket_wait(int socket, unsigned wanted, int64_t timeout_ms);

/*
 * Lets each send take this long to hand over all that it can, where the system has a safe way; or
 * with 0, makes the socket non-blocking again. A receive then blocks for a millisecond at most.
 */
void socket_prolong_sends(int socket, int duration_ms);

#endif
