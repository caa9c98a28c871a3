/* xxHash chooses its instructions when it is compiled, so this file is one of the vector sources.
 */
#include "history/checksum.h"

#include "base/vector.h"

#include <endian.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

int64_t
VECTOR_NAME(checksum_add)(int64_t sum, settle_str bytes)
{
    return (int64_t)XXH3_64bits_withSeed(bytes.data, bytes.size, (uint64_t)sum);
}

#ifndef VECTOR_AVX2
int64_t
checksum_start(int64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        numbers[i] = (int64_t)htole64((uint64_t)numbers[i]);
    return (int64_t)XXH3_64bits(numbers, count * sizeof *numbers);
}
#endif
