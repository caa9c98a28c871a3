/* Reads requests from a socket with llhttp, one at a time, and keeps nothing of them. */
#ifndef SERVE_REQUEST_H
#define SERVE_REQUEST_H

#include <llhttp.h>
#include <stdbool.h>

/* It must not move. */
struct request {
    llhttp_t parser;
    int fd;
    char header_name[sizeof "expect"]; /* as much as tells that one from the rest */
    size_t header_name_size;
    bool expects_continue;
    bool wants_no_body;
    bool keeps_alive;
};

enum request_progress { REQUEST_PARTIAL, REQUEST_WHOLE, REQUEST_MALFORMED, REQUEST_CLOSED };

void request_init(struct request *request, int fd);

/* Reads what has arrived. Whatever follows a whole request stays in the socket. */
enum request_progress request_read(struct request *request);

#endif
