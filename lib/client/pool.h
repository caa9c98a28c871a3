/*
 * The connections that transfers share. libcurl cannot be told to leave one connection alone, and
 * closing it would break the other streams on it. So after a stall the whole pool is retired: its
 * transfers go on, later ones get a new pool, and its connections close with its last transfer.
 */
#ifndef CLIENT_POOL_H
#define CLIENT_POOL_H

#include <curl/curl.h>

struct pool;

/* Its caller holds it once. It is NULL without memory. */
struct pool *pool_new(void);

/* Has the handle use the pool, and holds the pool once more, for as long as the handle lives. */
struct pool *pool_join(struct pool *pool, CURL *easy);

/* The last release closes the connections. NULL is harmless. */
void pool_release(struct pool *pool);

#endif
