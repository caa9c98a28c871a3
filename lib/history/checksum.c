/* xxHash chooses its instructions when it is compiled, so this is a vector source. */
#include "history/checksum.h"

#include "base/vector.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

int64_t
VECTOR_NAME(checksum_xxh3)(settle_str bytes)
{
    return (int64_t)XXH3_64bits(bytes.data, bytes.size);
}
