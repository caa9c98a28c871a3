/* JSON strings, in and out. yajl mangles surrogates and passes bad UTF-8, so it never sees one. */
#ifndef JSON_TEXT_H
#define JSON_TEXT_H

#include "base/utf8.h"
#include "json/scan.h"

enum { JSON_ESCAPE_SIZE = 6 }; /* \uXXXX */

/* For each byte that may follow a backslash, other than u, the byte that the two stand for. */
extern const char json_short_escapes[256];

/* Each hex digit's value; -1 for other bytes. */
extern const int8_t json_hex_digits[256];

/* The code unit of the \uXXXX at `at`; negative if that is not what is there. */
static inline int32_t
json_code_unit(const char *at, const char *end)
{
    const unsigned char *digits = (const unsigned char *)at + 2;

    if (end - at < JSON_ESCAPE_SIZE || memcmp(at, "\\u", 2) != 0)
        return -1;
    return json_hex_digits[digits[0]] * 0x1000 | json_hex_digits[digits[1]] * 0x100 |
           json_hex_digits[digits[2]] * 0x10 | json_hex_digits[digits[3]];
}

static inline bool
is_high_surrogate(int32_t unit)
{
    return (unit & ~0x3ff) == 0xd800;
}

static inline bool
is_low_surrogate(int32_t unit)
{
    return (unit & ~0x3ff) == 0xdc00;
}

static inline bool
is_surrogate(int32_t unit)
{
    return (unit & ~0x7ff) == 0xd800;
}

static inline uint32_t
join_surrogates(int32_t high, int32_t low)
{
    return (uint32_t)(0x10000 + ((high & 0x3ff) << 10) + (low & 0x3ff));
}

/* Decodes the escape at `at`, and returns its size; 0 if it is cut, bad or a lone surrogate. */
static inline size_t
json_unescape(const char *at, const char *end, char **out)
{
    int32_t unit, low;

    if (end - at >= 2 && json_short_escapes[(unsigned char)at[1]]) {
        *(*out)++ = json_short_escapes[(unsigned char)at[1]];
        return 2;
    }
    unit = json_code_unit(at, end);
    if (unit < 0)
        return 0;
    if (!is_surrogate(unit)) {
        *out = utf8_encode(*out, (uint32_t)unit);
        return JSON_ESCAPE_SIZE;
    }
    low = json_code_unit(at + JSON_ESCAPE_SIZE, end);
    if (!is_high_surrogate(unit) || !is_low_surrogate(low))
        return 0;
    *out = utf8_encode(*out, join_surrogates(unit, low));
    return 2 * (size_t)JSON_ESCAPE_SIZE;
}

enum json_extent { JSON_WHOLE, JSON_MORE_FOLLOWS };

/*
 * Appends what a string's body stands for, with U+FFFD for bad UTF-8 and lone surrogates. Returns
 * the rest: what is not JSON, or, if more follows, an end that cannot be judged without it.
 */
settle_str json_decode(const struct json_scans *scans, struct buf *out, settle_str body,
                       enum json_extent extent);

/* Appends valid JSON as it is, but for U+FFFD as above. */
void json_add_mended(struct buf *out, settle_str json);

/* Appends valid UTF-8 as the body of a string. */
void json_add_escaped(struct buf *out, settle_str text);

/* The nearest double to a number in JSON's grammar, whatever the locale. False without memory. */
bool json_number_value(settle_str text, double *out);

#endif
