#include "base/base64.h"

static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

enum { NO_DIGIT = 0xff };

static inline void
encode_group(char *out, const unsigned char *bytes)
{
    uint32_t group = (uint32_t)bytes[0] << 16 | (uint32_t)bytes[1] << 8 | bytes[2];

    out[0] = alphabet[group >> 18];
    out[1] = alphabet[group >> 12 & 0x3f];
    out[2] = alphabet[group >> 6 & 0x3f];
    out[3] = alphabet[group & 0x3f];
}

void
base64_encode(struct buf *out, settle_str bytes)
{
    const unsigned char *from = (const unsigned char *)bytes.data;
    size_t left = bytes.size;
    char *to;

    if (!buf_reserve(out, base64_size(left)))
        return;
    to = out->data + out->size;
    out->size += base64_size(left);
    for (; left >= 3; left -= 3, from += 3, to += 4)
        encode_group(to, from);
    if (left > 0) {
        encode_group(to, (unsigned char[]){from[0], left > 1 ? from[1] : 0, 0});
        memset(to + left + 1, '=', 3 - left);
    }
}

/* Gives the digits' bits, in which any byte that is no digit shows as NO_DIGIT. */
static inline unsigned
decode_group(unsigned char *out, const unsigned char *text, const unsigned char *digits)
{
    unsigned a = digits[text[0]], b = digits[text[1]], c = digits[text[2]], d = digits[text[3]];

    out[0] = (unsigned char)(a << 2 | b >> 4);
    out[1] = (unsigned char)(b << 4 | c >> 2);
    out[2] = (unsigned char)(c << 6 | d);
    return a | b | c | d;
}

bool
base64_decode(struct buf *out, settle_str text)
{
    size_t padding = str_ends(text, "==") ? 2 : str_ends(text, "="), size = text.size / 4 * 3;
    const unsigned char *from = (const unsigned char *)text.data;
    unsigned char digits[256], last[4], *to;
    unsigned seen = 0;

    if (text.size == 0 || text.size % 4 != 0 || !buf_reserve(out, size))
        return text.size == 0;
    memset(digits, NO_DIGIT, sizeof digits);
    for (size_t i = 0; alphabet[i]; i++)
        digits[(unsigned char)alphabet[i]] = (unsigned char)i;
    to = (unsigned char *)out->data + out->size;
    for (size_t left = text.size; left > 4; left -= 4, from += 4, to += 3)
        seen |= decode_group(to, from, digits);
    memcpy(last, from, sizeof last);
    memset(last + sizeof last - padding, alphabet[0], padding);
    seen |= decode_group(to, last, digits);
    /* Bits that the padding leaves over must be zero, or the bytes would encode to other text. */
    if (seen == NO_DIGIT || (padding > 0 && to[3 - padding] != 0))
        return false;
    out->size += size - padding;
    return true;
}
