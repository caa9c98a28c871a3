/* The checksums of stored rows: the 64 bits of XXH3. */
#ifndef HISTORY_CHECKSUM_H
#define HISTORY_CHECKSUM_H

#include "base/bytes.h"
#include "base/scan.h"

int64_t checksum_xxh3_portable(settle_str bytes);
int64_t checksum_xxh3_avx2(settle_str bytes);
int64_t checksum_xxh3_neon(settle_str bytes);

/* It is 0 for no bytes, so that a column and its checksum may both be NULL. */
static inline int64_t
checksum_of_bytes(settle_str bytes)
{
    return bytes.size > 0 ? BEST_VERSION(checksum_xxh3)(bytes) : 0;
}

/* That of numbers, each as eight bytes with the lowest first. It overwrites them. */
static inline int64_t
checksum_of_numbers(int64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        numbers[i] = (int64_t)to_little_endian((uint64_t)numbers[i]);
    return checksum_of_bytes((settle_str){(const char *)numbers, count * sizeof *numbers});
}

/* That of a row, whose strings are given by their own checksums. */
#define CHECKSUM_OF(...) \
    checksum_of_numbers((int64_t[]){__VA_ARGS__}, COUNT_OF(((int64_t[]){__VA_ARGS__})))

#endif
