/* Both ends of plain HTTP on loopback, to see the bytes that the command sends and serves. */
#ifndef CLI_SOCKET_H
#define CLI_SOCKET_H

#include "support/scratch.h"

int connect_to(const char *url);
void send_text(int fd, const char *text);

/* Reads up to and including `end`. */
const char *receive_until(int fd, const char *end);

/* Reads until the peer closes. `*error` is 0, or the errno with which that ended. */
const char *receive_all(int fd, int *error);

/* Whether there is something to read, or a client to accept, right now. */
bool is_readable(int fd);

struct listener {
    int fd;
    const char *url;
};

struct listener listen_on_loopback(void);

/* Takes one connection, and returns it with the whole of its request in `*request`. */
int accept_request(struct listener listener, const char **request);
void reply(int fd, int status, const char *body);

/* Both of those. Returns the request. */
const char *answer_request(struct listener listener, int status, const char *body);

#endif
