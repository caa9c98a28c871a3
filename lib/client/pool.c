#include "client/pool.h"

#include <stdlib.h>

struct pool {
    CURLSH *share;
    size_t holders;
};

struct pool *
pool_new(void)
{
    struct pool *pool = malloc(sizeof *pool);

    if (!pool)
        return NULL;
    *pool = (struct pool){curl_share_init(), 1};
    if (curl_share_setopt(pool->share, CURLSHOPT_SHARE, CURL_LOCK_DATA_CONNECT) != CURLSHE_OK) {
        pool_release(pool);
        return NULL;
    }
    return pool;
}

struct pool *
pool_join(struct pool *pool, CURL *easy)
{
    curl_easy_setopt(easy, CURLOPT_SHARE, pool->share);
    pool->holders++;
    return pool;
}

void
pool_release(struct pool *pool)
{
    if (!pool || --pool->holders > 0)
        return;
    curl_share_cleanup(pool->share);
    free(pool);
}
