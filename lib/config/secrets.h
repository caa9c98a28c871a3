/*
 * Finds what has to be masked wherever a server or a transport echoes it. Each call appends to
 * `found`, a list of settle_str, which point into the call's text or into `arena`.
 */
#ifndef CONFIG_SECRETS_H
#define CONFIG_SECRETS_H

#include "config/environment.h"

/* An empty one is left out. */
void secrets_add(struct buf *found, settle_str secret);

/* A header's key or token, or the value of each of its cookies. */
void secrets_find_in_header(struct buf *found, const char *line);

/* The values in a URL's query whose names suggest a key, as they are sent and as they are read. */
void secrets_find_in_query(struct buf *found, settle_str query, struct arena *arena);

/* The passwords in the proxy variables, the process's too: HTTP clients obey those anyway. */
void secrets_find_in_proxies(struct buf *found, struct environment environment,
                             struct arena *arena);

#endif
