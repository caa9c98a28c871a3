/* The AVX2 part of vector.h. vector_word.h says what each function does. */
#ifndef BASE_VECTOR_AVX2_H
#define BASE_VECTOR_AVX2_H

#include "base/utf8_pairs.h"

#include <immintrin.h>

#define VECTOR_NAME(name) name##_avx2
#define VECTOR_SIZE 32
#define EACH_BYTE(value) _mm256_set1_epi8((char)(value))

typedef __m256i vector;

/* The rows of a table of shuffles, one for each mask of eight bits. */
#define MASKS4(row, m) row(m), row((m) + 1), row((m) + 2), row((m) + 3)
#define MASKS16(row, m) \
    MASKS4(row, m), MASKS4(row, (m) + 4), MASKS4(row, (m) + 8), MASKS4(row, (m) + 12)
#define MASKS64(row, m) \
    MASKS16(row, m), MASKS16(row, (m) + 16), MASKS16(row, (m) + 32), MASKS16(row, (m) + 48)
#define FOR_EACH_MASK(row) MASKS64(row, 0), MASKS64(row, 64), MASKS64(row, 128), MASKS64(row, 192)

ALWAYS_INLINE vector
vector_load(const char *at)
{
    return _mm256_loadu_si256((const void *)at);
}

ALWAYS_INLINE vector
vector_load_last(const char *end, size_t count)
{
    vector bytes = vector_load(end - VECTOR_SIZE);
    vector from =
        _mm256_add_epi8(EACH_BYTE(VECTOR_SIZE - count),
                        _mm256_setr_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 0, 1,
                                         2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
    /* A shuffle stays in its half, and gives zero for an index that has its top bit set. */
    vector near = _mm256_shuffle_epi8(bytes, _mm256_add_epi8(from, EACH_BYTE(0x70)));
    vector far = _mm256_shuffle_epi8(
        _mm256_permute2x128_si256(bytes, bytes, 0x81),
        _mm256_adds_epu8(_mm256_sub_epi8(from, EACH_BYTE(16)), EACH_BYTE(0x70)));

    return _mm256_or_si256(near, far);
}

ALWAYS_INLINE void
vector_store(char *at, vector bytes)
{
    _mm256_storeu_si256((void *)at, bytes);
}

ALWAYS_INLINE vector
vector_zero(void)
{
    return _mm256_setzero_si256();
}

ALWAYS_INLINE vector
vector_note_difference(vector seen, vector a, vector b)
{
    return _mm256_or_si256(seen, _mm256_xor_si256(a, b));
}

ALWAYS_INLINE bool
vector_is_zero(vector bytes)
{
    return _mm256_testz_si256(bytes, bytes);
}

ALWAYS_INLINE uint64_t
vector_high(vector bytes)
{
    return (uint32_t)_mm256_movemask_epi8(bytes);
}

ALWAYS_INLINE vector
each_below(vector bytes, unsigned char limit)
{
    return _mm256_cmpeq_epi8(_mm256_min_epu8(bytes, EACH_BYTE(limit - 1)), bytes);
}

ALWAYS_INLINE uint64_t
vector_below(vector bytes, unsigned char limit)
{
    return vector_high(each_below(bytes, limit));
}

ALWAYS_INLINE uint64_t
vector_same(vector a, vector b)
{
    return vector_high(_mm256_cmpeq_epi8(a, b));
}

ALWAYS_INLINE uint64_t
vector_equal(vector bytes, char value)
{
    return vector_same(bytes, EACH_BYTE(value));
}

ALWAYS_INLINE uint64_t
vector_digits(vector bytes)
{
    return vector_below(_mm256_xor_si256(bytes, EACH_BYTE('0')), 10);
}

ALWAYS_INLINE uint64_t
vector_hex_digits(vector bytes)
{
    return vector_digits(bytes) |
           vector_below(_mm256_sub_epi8(_mm256_or_si256(bytes, EACH_BYTE(0x20)), EACH_BYTE('a')),
                        6);
}

ALWAYS_INLINE uint64_t
vector_string_stops(vector bytes)
{
    /* Flipping one bit puts the quote right after the control characters. */
    return vector_high(_mm256_or_si256(each_below(_mm256_xor_si256(bytes, EACH_BYTE(0x02)), 0x21),
                                       _mm256_cmpeq_epi8(bytes, EACH_BYTE('\\'))));
}

ALWAYS_INLINE uint64_t
vector_ascii_string_stops(vector bytes)
{
    /* The comparison is signed, so the bytes past ASCII are lower still. */
    return vector_high(_mm256_or_si256(
        _mm256_cmpgt_epi8(EACH_BYTE(0x21), _mm256_xor_si256(bytes, EACH_BYTE(0x02))),
        _mm256_cmpeq_epi8(bytes, EACH_BYTE('\\'))));
}

ALWAYS_INLINE vector
look_up(const unsigned char table[16], vector nibbles)
{
    return _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)table)),
                               _mm256_and_si256(nibbles, EACH_BYTE(0x0f)));
}

ALWAYS_INLINE uint64_t
vector_doubtful_utf8(vector bytes)
{
    vector carried = _mm256_permute2x128_si256(bytes, bytes, 0x08);
    vector before = _mm256_alignr_epi8(bytes, carried, 15);
    vector wrong =
        _mm256_and_si256(_mm256_and_si256(look_up(pairs_first_high, _mm256_srli_epi16(before, 4)),
                                          look_up(pairs_first_low, before)),
                         look_up(pairs_second_high, _mm256_srli_epi16(bytes, 4)));
    vector due = _mm256_or_si256(
        _mm256_subs_epu8(_mm256_alignr_epi8(bytes, carried, 14), EACH_BYTE(0xe0 - 0x80)),
        _mm256_subs_epu8(_mm256_alignr_epi8(bytes, carried, 13), EACH_BYTE(0xf0 - 0x80)));

    return vector_same(wrong, _mm256_and_si256(due, EACH_BYTE(CONTINUED))) ^ UINT32_MAX;
}

#endif
