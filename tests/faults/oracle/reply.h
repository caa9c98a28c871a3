/* What a server and its network do with one request, by the dice. */
#ifndef ORACLE_REPLY_H
#define ORACLE_REPLY_H

#include "base/buf.h"
#include "oracle/dice.h"

#include <settle/fault.h>

/* Every error, and every answer that must be discarded, has this word in it; nothing else does. */
#define SPOILT "SPOILT"

/* The key that requests carry, and that errors echo. */
#define DUMMY_KEY "dummy-key-0123456789"

enum closing {
    CLOSING_CLEAN,
    CLOSING_RESET,
    CLOSING_NEVER /* it falls silent */
};

struct reply {
    int status;              /* 0 if no connection is made */
    const char *retry_after; /* or NULL */
    struct buf body;         /* as far as it gets through */
    enum closing closing;
    bool is_good; /* a whole, valid answer */
    bool leaves_server_call;
    bool is_error; /* an HTTP error, with all its words */
};

/* `serial` is new each time. The caller releases the body. */
struct reply compose_reply(struct dice *dice, const settle_attempt *attempt, size_t request_size,
                           size_t serial);

#endif
