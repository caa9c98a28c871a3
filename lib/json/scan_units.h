/* Runs of \uXXXX escapes. A server that escapes all but ASCII sends little else. */
#ifndef JSON_SCAN_UNITS_H
#define JSON_SCAN_UNITS_H

#include "base/vector.h"
#include "json/text.h"

/* A run that is shorter than this is over before vectors have paid off. */
enum { UNITS_AT_ONCE = 4, LONG_RUN_BYTES = 7 * JSON_ESCAPE_SIZE };

#ifdef VECTOR_AVX2

#define LANES(value) _mm_set1_epi32(value)
#define BYTES(value) _mm_set1_epi8(value)

/* Bytes from each of the four escapes, into its own 32-bit lane. -1 picks a zero. */
ALWAYS_INLINE __m128i
gather_lanes(vector bytes, __m128i picks)
{
    vector halves = _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 1, 2, 3, 3, 4, 5, 6));
    vector picked = _mm256_shuffle_epi8(halves, _mm256_broadcastsi128_si256(picks));

    return _mm256_castsi256_si128(_mm256_permute4x64_epi64(picked, 0x08));
}

/* Gives the code units, and sets the lanes of `is_plain` that hold one which is no surrogate. */
ALWAYS_INLINE __m128i
read_units(vector bytes, __m128i *is_plain)
{
    __m128i leads =
        gather_lanes(bytes, _mm_setr_epi8(0, 1, -1, -1, 6, 7, -1, -1, 0, 0, 0, 0, 0, 0, 0, 0));
    __m128i hex =
        gather_lanes(bytes, _mm_setr_epi8(2, 3, 4, 5, 8, 9, 10, 11, 0, 0, 0, 0, 0, 0, 0, 0));
    __m128i digit = _mm_sub_epi8(hex, BYTES('0'));
    __m128i letter = _mm_sub_epi8(_mm_or_si128(hex, BYTES(0x20)), BYTES('a'));
    __m128i is_hex = _mm_or_si128(_mm_cmpeq_epi8(_mm_min_epu8(digit, BYTES(9)), digit),
                                  _mm_cmpeq_epi8(_mm_min_epu8(letter, BYTES(5)), letter));
    __m128i nibbles = _mm_min_epu8(digit, _mm_add_epi8(letter, BYTES(10)));
    __m128i units =
        _mm_madd_epi16(_mm_maddubs_epi16(nibbles, _mm_set1_epi16(0x0110)), LANES(0x00010100));

    *is_plain =
        _mm_andnot_si128(_mm_cmpeq_epi32(_mm_and_si128(units, LANES(0xf800)), LANES(0xd800)),
                         _mm_and_si128(_mm_cmpeq_epi32(is_hex, LANES(-1)),
                                       _mm_cmpeq_epi32(leads, LANES('u' << 8 | '\\'))));
    return units;
}

/* Gives each unit's UTF-8 in its lane, and sets a byte of `sizes` for each. */
ALWAYS_INLINE __m128i
encode_units(__m128i units, uint32_t *sizes)
{
    __m128i needs_two = _mm_cmpgt_epi32(units, LANES(0x7f)),
            needs_three = _mm_cmpgt_epi32(units, LANES(0x7ff));
    __m128i tails =
        _mm_and_si128(_mm_or_si128(_mm_slli_epi32(units, 16),
                                   _mm_and_si128(_mm_slli_epi32(units, 2), LANES(0xff00))),
                      LANES(0x3f3f00));
    __m128i three = _mm_or_si128(_mm_or_si128(tails, _mm_srli_epi32(units, 12)), LANES(0x8080e0));
    __m128i two = _mm_or_si128(_mm_srli_epi32(three, 8), LANES(0x40));
    __m128i lane_sizes = _mm_sub_epi32(_mm_sub_epi32(LANES(1), needs_two), needs_three);

    *sizes = (uint32_t)_mm_cvtsi128_si32(_mm_shuffle_epi8(lane_sizes, LANES(0x0c080400)));
    return _mm_blendv_epi8(_mm_blendv_epi8(units, two, needs_two), three, needs_three);
}

/* Decodes the escapes at `at`, up to four, until one is not plain. Gives their number. */
ALWAYS_INLINE size_t
decode_units(const char *at, struct bounds bounds, char **out)
{
    __m128i is_plain, units = read_units(vector_load_within(at, bounds), &is_plain);
    size_t count = mask_first(~(uint64_t)_mm_movemask_ps(_mm_castsi128_ps(is_plain)));
    uint32_t sizes, ends;
    __m128i utf8 = encode_units(units, &sizes);

    ends = (uint32_t)(sizes & mask_below(8 * count)) * 0x01010101;
    _mm_storeu_si32(*out, utf8);
    _mm_storeu_si32(*out + (ends & 0xff), _mm_srli_si128(utf8, 4));
    _mm_storeu_si32(*out + (ends >> 8 & 0xff), _mm_srli_si128(utf8, 8));
    _mm_storeu_si32(*out + (ends >> 16 & 0xff), _mm_srli_si128(utf8, 12));
    *out += ends >> 24;
    return count;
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
    if (bounds.end - at > LONG_RUN_BYTES && at[LONG_RUN_BYTES] == '\\') {
        size_t count;

        /* With a fixed step, the next load need not wait for the count. */
        while ((count = decode_units(at, bounds, out)) == UNITS_AT_ONCE)
            at += (size_t)UNITS_AT_ONCE * JSON_ESCAPE_SIZE;
        return at + count * JSON_ESCAPE_SIZE;
    }
#endif
    for (; (unit = json_code_unit(at, bounds.end)) >= 0 && !is_surrogate(unit);
         at += JSON_ESCAPE_SIZE)
        *out = utf8_encode(*out, (uint32_t)unit & 0xffff);
    return at;
}

#endif
