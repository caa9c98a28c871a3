/* Numbers as bytes in a stated order, whatever the processor's own. */
#ifndef BASE_BYTES_H
#define BASE_BYTES_H

#include <stddef.h>
#include <stdint.h>

/* Up to eight bytes as a number, the first highest. */
static inline uint64_t
read_big_endian(const void *bytes, size_t size)
{
    uint64_t number = 0;

    for (size_t i = 0; i < size; i++)
        number = number << 8 | ((const unsigned char *)bytes)[i];
    return number;
}

static inline void
write_big_endian(void *bytes, size_t size, uint64_t number)
{
    for (size_t i = size; i-- > 0; number >>= 8)
        ((unsigned char *)bytes)[i] = (unsigned char)number;
}

/* The word that has the number's lowest byte first in memory. The same call turns it back. */
static inline uint64_t
to_little_endian(uint64_t number)
{
    return __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? __builtin_bswap64(number) : number;
}

#endif
