/* Vector scans of one string, inlined into both the parser's pass and the matcher of shapes. */
#ifndef JSON_SCAN_STRING_H
#define JSON_SCAN_STRING_H

#include "base/vector.h"
#include "json/text.h"

/* The backslashes that begin an escape: the first, third and so on of each run. */
ALWAYS_INLINE uint64_t
escaping_backslashes(uint64_t backslashes)
{
    const uint64_t even = UINT64_C(0x5555555555555555);
    uint64_t starts = backslashes & ~(backslashes << 1);
    uint64_t in_even_runs =
        backslashes & ~(backslashes + (starts & even)); /* a carry clears them */

    return (in_even_runs & even) | (backslashes & ~in_even_runs & ~even);
}

/* Checks the escapes whose second bytes are `escaped`, and gives the first that is bad, or NULL. */
ALWAYS_INLINE const char *
find_bad_escape(const char *at, vector bytes, uint64_t escaped, const char *end,
                bool *has_surrogates)
{
    escaped &= ~(vector_equal(bytes, '\\') | vector_equal(bytes, '"') | vector_equal(bytes, 'n'));
    for (; escaped; escaped &= escaped - 1) {
        const char *escape = at + mask_first(escaped) - 1;
        int32_t unit = json_code_unit(escape, end);

        if (is_surrogate(unit))
            *has_surrogates = true;
        if (unit < 0 && (end - escape < 2 || !json_short_escapes[(unsigned char)escape[1]]))
            return escape;
    }
    return NULL;
}

/* Passes over a string's body, and stops at its closing quote or at what is wrong with it. */
ALWAYS_INLINE const char *
skip_string(const char *at, struct bounds bounds)
{
    for (uint64_t carried = 0;; at += VECTOR_SIZE) {
        vector bytes = vector_load_within(at, bounds);
        uint64_t stops = vector_string_stops(bytes), backslashes = vector_equal(bytes, '\\');

        if (UNLIKELY((backslashes & (stops ^ (stops - 1))) | carried)) {
            uint64_t escaped = escaping_backslashes(backslashes & ~carried) << 1 | carried;
            bool has_surrogates;
            const char *bad;

            stops &= ~backslashes & ~escaped;
            carried = escaped >> VECTOR_SIZE;
            bad = find_bad_escape(at, bytes, escaped & mask_below(mask_first(stops)), bounds.end,
                                  &has_surrogates);
            if (bad)
                return bad;
        }
        if (stops)
            return at + mask_first(stops);
    }
}

/*
 * Decodes a string's body into `*to`, which has room for all that lies within the bounds and for
 * JSON_SLACK. It stops at the closing quote, or at what needs mending or is wrong.
 */
ALWAYS_INLINE const char *
decode_string(const char *at, struct bounds bounds, char **to)
{
    char *out = *to;

    for (;;) {
        vector bytes = vector_load_within(at, bounds);
        uint64_t stops = vector_string_stops(bytes);
        size_t size = mask_first(stops);

        vector_store(out, bytes);
        if (UNLIKELY(vector_doubtful_utf8(bytes) & (stops ^ (stops - 1)))) {
            size_t valid = utf8_whole_size(at, size, bounds.end);

            if (valid == 0)
                break;
            memcpy(out, at, valid);
            at += valid;
            out += valid;
            continue;
        }
        if (!stops) {
            size -= unfinished_size(at);
            at += size;
            out += size;
            continue;
        }
        at += size;
        out += size;
        if (LIKELY(!(vector_equal(bytes, '\\') >> size & 1)))
            break;
        do {
            size = json_unescape(at, bounds.end, &out);
            at += size;
        } while (size > 2 && at < bounds.end && *at == '\\'); /* \u escapes come in runs */
        if (size == 0)
            break;
    }
    *to = out;
    return at;
}

#endif
