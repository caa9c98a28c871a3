/* The NEON part of vector.h. vector_word.h says what each function does. */
#ifndef BASE_VECTOR_NEON_H
#define BASE_VECTOR_NEON_H

#include "base/utf8_pairs.h"

#include <arm_neon.h>

#define VECTOR_NAME(name) name##_neon
#define VECTOR_SIZE 16
#define EACH_BYTE(value) vdupq_n_u8((uint8_t)(value))

typedef uint8x16_t vector;

ALWAYS_INLINE vector
vector_load(const char *at)
{
    return vld1q_u8((const uint8_t *)at);
}

ALWAYS_INLINE vector
vector_load_last(const char *end, size_t count)
{
    const vector places = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

    /* A look-up gives zero for an index past the end of its table. */
    return vqtbl1q_u8(vector_load(end - VECTOR_SIZE),
                      vaddq_u8(places, EACH_BYTE(VECTOR_SIZE - count)));
}

ALWAYS_INLINE void
vector_store(char *at, vector bytes)
{
    vst1q_u8((uint8_t *)at, bytes);
}

ALWAYS_INLINE vector
vector_zero(void)
{
    return EACH_BYTE(0);
}

ALWAYS_INLINE vector
vector_note_difference(vector seen, vector a, vector b)
{
    return vorrq_u8(seen, veorq_u8(a, b));
}

ALWAYS_INLINE bool
vector_is_zero(vector bytes)
{
    return vmaxvq_u32(vreinterpretq_u32_u8(bytes)) == 0;
}

/* NEON has no instruction for this. Each byte keeps its own bit, and each half is summed. */
ALWAYS_INLINE uint64_t
mask_of(vector comparison)
{
    const vector weights = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    vector sums = vandq_u8(comparison, weights);

    sums = vpaddq_u8(sums, sums);
    sums = vpaddq_u8(sums, sums);
    sums = vpaddq_u8(sums, sums);
    return vgetq_lane_u16(vreinterpretq_u16_u8(sums), 0);
}

ALWAYS_INLINE uint64_t
vector_high(vector bytes)
{
    return mask_of(vcltzq_s8(vreinterpretq_s8_u8(bytes)));
}

ALWAYS_INLINE vector
each_within(vector bytes, unsigned char first, unsigned char last)
{
    return vcleq_u8(vsubq_u8(bytes, EACH_BYTE(first)), EACH_BYTE(last - first));
}

ALWAYS_INLINE uint64_t
vector_below(vector bytes, unsigned char limit)
{
    return mask_of(vcltq_u8(bytes, EACH_BYTE(limit)));
}

ALWAYS_INLINE uint64_t
vector_same(vector a, vector b)
{
    return mask_of(vceqq_u8(a, b));
}

ALWAYS_INLINE uint64_t
vector_equal(vector bytes, char value)
{
    return vector_same(bytes, EACH_BYTE(value));
}

ALWAYS_INLINE uint64_t
vector_digits(vector bytes)
{
    return mask_of(each_within(bytes, '0', '9'));
}

ALWAYS_INLINE uint64_t
vector_hex_digits(vector bytes)
{
    return mask_of(vorrq_u8(each_within(bytes, '0', '9'),
                            each_within(vorrq_u8(bytes, EACH_BYTE(0x20)), 'a', 'f')));
}

ALWAYS_INLINE uint64_t
vector_string_stops(vector bytes)
{
    /* Flipping one bit puts the quote right after the control characters. */
    return mask_of(vorrq_u8(vcltq_u8(veorq_u8(bytes, EACH_BYTE(0x02)), EACH_BYTE(0x21)),
                            vceqq_u8(bytes, EACH_BYTE('\\'))));
}

ALWAYS_INLINE uint64_t
vector_ascii_string_stops(vector bytes)
{
    /* The comparison is signed, so the bytes past ASCII are lower still. */
    int8x16_t flipped = vreinterpretq_s8_u8(veorq_u8(bytes, EACH_BYTE(0x02)));

    return mask_of(vorrq_u8(vcltq_s8(flipped, vdupq_n_s8(0x21)), vceqq_u8(bytes, EACH_BYTE('\\'))));
}

ALWAYS_INLINE vector
look_up(const unsigned char table[16], vector nibbles)
{
    return vqtbl1q_u8(vld1q_u8(table), nibbles);
}

ALWAYS_INLINE uint64_t
vector_doubtful_utf8(vector bytes)
{
    vector before = vextq_u8(vector_zero(), bytes, 15);
    vector wrong = vandq_u8(vandq_u8(look_up(pairs_first_high, vshrq_n_u8(before, 4)),
                                     look_up(pairs_first_low, vandq_u8(before, EACH_BYTE(0x0f)))),
                            look_up(pairs_second_high, vshrq_n_u8(bytes, 4)));
    vector due = vorrq_u8(vcgeq_u8(vextq_u8(vector_zero(), bytes, 14), EACH_BYTE(0xe0)),
                          vcgeq_u8(vextq_u8(vector_zero(), bytes, 13), EACH_BYTE(0xf0)));

    return vector_same(wrong, vandq_u8(due, EACH_BYTE(CONTINUED))) ^ UINT16_MAX;
}

#endif
