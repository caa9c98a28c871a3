/* Where a request goes, apart from the dialect that it is written in. A new server is a row. */
#ifndef ENDPOINT_ENDPOINT_H
#define ENDPOINT_ENDPOINT_H

#include "endpoint/traits.h"
#include "endpoint/url.h"

/* How a server is asked in one dialect. */
struct route {
    /* Appends to the base URL, whose own path is `base_path`, the rest of the request's URL. */
    void (*write_path)(struct buf *url, settle_str base_path, settle_str model);
    const char *key_header;     /* The line that carries the key, up to the key. */
    const char *accept_header;  /* It names the framing in which answers come. */
    const char *version_header; /* NULL if the server wants none. */
};

struct endpoint {
    const char *domain; /* Its subdomains count too. */
    unsigned traits;
    const char *responses_path; /* A base URL that ends so is for openai-responses. May be NULL. */
    /* The rest is set only for a provider's own API, which other servers of its dialect copy. */
    settle_dialect dialect;
    const struct route *route;
    const char *base_url;
    /* In each list the first that is set counts. It ends at NULL. */
    const char *url_variables[3], *key_variables[3];
};

/* The API of a dialect's own provider; NULL for SETTLE_DIALECT_AUTO, and past the last dialect. */
const struct endpoint *endpoint_of_provider(settle_dialect dialect);

/* By the host; and by the model's name, since gateways pass its needs on. */
unsigned endpoint_traits(settle_str host, settle_str model);

/* The dialect to speak where the caller names none. `base` may be NULL, and the guess AUTO. */
settle_dialect endpoint_guess_dialect(const struct url *base, settle_str model);

/* Writes the URL to which requests are posted. */
void endpoint_write_url(struct buf *url, const struct route *route, const struct url *base,
                        settle_str model);

#endif
