/* The checksums of stored rows: XXH3, with the sum so far as the seed of each further part. */
#ifndef HISTORY_CHECKSUM_H
#define HISTORY_CHECKSUM_H

#include "base/scan.h"

int64_t checksum_add_portable(int64_t sum, settle_str bytes);
int64_t checksum_add_avx2(int64_t sum, settle_str bytes);

static inline int64_t
checksum_add(int64_t sum, settle_str bytes)
{
    return BEST_VERSION(checksum_add)(sum, bytes);
}

/* That of a column which may be NULL. It is 0 for no bytes, as SQL's NULL reads. */
static inline int64_t
checksum_of_optional(settle_str bytes)
{
    return bytes.size > 0 ? checksum_add(0, bytes) : 0;
}

/* Starts a sum from numbers, each as eight bytes with the lowest first. It overwrites them. */
int64_t checksum_start(int64_t *numbers, size_t count);

#define CHECKSUM_OF(...) \
    checksum_start((int64_t[]){__VA_ARGS__}, COUNT_OF(((int64_t[]){__VA_ARGS__})))

#endif
