#include "stream/mask.h"

#include "json/text.h"

#define MASK "[redacted]"

enum { NO_MATCH = 0, CUT_SHORT = -1 };

/* The size of a secret at the start of `text`, where JSON may have escaped any of it. */
static ptrdiff_t
match(settle_str text, settle_str secret)
{
    const char *at = text.data, *end = text.data + text.size;

    for (size_t i = 0; i < secret.size; i++) {
        char decoded[4] = {0}, *decoded_end = decoded;
        size_t size = 1;

        if (at == end ||
            (*at == '\\' && end - at < JSON_ESCAPE_SIZE && !(end - at > 1 && at[1] != 'u')))
            return CUT_SHORT;
        if (*at == '\\' && (size = json_unescape(at, end, &decoded_end)) > 0 &&
            decoded[0] == secret.data[i])
            at += size;
        else if (*at++ != secret.data[i])
            return NO_MATCH;
    }
    return at - text.data;
}

/* The same for the longest of the secrets. Only if more follows can it be cut short. */
static ptrdiff_t
match_any(settle_str text, const struct secrets *secrets, size_t shortest, bool more_follows)
{
    ptrdiff_t longest = NO_MATCH;

    for (size_t i = 0; i < secrets->count; i++) {
        ptrdiff_t size =
            secrets->items[i].size >= shortest ? match(text, secrets->items[i]) : NO_MATCH;

        if (size == CUT_SHORT && more_follows)
            return CUT_SHORT;
        longest = MAX(longest, size);
    }
    return longest;
}

settle_str
mask_secrets(struct buf *out, settle_str text, const struct secrets *secrets, size_t shortest,
             bool more_follows)
{
    size_t at = 0;

    while (at < text.size) {
        ptrdiff_t longest = match_any(str_after(text, at), secrets, shortest, more_follows);

        if (longest == CUT_SHORT) {
            buf_add(out, str_prefix(text, at));
            return str_after(text, at);
        }
        if (longest == NO_MATCH) {
            at++;
            continue;
        }
        buf_add(out, str_prefix(text, at));
        buf_add(out, STR(MASK));
        text = str_after(text, at + (size_t)longest);
        at = 0;
    }
    buf_add(out, text);
    return STR("");
}

bool
mask_in_place(char *text, size_t size, const struct secrets *secrets, size_t shortest)
{
    bool has_masked = false;

    for (size_t at = 0; at < size; at++) {
        ptrdiff_t found = match_any((settle_str){text + at, size - at}, secrets, shortest, false);

        memset(text + at, '*', (size_t)found);
        has_masked |= found > 0;
    }
    return has_masked;
}
