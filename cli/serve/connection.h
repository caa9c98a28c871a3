/* One client's socket, as it reads a request and plays a response. It never blocks. */
#ifndef SERVE_CONNECTION_H
#define SERVE_CONNECTION_H

#include "serve/request.h"
#include "serve/script.h"

/* What a connection waits for before it can advance. */
enum wait { WAIT_READABLE, WAIT_WRITABLE, WAIT_PACE, WAIT_HANGUP, WAIT_TO_CLOSE };

/* It must not move. */
struct connection {
    int fd;
    struct request request;
    const struct response *response; /* NULL while a request is read */
    size_t sent, pauses_passed;
    bool is_resetting;
};

void connection_init(struct connection *connection, int fd);
enum wait connection_advance(struct connection *connection, struct script *script);

#endif
