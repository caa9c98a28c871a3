/*
 * A run of bytes that is compared at once: 32 with AVX2, 16 with NEON, or 8 in a word. Code written
 * on this is compiled for words and again for the processor's vectors (see lib/meson.build), and
 * VECTOR_NAME keeps the two apart.
 *
 * A test gives a mask with one bit for each byte, the first byte's lowest.
 */
#ifndef BASE_VECTOR_H
#define BASE_VECTOR_H

#include "base/str.h"

#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define NEVER_INLINE __attribute__((noinline))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

#if defined(VECTOR_AVX2)
#include "base/vector_avx2.h"
#elif defined(VECTOR_NEON)
#include "base/vector_neon.h"
#else
#include "base/vector_word.h"
#endif

/* The index of the lowest bit; VECTOR_SIZE if there is none. */
ALWAYS_INLINE size_t
mask_first(uint64_t mask)
{
    return (size_t)__builtin_ctzll(mask | UINT64_C(1) << VECTOR_SIZE);
}

/* The bits of the first `count` bytes. */
ALWAYS_INLINE uint64_t
mask_below(size_t count)
{
    return (UINT64_C(1) << count) - 1;
}

/* How many bytes at the end of a vector of good UTF-8 begin a character that goes on past it. */
ALWAYS_INLINE size_t
unfinished_size(const char *at)
{
    const unsigned char *end = (const unsigned char *)at + VECTOR_SIZE;

    return (end[-1] >= 0xc0) + 2U * (end[-2] >= 0xe0) + 3U * (end[-3] >= 0xf0);
}

/* The bytes that may be read. Loads give zeros for what lies past `end`. */
struct bounds {
    const char *start;
    const char *end;
};

ALWAYS_INLINE vector
vector_load_within(const char *at, struct bounds bounds)
{
    char padded[VECTOR_SIZE];

    if (LIKELY(bounds.end - at >= VECTOR_SIZE))
        return vector_load(at);
    if (LIKELY(bounds.end - bounds.start >= VECTOR_SIZE))
        return vector_load_last(bounds.end, (size_t)(bounds.end - at));
    memset(padded, 0, sizeof padded);
    memcpy(padded, at, (size_t)(bounds.end - at));
    return vector_load(padded);
}

#endif
