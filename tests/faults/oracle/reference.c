#include "oracle/reference.h"

#include <stdlib.h>

#define REPLACEMENT 0xfffd

enum { NOT_JSON = -1, ILL_FORMED = -2 };

static bool
take(settle_str *text, const char *word)
{
    bool is_there = str_starts(*text, word);

    *text = str_after(*text, is_there ? strlen(word) : 0);
    return is_there;
}

/* The next byte, taken, if it is within the range; else -1. */
static int
take_within(settle_str *text, int low, int high)
{
    int byte = text->size > 0 ? (unsigned char)text->data[0] : -1;

    if (byte < low || byte > high)
        return -1;
    *text = str_after(*text, 1);
    return byte;
}

/* Unicode, table 3-7. */
static long
take_character(settle_str *text)
{
    int lead = take_within(text, 0, 0xff), more = lead >= 0xf0 ? 3 : lead >= 0xe0 ? 2 : 1;
    int low = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
    int high = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
    long code = lead & (0x3f >> more);

    if (lead < 0xc2 || lead > 0xf4)
        return lead < 0x80 ? lead : ILL_FORMED;
    for (; more > 0; more--, low = 0x80, high = 0xbf) {
        int next = take_within(text, low, high);

        if (next < 0)
            return ILL_FORMED;
        code = code << 6 | (next & 0x3f);
    }
    return code;
}

static void
add_character(struct buf *out, long code)
{
    static const int leads[] = {0, 0xc0, 0xe0, 0xf0};
    int more;

    code = code == ILL_FORMED ? REPLACEMENT : code;
    more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    buf_add_char(out, (char)(leads[more] | code >> 6 * more));
    while (more-- > 0)
        buf_add_char(out, (char)(0x80 | (code >> 6 * more & 0x3f)));
}

bool
reference_is_utf8(settle_str text)
{
    while (text.size > 0)
        if (take_character(&text) == ILL_FORMED)
            return false;
    return true;
}

void
reference_mend(struct buf *out, settle_str text)
{
    while (text.size > 0)
        add_character(out, take_character(&text));
}

static long
take_code_unit(settle_str *text)
{
    char digits[5] = {0};

    if (!take(text, "\\u") || text->size < 4)
        return NOT_JSON;
    memcpy(digits, text->data, 4);
    if (strspn(digits, "0123456789abcdefABCDEF") < 4)
        return NOT_JSON;
    *text = str_after(*text, 4);
    return strtol(digits, NULL, 16);
}

static long
take_escape(settle_str *body)
{
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    const char *letter = body->size >= 2 && body->data[1] ? strchr(letters, body->data[1]) : NULL;
    settle_str after_pair;
    long high, low;

    if (letter) {
        *body = str_after(*body, 2);
        return meanings[letter - letters];
    }
    high = take_code_unit(body);
    if (high < 0xd800 || high > 0xdfff)
        return high;
    after_pair = *body;
    low = take_code_unit(&after_pair);
    if (high > 0xdbff || low < 0xdc00 || low > 0xdfff)
        return ILL_FORMED;
    *body = after_pair;
    return 0x10000 + (high - 0xd800) * 0x400 + (low - 0xdc00);
}

static long
take_string_character(settle_str *body)
{
    if (body->size == 0 || body->data[0] == '"' || (unsigned char)body->data[0] < 0x20)
        return NOT_JSON;
    return body->data[0] == '\\' ? take_escape(body) : take_character(body);
}

bool
reference_decode(struct buf *out, settle_str body)
{
    while (body.size > 0) {
        long code = take_string_character(&body);

        if (code == NOT_JSON)
            return false;
        add_character(out, code);
    }
    return true;
}

static bool
take_mark(settle_str *text, const char *mark)
{
    while (text->size > 0 && is_space(text->data[0]))
        *text = str_after(*text, 1);
    return take(text, mark);
}

static bool
take_string(settle_str *text, enum strictness strictness)
{
    if (!take_mark(text, "\""))
        return false;
    while (text->size == 0 || text->data[0] != '"') {
        long code = take_string_character(text);

        if (code == NOT_JSON || (code == ILL_FORMED && strictness == STRICT_TEXT))
            return false;
    }
    return take(text, "\"");
}

static bool
take_digits(settle_str *text)
{
    size_t size_before = text->size;

    while (take_within(text, '0', '9') >= 0)
        continue;
    return text->size < size_before;
}

static bool
take_number(settle_str *text)
{
    take(text, "-");
    if ((!take(text, "0") && !take_digits(text)) || (take(text, ".") && !take_digits(text)))
        return false;
    if (!take(text, "e") && !take(text, "E"))
        return true;
    if (!take(text, "+"))
        take(text, "-");
    return take_digits(text);
}

static bool
take_value(settle_str *text, size_t depth, enum strictness strictness)
{
    bool is_object = take_mark(text, "{");
    const char *close = is_object ? "}" : "]";

    if (!is_object && !take(text, "["))
        return str_starts(*text, "\"") ? take_string(text, strictness)
                                       : take(text, "true") || take(text, "false") ||
                                             take(text, "null") || take_number(text);
    if (depth == 0 || take_mark(text, close))
        return depth > 0;
    do {
        if (is_object && !(take_string(text, strictness) && take_mark(text, ":")))
            return false;
        if (!take_value(text, depth - 1, strictness))
            return false;
    } while (take_mark(text, ","));
    return take(text, close);
}

bool
reference_is_json(settle_str text, size_t depth, enum strictness strictness)
{
    return take_value(&text, depth, strictness) && str_trim(text).size == 0;
}
