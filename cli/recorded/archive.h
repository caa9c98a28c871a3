/* The exchanges in a HAR file, or in a cassette of vcrpy, Ruby's VCR, go-vcr or httpmock. */
#ifndef RECORDED_ARCHIVE_H
#define RECORDED_ARCHIVE_H

#include "recorded/exchange.h"
#include "recorded/tree.h"

struct archive {
    const struct node *document;
    const struct node *entry;    /* the next; where requests have a list of their own, a request */
    const struct node *response; /* the next, where responses have one */
    uint64_t allowance;          /* for bodies in gzip */
};

/* Whether the tree, or as much as there is of it, is such a file's. */
bool archive_is_in(const struct tree *tree);

/* The tree is borrowed. */
struct archive archive_open(const struct tree *tree, uint64_t allowance);

/* Fills an empty exchange, which may have a problem of its own. Returns false past the last. */
bool archive_next(struct archive *archive, struct exchange *exchange);

#endif
