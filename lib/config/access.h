/* How a model's requests get in: their headers, key or signature, and the secrets in those. */
#ifndef CONFIG_ACCESS_H
#define CONFIG_ACCESS_H

#include "config/location.h"
#include "config/sigv4.h"

#include <settle/turn.h>

/* Where a missing URL or key may come from. */
struct key_source {
    struct environment environment;
    const struct location *first; /* That of the config's first model; NULL for itself. */
};

/* Only access.c touches the fields. Zeroed, it is ready for access_init() or access_fini(). */
struct access {
    const struct location *location;
    const char *model;
    struct environment environment;
    bool needs_key;
    bool may_have_key;                  /* Its requests carry something that looks like one. */
    settle_str key;                     /* Empty if it has none. */
    settle_str key_header;              /* The line that carries it, up to the key. */
    struct aws_credentials credentials; /* They sign a request that has no key. */
    struct buf headers;                 /* All but the key's. */
    struct buf secrets;
    struct buf betas; /* JSON strings, from a beta header that the server wants in the body. */
};

/* `location` is borrowed, and the rest copied into `arena`. SETTLE_ERR_USAGE comes with words. */
settle_status access_init(struct access *access, const settle_model *given,
                          const struct location *location, struct key_source source,
                          struct arena *arena, struct buf *error);
void access_fini(struct access *access);

/* The parameters, as a JSON object in `arena`, that stand for some of its headers; or nothing. */
settle_str access_params(const struct access *access, struct arena *arena);

/* SETTLE_ERR_USAGE, with words, if it lacks what a request needs. A hook may yet bring a key. */
settle_status access_check(const struct access *access, bool has_hook, struct buf *error);

/* One request's headers and secrets, as lists. Its owner frees them, and checks their failures. */
struct pass {
    struct buf headers, secrets;
};

/* Fills a zeroed pass. `fresh_key`, unless it is empty, replaces the model's own. */
void access_open(const struct access *access, settle_str fresh_key, struct pass *pass,
                 struct arena *arena);

/*
 * Adds what the request hook gave, and then signs `request` if its server takes signatures and it
 * has no key. SETTLE_ERR_USAGE comes with words.
 */
settle_status access_complete(const struct access *access, const settle_hook_answer *answer,
                              const settle_request *request, int64_t unix_ms, struct pass *pass,
                              struct arena *arena, struct buf *error);

#endif
