/* One client's socket, as it reads requests and plays responses. It never blocks. */
#ifndef SERVE_CONNECTION_H
#define SERVE_CONNECTION_H

#include "serve/script.h"

#include <uv.h>

enum { READ_SIZE = 64 * 1024 };

/* What all connections share. It outlives them. */
struct connections {
    struct script *script;
    void (*on_close)(void *user); /* called once for each that was accepted */
    void *user;
    char read_buffer[READ_SIZE];
};

/* Takes the client that the listener has announced. The connection frees itself when it ends. */
void connection_accept(struct connections *shared, uv_stream_t *listener);

/* Ends the connection that one of the loop's handles belongs to. */
void connection_close(uv_handle_t *handle);

#endif
