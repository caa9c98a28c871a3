/* Text to the body of a JSON string. */
#include "base/vector.h"
#include "json/scan.h"

/* For each byte that has a two-byte escape, the second of them. */
static const char letters['\\' + 1] = {
    ['"'] = '"', ['\\'] = '\\', ['\n'] = 'n', ['\r'] = 'r', ['\t'] = 't'};

ALWAYS_INLINE char *
write_escape(char *out, char c)
{
    *out++ = '\\';
    if (letters[(unsigned char)c]) {
        *out++ = letters[(unsigned char)c];
        return out;
    }
    *out++ = 'u';
    *out++ = '0';
    *out++ = '0';
    *out++ = (char)('0' + (c >> 4));
    *out++ = "0123456789abcdef"[c & 0xf];
    return out;
}

#ifdef VECTOR_AVX2

/*
 * For each mask of eight bytes, the shuffle that makes room before those that are set. Index 8
 * picks a backslash. Byte i ends at END(mask, i) of the output, so byte j of that comes from
 * SOURCE(mask, j).
 */
/* clang-format off */
#define END(mask, i) ((i) + 1 + __builtin_popcount((mask) & ((2 << (i)) - 1)))
#define SOURCE(mask, j)                                                                        \
    ((END(mask, 0) <= (j)) + (END(mask, 1) <= (j)) + (END(mask, 2) <= (j)) + (END(mask, 3) <= (j)) + \
     (END(mask, 4) <= (j)) + (END(mask, 5) <= (j)) + (END(mask, 6) <= (j)) + (END(mask, 7) <= (j)))
#define PICK(mask, j) (SOURCE(mask, j) == SOURCE(mask, (j) + 1) ? 8 : SOURCE(mask, j))
#define PICK4(mask, j) PICK(mask, j), PICK(mask, (j) + 1), PICK(mask, (j) + 2), PICK(mask, (j) + 3)
#define ROW(mask) {PICK4(mask, 0), PICK4(mask, 4), PICK4(mask, 8), PICK4(mask, 12)}
/* clang-format on */
static const unsigned char spreads[256][16] = {FOR_EACH_MASK(ROW)};

ALWAYS_INLINE char *
spread_eight(char *out, __m128i padded, uint64_t stops)
{
    unsigned mask = stops & 0xff;

    _mm_storeu_si128((void *)out,
                     _mm_shuffle_epi8(padded, _mm_loadu_si128((const void *)spreads[mask])));
    return out + 8 + __builtin_popcount(mask);
}

/* Writes a whole vector without a branch, if all its escapes have two bytes. */
ALWAYS_INLINE bool
spread(char **out, vector bytes, uint64_t stops)
{
    vector is_control = each_below(bytes, 0x20);
    vector lettered = _mm256_blendv_epi8(
        bytes,
        _mm256_and_si256(look_up((const unsigned char *)letters, bytes), each_below(bytes, 16)),
        is_control);
    vector even = _mm256_unpacklo_epi64(lettered, EACH_BYTE('\\')),
           odd = _mm256_unpackhi_epi64(lettered, EACH_BYTE('\\'));

    if (UNLIKELY(vector_equal(lettered, 0) & stops))
        return false;
    *out = spread_eight(*out, _mm256_castsi256_si128(even), stops);
    *out = spread_eight(*out, _mm256_castsi256_si128(odd), stops >> 8);
    *out = spread_eight(*out, _mm256_extracti128_si256(even, 1), stops >> 16);
    *out = spread_eight(*out, _mm256_extracti128_si256(odd, 1), stops >> 24);
    return true;
}

#endif

/* Writes the first `size` of a vector's bytes, which lie at `at`. */
ALWAYS_INLINE char *
escape_vector(char *out, const char *at, size_t size, struct bounds bounds)
{
    vector bytes = vector_load_within(at, bounds);
    uint64_t stops = vector_string_stops(bytes) & mask_below(size);
    size_t copied = 0;

#ifdef VECTOR_AVX2
    if (spread(&out, bytes, stops))
        return out - (VECTOR_SIZE - size);
#endif
    vector_store(out, bytes);
    for (; stops; stops &= stops - 1) {
        size_t stop = mask_first(stops);

        out = write_escape(out + (stop - copied), at[stop]);
        copied = stop + 1;
        vector_store(out, vector_load_within(at + copied, bounds));
    }
    return out + (size - copied);
}

void
VECTOR_NAME(json_escape)(settle_str text, struct buf *to)
{
    struct bounds bounds = {text.data, text.data + text.size};
    char *out = to->data + to->size;
    size_t at = 0;

    for (; text.size - at >= VECTOR_SIZE; at += VECTOR_SIZE)
        out = escape_vector(out, text.data + at, VECTOR_SIZE, bounds);
    out = escape_vector(out, text.data + at, text.size - at, bounds);
    to->size = (size_t)(out - to->data);
}
