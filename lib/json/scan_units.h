/* Runs of \uXXXX escapes. A server that escapes all but ASCII sends little else. */
#ifndef JSON_SCAN_UNITS_H
#define JSON_SCAN_UNITS_H

#include "base/vector.h"
#include "json/text.h"

#ifdef VECTOR_AVX2

/* Eight escapes are loaded as four pairs, with 16 bytes for each. */
enum {
    UNITS_AT_ONCE = 8,
    PAIR_BYTES = 2 * JSON_ESCAPE_SIZE,
    STEP_BYTES = 4 * PAIR_BYTES,
    LOADED_BYTES = 3 * PAIR_BYTES + 16
};

#define LANES(value) _mm256_set1_epi32(value)

/*
 * The shuffles that close the gaps between four characters in 32-bit lanes. Bit i of the index says
 * that character i has a second byte, and bit i + 4 a third.
 */
/* clang-format off */
#define PACKED_END(sizes, i) ((i) + 1 + __builtin_popcount((sizes) & 0x11 * ((2 << (i)) - 1)))
#define PACKED_GAP(sizes, i, j) (PACKED_END(sizes, i) <= (j) ? 3 - __builtin_popcount((sizes) >> (i) & 0x11) : 0)
#define PACKED(sizes, j) ((j) + PACKED_GAP(sizes, 0, j) + PACKED_GAP(sizes, 1, j) + PACKED_GAP(sizes, 2, j))
#define PACKED4(sizes, j) PACKED(sizes, j), PACKED(sizes, (j) + 1), PACKED(sizes, (j) + 2), PACKED(sizes, (j) + 3)
#define PACKING(sizes) {PACKED4(sizes, 0), PACKED4(sizes, 4), PACKED4(sizes, 8)}
/* clang-format on */
static const unsigned char packings[256][16] = {FOR_EACH_MASK(PACKING)};

/* Of the pair at `at` and the pair after the next: their hex digits, and then their "\u"s. */
ALWAYS_INLINE vector
load_pairs(const char *at)
{
    __m128i picks = _mm_setr_epi8(2, 3, 4, 5, 8, 9, 10, 11, 0, 1, -1, -1, 6, 7, -1, -1);

    return _mm256_shuffle_epi8(
        _mm256_loadu2_m128i((const void *)(at + 2 * (size_t)PAIR_BYTES), (const void *)at),
        _mm256_broadcastsi128_si256(picks));
}

ALWAYS_INLINE unsigned
lane_mask(vector lanes)
{
    return (unsigned)_mm256_movemask_ps(_mm256_castsi256_ps(lanes));
}

/* Gives the code units, and sets a bit of `plain` for each that is well formed and no surrogate. */
ALWAYS_INLINE vector
read_units(const char *at, unsigned *plain)
{
    vector first = load_pairs(at), second = load_pairs(at + PAIR_BYTES);
    vector hex = _mm256_unpacklo_epi64(first, second), leads = _mm256_unpackhi_epi64(first, second);
    vector digit = _mm256_sub_epi8(hex, EACH_BYTE('0'));
    vector letter = _mm256_sub_epi8(_mm256_or_si256(hex, EACH_BYTE(0x20)), EACH_BYTE('a'));
    vector is_hex = _mm256_or_si256(each_below(digit, 10), each_below(letter, 6));
    vector nibbles = _mm256_min_epu8(digit, _mm256_add_epi8(letter, EACH_BYTE(10)));
    vector units = _mm256_madd_epi16(_mm256_maddubs_epi16(nibbles, _mm256_set1_epi16(0x0110)),
                                     LANES(0x00010100));

    *plain = lane_mask(_mm256_andnot_si256(
        _mm256_cmpeq_epi32(_mm256_and_si256(units, LANES(0xf800)), LANES(0xd800)),
        _mm256_and_si256(_mm256_cmpeq_epi32(is_hex, LANES(-1)),
                         _mm256_cmpeq_epi32(leads, LANES('u' << 8 | '\\')))));
    return units;
}

/* Gives each unit's UTF-8 in its lane, and masks of those with a second and a third byte. */
ALWAYS_INLINE vector
encode_units(vector units, unsigned *seconds, unsigned *thirds)
{
    vector needs_two = _mm256_cmpgt_epi32(units, LANES(0x7f)),
           needs_three = _mm256_cmpgt_epi32(units, LANES(0x7ff));
    vector tails = _mm256_and_si256(
        _mm256_or_si256(_mm256_slli_epi32(units, 16),
                        _mm256_and_si256(_mm256_slli_epi32(units, 2), LANES(0xff00))),
        LANES(0x3f3f00));
    vector three =
        _mm256_or_si256(_mm256_or_si256(tails, _mm256_srli_epi32(units, 12)), LANES(0x8080e0));
    vector two = _mm256_or_si256(_mm256_srli_epi32(three, 8), LANES(0x40));

    *seconds = lane_mask(needs_two);
    *thirds = lane_mask(needs_three);
    return _mm256_blendv_epi8(_mm256_blendv_epi8(units, two, needs_two), three, needs_three);
}

ALWAYS_INLINE void
pack_four(char *out, __m128i utf8, unsigned sizes)
{
    _mm_storeu_si128((void *)out,
                     _mm_shuffle_epi8(utf8, _mm_loadu_si128((const void *)packings[sizes])));
}

/* Decodes the escapes at `at`, up to eight, until one is not plain. Gives their number. */
ALWAYS_INLINE size_t
decode_units(const char *at, char **out)
{
    unsigned plain, seconds, thirds;
    vector utf8 = encode_units(read_units(at, &plain), &seconds, &thirds);
    unsigned low = (seconds & 0xf) | (thirds & 0xf) << 4, high = seconds >> 4 | (thirds & 0xf0);
    unsigned taken = plain & ~(plain + 1);

    pack_four(*out, _mm256_castsi256_si128(utf8), low);
    pack_four(*out + 4 + __builtin_popcount(low), _mm256_extracti128_si256(utf8, 1), high);
    *out += __builtin_popcount(taken | (seconds & taken) << 8 | (thirds & taken) << 16);
    return mask_first(~(uint64_t)plain);
}

#endif

/* Decodes the run at `at`, which may be empty, up to anything but a plain \uXXXX. Gives its end. */
ALWAYS_INLINE const char *
decode_unit_run(const char *at, struct bounds bounds, char **out)
{
    int32_t unit;

    if (bounds.end - at < JSON_ESCAPE_SIZE || at[1] != 'u')
        return at;
#ifdef VECTOR_AVX2
    /* With a fixed step, the next load need not wait for the count. */
    for (; bounds.end - at >= LOADED_BYTES; at += STEP_BYTES) {
        size_t count = decode_units(at, out);

        if (count < UNITS_AT_ONCE)
            return at + count * JSON_ESCAPE_SIZE;
    }
#endif
    for (; (unit = json_code_unit(at, bounds.end)) >= 0 && !is_surrogate(unit);
         at += JSON_ESCAPE_SIZE)
        *out = utf8_encode(*out, (uint32_t)unit & 0xffff);
    return at;
}

#endif
