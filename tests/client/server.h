/* A loopback HTTP server in threads of the test's own process, and a client for it. */
#ifndef CLIENT_SERVER_H
#define CLIENT_SERVER_H

#include "turn/replies.h"

#include <stdatomic.h>

enum afterwards { KEEP_OPEN, CLOSE, RESET };

struct response {
    settle_str bytes;
    enum afterwards afterwards;
};

/*
 * Gets a whole request, and how many came before it. It runs in a server's thread, so it may use
 * only strings that were made beforehand.
 */
typedef struct response respond_fn(const char *request, int number, void *user);

struct server {
    const char *url;
    atomic_int requests, connections;
};

/* It runs until the process ends. */
struct server *server_start(respond_fn *respond, void *user);

/* A server that gives these in order, and then the last again. They end at one without bytes. */
struct server *server_playing(const struct response *script);

#define PLAYING(...) server_playing((const struct response[]){__VA_ARGS__, {{NULL, 0}, CLOSE}})
#define THEN(text, afterwards)   \
    {                            \
        str_of(text), afterwards \
    }
#define WITH(text) THEN(text, KEEP_OPEN)

/* What a test of the client works with. Its backoff is short, and its environment empty. */
extern struct live {
    settle_config *config;
    settle_history *history;
    settle_client *client;
    settle_turn *turn;
} live;

void live_init(void);
void live_fini(void);
void live_use(const char *url);
settle_turn *live_turn(const char *conversation, const char *prompt);

/* Runs a new `live.turn`. */
settle_status live_run(void);

/* The fault that an attempt of `live.turn` must have had. */
settle_fault_kind fault_at(size_t attempt);

/* The turn has committed, with so many attempts. */
void assert_commit(const settle_turn *turn, size_t attempts);

void live_set(settle_option option, int64_t value);

#endif
