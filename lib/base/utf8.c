#include "base/utf8.h"

#include "base/scan.h"

int
utf8_measure(const char *at, const char *end)
{
    unsigned lead = (unsigned char)*at;
    /* Unicode, table 3-7: four leads narrow the range of the second byte. */
    unsigned low = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
    unsigned high = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
    int size = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;

    if (lead < 0x80)
        return 1;
    if (lead < 0xc2 || lead > 0xf4)
        return -1;
    for (int i = 1; i < size; i++) {
        if (at + i == end || (unsigned char)at[i] < low || (unsigned char)at[i] > high)
            return -i;
        low = 0x80;
        high = 0xbf;
    }
    return size;
}

size_t
utf8_whole_size(const char *at, size_t size, const char *end)
{
    size_t whole = 0;

    for (int next; whole < size && (next = utf8_measure(at + whole, end)) > 0;)
        whole += (size_t)next;
    return whole;
}

bool
utf8_is_valid(settle_str text)
{
    return text.size == 0 || scans_best()->valid_utf8(text) == text.size;
}

void
utf8_add_mended(struct buf *out, settle_str text)
{
    const struct scans *scans = scans_best();

    for (;;) {
        size_t valid = scans->valid_utf8(text);

        buf_add(out, str_prefix(text, valid));
        if (valid == text.size)
            return;
        buf_add(out, STR(UTF8_REPLACEMENT));
        valid += (size_t)-utf8_measure(text.data + valid, text.data + text.size);
        text = str_after(text, valid);
    }
}

settle_str
utf8_copy_mended(struct arena *arena, settle_str text)
{
    struct buf mended = {0};

    utf8_add_mended(&mended, text);
    return arena_adopt(arena, &mended);
}

settle_str
utf8_prefix(settle_str text, size_t size)
{
    while (size > 0 && size < text.size && utf8_is_continuation(text.data[size]))
        size--;
    return str_prefix(text, size);
}

settle_str
utf8_suffix(settle_str text, size_t size)
{
    size_t start = text.size - MIN(size, text.size);

    while (start < text.size && utf8_is_continuation(text.data[start]))
        start++;
    return str_after(text, start);
}

static bool
is_blank_code(uint32_t code)
{
    return (code >= 0x09 && code <= 0x0d) || (code >= 0x1c && code <= 0x20) || code == 0x85 ||
           code == 0xa0 || code == 0x1680 || (code >= 0x2000 && code <= 0x200a) || code == 0x2028 ||
           code == 0x2029 || code == 0x202f || code == 0x205f || code == 0x3000 || code == 0xfeff;
}

bool
utf8_is_blank(settle_str text)
{
    for (size_t at = 0; at < text.size;) {
        uint32_t code = (unsigned char)text.data[at++];

        if (code >= 0xf0)
            return false;
        if (code >= 0x80)
            code &= code >= 0xe0 ? 0x0f : 0x1f;
        while (at < text.size && utf8_is_continuation(text.data[at]))
            code = code << 6 | ((unsigned char)text.data[at++] & 0x3f);
        if (!is_blank_code(code))
            return false;
    }
    return true;
}

const char *
utf8_other_encoding(settle_str start)
{
    if (str_starts(start, "\x1f\x8b"))
        return "compressed with gzip; decompress it first";
    if (str_starts(start, "\xff\xfe") || str_starts(start, "\xfe\xff") ||
        (start.size >= 2 && (start.data[0] == '\0') != (start.data[1] == '\0')))
        return "UTF-16; save it as UTF-8";
    return NULL;
}
