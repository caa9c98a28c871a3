/* The listener on 127.0.0.1, and the one libuv loop that runs all its connections. */
#ifndef SERVE_SERVER_H
#define SERVE_SERVER_H

#include "serve/script.h"

/* Prints its URL, and serves until SIGINT or SIGTERM. Port 0 is a free one. Failure is reported. */
bool server_run(struct script *script, uint16_t port);

#endif
