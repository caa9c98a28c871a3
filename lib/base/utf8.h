#ifndef BASE_UTF8_H
#define BASE_UTF8_H

#include "base/arena.h"

#define UTF8_BOM "\xef\xbb\xbf"
#define UTF8_REPLACEMENT "\xef\xbf\xbd"

static inline bool
utf8_is_continuation(char c)
{
    return ((unsigned char)c & 0xc0) == 0x80;
}

/* Writes up to four bytes, and returns their end. */
static inline char *
utf8_encode(char *out, uint32_t code)
{
    if (code < 0x80) {
        *out++ = (char)code;
        return out;
    }
    if (code < 0x800) {
        *out++ = (char)(0xc0 | code >> 6);
    } else {
        if (code < 0x10000) {
            *out++ = (char)(0xe0 | code >> 12);
        } else {
            *out++ = (char)(0xf0 | code >> 18);
            *out++ = (char)(0x80 | (code >> 12 & 0x3f));
        }
        *out++ = (char)(0x80 | (code >> 6 & 0x3f));
    }
    *out++ = (char)(0x80 | (code & 0x3f));
    return out;
}

/*
 * The size of the character at `at`. If it is ill-formed, minus the size of what one U+FFFD
 * replaces (Unicode, section 3.9, "maximal subparts").
 */
int utf8_measure(const char *at, const char *end);

/* The size of the characters that start within `size` bytes of `at`, up to any ill-formed one. */
size_t utf8_whole_size(const char *at, size_t size, const char *end);

bool utf8_is_valid(settle_str text);

/* Appends or copies text, with U+FFFD for whatever is ill-formed. */
void utf8_add_mended(struct buf *out, settle_str text);
settle_str utf8_copy_mended(struct arena *arena, settle_str text);

/* The longest start, or end, of valid text that has at most `size` bytes and whole characters. */
settle_str utf8_prefix(settle_str text, size_t size);
settle_str utf8_suffix(settle_str text, size_t size);

/* Whether valid text is nothing but white space, as a provider's check would have it. */
bool utf8_is_blank(settle_str text);

/* If the start of a file shows that it is not UTF-8 text, what it is instead; else NULL. */
const char *utf8_other_encoding(settle_str start);

#endif
