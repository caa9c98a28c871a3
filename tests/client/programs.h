/* The other programs that tests of the client run, among them a server of TLS and HTTP/2. */
#ifndef CLIENT_PROGRAMS_H
#define CLIENT_PROGRAMS_H

#include <sys/types.h>

struct program {
    pid_t pid;
    int input, output;
};

/* Starts a shell command on two pipes. It is to end when its input is closed. */
struct program program_start(const char *command);

/* Closes its input, checks that it ends well, and returns the rest of its output. */
const char *program_finish(struct program program);

/* Both of those. */
const char *program_run(const char *command);

/* Makes a certificate for 127.0.0.1 in a scratch file of that name, and returns its path. */
const char *certificate_new(const char *name);

struct tls_server {
    struct program program; /* Its output is described in tls_server.mjs, as are the actions. */
    const char *url;
};

/* Its answer says "ok". `actions` has spaces between them. */
struct tls_server tls_server_start(const char *certificate, const char *actions);

#endif
