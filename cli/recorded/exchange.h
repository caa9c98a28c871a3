/* A request and its response, as a HAR file, a cassette or curl's log has them. */
#ifndef RECORDED_EXCHANGE_H
#define RECORDED_EXCHANGE_H

#include "recorded/problem.h"
#include "recorded/secrets.h"

/* exchange_release() makes a zeroed one empty. */
struct exchange {
    settle_str method, url; /* These are borrowed, and may be empty. */
    struct bytes request_body;
    struct secrets secrets;
    int status;
    struct bytes headers; /* the response's, as whole lines */
    struct bytes body;
    struct problem problem;
    bool is_cut; /* The file ends inside it, so that calls may be missing, whatever it is. */
};

/* Leaves out a header that HTTP could not carry, or that sets a cookie. */
void exchange_add_header(struct exchange *exchange, settle_str name, settle_str value);

/* The value of the response's first header of that name, or else nothing. */
settle_str exchange_header(const struct exchange *exchange, const char *name);

/* Gives the response as `curl -i` would have saved it, with the request's secrets masked. */
void exchange_save(struct exchange *exchange, struct bytes *saved);

void exchange_release(struct exchange *exchange);

/* By its method alone, so that no other bodies need be decoded. */
bool exchange_may_be_model_call(const struct exchange *exchange);

/* Whether it asked a model for an answer, by its URL and its two bodies. */
bool exchange_is_model_call(const struct exchange *exchange);

#endif
