/* Vector scans of one string, inlined into both the parser's pass and the matcher of shapes. */
#ifndef JSON_SCAN_STRING_H
#define JSON_SCAN_STRING_H

#include "json/scan_units.h"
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

/* What the escapes in one vector leave for the next. */
struct escapes {
    uint64_t escaped;    /* its first byte follows a backslash */
    uint64_t digits_due; /* these of its bytes end a \uXXXX */
    bool has_units;      /* there has been a \uXXXX */
};

ALWAYS_INLINE bool
escapes_go_on(const struct escapes *escapes)
{
    return escapes->escaped | escapes->digits_due;
}

/* The bytes of a vector that follow a backslash which begins an escape. */
ALWAYS_INLINE uint64_t
find_escaped(struct escapes *escapes, uint64_t backslashes)
{
    uint64_t escaped =
        escaping_backslashes(backslashes & ~escapes->escaped) << 1 | escapes->escaped;

    escapes->escaped = escaped >> VECTOR_SIZE;
    return escaped & mask_below(VECTOR_SIZE);
}

/* The bytes at which those escapes stop being JSON. */
ALWAYS_INLINE uint64_t
find_bad_escapes(struct escapes *escapes, const char *at, vector bytes, uint64_t escaped)
{
    uint64_t units = escaped & vector_equal(bytes, 'u'), bad = 0;

    if (units | escapes->digits_due) {
        uint64_t digits = units << 1 | units << 2 | units << 3 | units << 4 | escapes->digits_due;

        escapes->has_units = true;
        escapes->digits_due = digits >> VECTOR_SIZE;
        bad = digits & mask_below(VECTOR_SIZE) & ~vector_hex_digits(bytes);
    }
    escaped &= ~units;
    if (escaped)
        escaped &=
            ~(vector_equal(bytes, '\\') | vector_equal(bytes, '"') | vector_equal(bytes, 'n'));
    if (!escaped)
        return bad;
    bad |= escaped & vector_equal(bytes, 0); /* these may lie past the end */
    for (escaped &= ~bad; escaped; escaped &= escaped - 1)
        if (!json_short_escapes[(unsigned char)at[mask_first(escaped)]])
            bad |= UINT64_C(1) << mask_first(escaped);
    return bad;
}

struct string_notes {
    bool has_escapes;
    bool may_not_be_ascii; /* It has a byte that is not, or a \uXXXX. */
};

/* Passes over a string's body up to its first quote or control character. NULL at a bad escape. */
ALWAYS_INLINE const char *
skip_string(const char *at, struct bounds bounds, struct string_notes *notes)
{
    for (struct escapes escapes = {0};; at += VECTOR_SIZE) {
        vector bytes = vector_load_within(at, bounds);
        uint64_t stops = vector_string_stops(bytes), backslashes = vector_equal(bytes, '\\');

        if (UNLIKELY((backslashes & (stops ^ (stops - 1))) || escapes_go_on(&escapes))) {
            uint64_t escaped = find_escaped(&escapes, backslashes);

            stops &= ~backslashes & ~escaped;
            if (find_bad_escapes(&escapes, at, bytes, escaped & (stops ^ (stops - 1))))
                return NULL;
            notes->has_escapes = true;
            notes->may_not_be_ascii |= escapes.has_units;
        }
        notes->may_not_be_ascii |= (vector_high(bytes) & (stops ^ (stops - 1))) != 0;
        if (stops)
            return at + mask_first(stops);
    }
}

ALWAYS_INLINE const char *
skip_spaces(const char *at, struct bounds bounds)
{
    size_t size;

    do {
        size = mask_first(~vector_equal(vector_load_within(at, bounds), ' '));
        at += size;
    } while (UNLIKELY(size == VECTOR_SIZE));
    return at;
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
        const char *escapes;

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
        escapes = at;
        at = decode_unit_run(at, bounds, &out);
        if (at < bounds.end && *at == '"')
            break;
        if (at > escapes)
            continue;
        size = json_unescape(at, bounds.end, &out);
        if (size == 0)
            break;
        at += size;
    }
    *to = out;
    return at;
}

#endif
