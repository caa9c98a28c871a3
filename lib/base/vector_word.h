/* The portable part of vector.h. */
#ifndef BASE_VECTOR_WORD_H
#define BASE_VECTOR_WORD_H

#include "base/bytes.h"

#define VECTOR_NAME(name) name##_portable
#define VECTOR_SIZE 8
#define EACH_BYTE(value) (UINT64_C(0x0101010101010101) * (unsigned char)(value))

typedef uint64_t vector;

ALWAYS_INLINE vector
vector_load(const char *at)
{
    vector word;

    memcpy(&word, at, sizeof word);
    return to_little_endian(word);
}

/* The `count` bytes before `end`, then zeros. It reads a whole vector that ends there. */
ALWAYS_INLINE vector
vector_load_last(const char *end, size_t count)
{
    return count > 0 ? vector_load(end - VECTOR_SIZE) >> 8 * (VECTOR_SIZE - count) : 0;
}

ALWAYS_INLINE void
vector_store(char *at, vector bytes)
{
    bytes = to_little_endian(bytes);
    memcpy(at, &bytes, sizeof bytes);
}

ALWAYS_INLINE vector
vector_zero(void)
{
    return 0;
}

/* Adds to `seen` the bits in which `a` and `b` differ. */
ALWAYS_INLINE vector
vector_note_difference(vector seen, vector a, vector b)
{
    return seen | (a ^ b);
}

ALWAYS_INLINE bool
vector_is_zero(vector bytes)
{
    return bytes == 0;
}

ALWAYS_INLINE uint64_t
vector_high(vector bytes)
{
    return (bytes & EACH_BYTE(0x80)) * UINT64_C(0x0002040810204081) >> 56;
}

/* Bytes less than `limit`, which is at most 0x80. */
ALWAYS_INLINE uint64_t
vector_below(vector bytes, unsigned char limit)
{
    return vector_high(~(((bytes & EACH_BYTE(0x7f)) + EACH_BYTE(0x80 - limit)) | bytes));
}

ALWAYS_INLINE uint64_t
vector_same(vector a, vector b)
{
    return vector_below(a ^ b, 1);
}

ALWAYS_INLINE uint64_t
vector_equal(vector bytes, char value)
{
    return vector_same(bytes, EACH_BYTE(value));
}

ALWAYS_INLINE uint64_t
vector_digits(vector bytes)
{
    return vector_below(bytes ^ EACH_BYTE('0'), 10);
}

ALWAYS_INLINE uint64_t
vector_hex_digits(vector bytes)
{
    vector letters = (bytes | EACH_BYTE(0x20)) ^ EACH_BYTE('a' - 1);

    return vector_digits(bytes) | (vector_below(letters, 7) & ~vector_below(letters, 1));
}

/* The bytes that cannot stand for themselves in a JSON string. */
ALWAYS_INLINE uint64_t
vector_string_stops(vector bytes)
{
    return vector_below(bytes ^ EACH_BYTE(0x02), 0x21) | vector_equal(bytes, '\\');
}

/* Those, and the bytes past ASCII. */
ALWAYS_INLINE uint64_t
vector_ascii_string_stops(vector bytes)
{
    return vector_string_stops(bytes) | vector_high(bytes);
}

/*
 * Where bytes that follow a whole character may not be UTF-8: at the fault, or up to three bytes
 * after it. The caller takes a closer look, so here it is enough to doubt all that is not ASCII.
 */
ALWAYS_INLINE uint64_t
vector_doubtful_utf8(vector bytes)
{
    return vector_high(bytes);
}

#endif
