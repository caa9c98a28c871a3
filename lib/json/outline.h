/*
 * The outline of a JSON text: what yajl reads in its place, to judge its grammar.
 *
 * yajl is slow for each token, so the outline leaves out what cannot change its verdict:
 *   - Spaces go, but for one after a bare token, such as a number.
 *   - A string, once it is checked, becomes the blank "".
 *   - So does a literal or a whole number after a colon.
 *   - So do {}, [], {"":""} and [""] after a colon or a [, where only a value can stand.
 *   - `"","":` after a colon goes, since a member more or less makes no object right or wrong.
 * So {"id":"a","n":1,"of":[{"x":null},0.5]} has the outline {"":["",0.5 ]}.
 */
#ifndef JSON_OUTLINE_H
#define JSON_OUTLINE_H

#include "base/vector.h"

/* Four tokens as one number, with a byte for each and a quote for the blank. */
#define TOKENS(a, b, c, d) ((uint32_t)(a) << 24 | (b) << 16 | (c) << 8 | (d))

/* Whoever writes to it has made the room. */
struct outline {
    char *end;
    uint64_t recent; /* These are its last TOKENS(). To read back fresh bytes would be slow. */
};

ALWAYS_INLINE uint32_t
outline_tail(const struct outline *outline)
{
    return (uint32_t)outline->recent;
}

ALWAYS_INLINE void
outline_mark(struct outline *outline, char mark)
{
    *outline->end++ = mark;
    outline->recent = outline->recent << 8 | (unsigned char)mark;
}

ALWAYS_INLINE void
outline_blank(struct outline *outline)
{
    *outline->end++ = '"';
    outline_mark(outline, '"');
}

ALWAYS_INLINE void
outline_bare(struct outline *outline, settle_str token)
{
    memcpy(outline->end, token.data, token.size);
    outline->end += token.size;
    outline_mark(outline, ' ');
}

ALWAYS_INLINE void
outline_colon(struct outline *outline)
{
    if (outline_tail(outline) == TOKENS(':', '"', ',', '"')) {
        outline->end -= strlen("\"\",\"\"");
        outline->recent >>= 3 * 8;
    } else {
        outline_mark(outline, ':');
    }
}

/* The size so far of a container that `bracket` closes with at most one blank in it; else 0. */
ALWAYS_INLINE size_t
plain_container_size(uint32_t tail, char bracket)
{
    if (bracket == '}')
        return tail == TOKENS('{', '"', ':', '"') ? strlen("{\"\":\"\"") : (char)tail == '{';
    return (uint16_t)tail == TOKENS(0, 0, '[', '"') ? strlen("[\"\"") : (char)tail == '[';
}

/* `before` is what the tail was before the container opened. */
ALWAYS_INLINE void
outline_close(struct outline *outline, char bracket, uint32_t before)
{
    size_t size = plain_container_size(outline_tail(outline), bracket);

    if (size > 0 && ((char)before == ':' || (char)before == '[')) {
        outline->end -= size;
        outline->recent = before;
        outline_blank(outline);
    } else {
        outline_mark(outline, bracket);
    }
}

#endif
