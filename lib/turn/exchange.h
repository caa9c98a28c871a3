/* The exchange under way: one request, the stream for its response, and their timeouts. */
#ifndef TURN_EXCHANGE_H
#define TURN_EXCHANGE_H

#include "config/config.h"
#include "plan/rendering.h"
#include "stream/stream.h"
#include "turn/attempts.h"

/* A host's clock that is past this counts from the Unix epoch. */
#define YEAR_2001_MS INT64_C(1000000000000)

struct exchange;

struct exchange_terms {
    const settle_config *config;
    const struct model *model;
    settle_str fresh_key;         /* Unless it is empty, it replaces the model's own. */
    struct stream_options stream; /* The exchange fills in what the config and the model decide. */
    struct setup setup;           /* It has the tools that the request declares. */
    settle_event_fn *on_event;
    void *user;
};

/* Makes the request. It takes over `body`, also on failure. */
settle_status exchange_open(struct exchange **out, const struct exchange_terms *terms,
                            struct rendering *body);

/* Adds what the request hook gave, and any signature. SETTLE_ERR_USAGE comes with words. */
settle_status exchange_sign(struct exchange *exchange, const settle_hook_answer *answer,
                            int64_t unix_ms, struct buf *error);

/* Makes the stream, and starts the timeouts, as the request is about to be sent. */
settle_status exchange_start(struct exchange *exchange, int64_t now_ms);

/* The token limit that the request has, or 0. */
int64_t exchange_limit(const struct exchange *exchange);

/* Frees it, and its stream unless that was taken. It gives no events. */
void exchange_free(struct exchange *exchange);

const settle_request *exchange_request(const struct exchange *exchange);

/* NULL before the start, and once it has been taken. */
settle_stream *exchange_stream(const struct exchange *exchange);

/* Takes back what its stream has shown, unless the stream was taken. */
void exchange_retract(struct exchange *exchange);

/* Makes the stream, which has ended, the caller's. */
settle_stream *exchange_take_stream(struct exchange *exchange);

/*
 * Notes what has arrived, and ends the stream if a timeout has passed. Says whether it has ended.
 */
bool exchange_watch(struct exchange *exchange, int64_t now_ms);

/* When the next timeout passes; INT64_MAX if there is none. */
int64_t exchange_deadline(const struct exchange *exchange);

/* As of the last exchange_watch(). */
struct timing exchange_timing(const struct exchange *exchange);

#endif
