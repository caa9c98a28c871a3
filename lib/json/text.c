#include "json/text.h"

#include <inttypes.h>
#include <stdlib.h>

/* Long text is taken in slices, so that the room reserved for the worst case stays small. */
enum { SLICE = 4096 };

const char json_short_escapes[256] = {
    ['"'] = '"',  ['\\'] = '\\', ['/'] = '/',  ['b'] = '\b',
    ['f'] = '\f', ['n'] = '\n',  ['r'] = '\r', ['t'] = '\t',
};

/* clang-format off */
#define NONE -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1
const int8_t json_hex_digits[256] = {
    NONE, NONE, NONE,
     0,  1,  2,  3,  4,  5,  6,  7,  8,  9, -1, -1, -1, -1, -1, -1,
    -1, 10, 11, 12, 13, 14, 15, -1, -1, -1, -1, -1, -1, -1, -1, -1,
    -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1,
    -1, 10, 11, 12, 13, 14, 15, -1, -1, -1, -1, -1, -1, -1, -1, -1,
    NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE,
};
/* clang-format on */

/* Whether the low half of the pair that starts `rest` may yet come. */
static bool
awaits_low_surrogate(settle_str rest)
{
    settle_str after = str_after(rest, JSON_ESCAPE_SIZE);

    return after.size < JSON_ESCAPE_SIZE &&
           str_equal(str_prefix(after, 2), str_prefix(STR("\\u"), after.size));
}

/* How many bytes at the start of `rest` one U+FFFD stands for; 0 to stop there. */
static size_t
replaced_size(settle_str rest, enum json_extent extent)
{
    int32_t unit = json_code_unit(rest.data, rest.data + rest.size);
    int size = utf8_measure(rest.data, rest.data + rest.size);

    if (!is_surrogate(unit))
        return size < 0 ? (size_t)-size : 0;
    if (extent == JSON_MORE_FOLLOWS && is_high_surrogate(unit) && awaits_low_surrogate(rest))
        return 0;
    return JSON_ESCAPE_SIZE;
}

settle_str
json_decode(const struct json_scans *scans, struct buf *out, settle_str body,
            enum json_extent extent)
{
    while (body.size > 0 && buf_reserve(out, body.size + JSON_SLACK)) {
        size_t size;

        body = str_after(body, scans->decode(body, out));
        size = body.size > 0 ? replaced_size(body, extent) : 0;
        if (size == 0)
            break;
        buf_add(out, STR(UTF8_REPLACEMENT));
        body = str_after(body, size);
    }
    return body;
}

void
json_add_mended(struct buf *out, settle_str json)
{
    const char *at = json.data, *end = json.data + json.size, *copied = at;

    while (at < end && (at = memchr(at, '\\', (size_t)(end - at))) != NULL) {
        char bytes[4], *bytes_end = bytes;
        size_t size = json_unescape(at, end, &bytes_end);

        if (size == 0 && is_surrogate(json_code_unit(at, end))) {
            utf8_add_mended(out, str_between(copied, at));
            buf_add(out, STR(UTF8_REPLACEMENT));
            size = JSON_ESCAPE_SIZE;
            copied = at + size;
        }
        at += MAX(size, (size_t)1);
    }
    utf8_add_mended(out, str_between(copied, end));
}

void
json_add_escaped(struct buf *out, settle_str text)
{
    const struct json_scans *scans = json_scans_best();

    for (; text.size > 0; text = str_after(text, SLICE)) {
        settle_str slice = str_prefix(text, SLICE);

        if (!buf_reserve(out, slice.size * JSON_ESCAPE_SIZE + JSON_SLACK))
            return;
        scans->escape(slice, out);
    }
}

/* strtod() wants the locale's decimal point, so the point is moved into the exponent. */
bool
json_number_value(settle_str text, double *out)
{
    struct buf plain = {0};
    int64_t exponent = 0;
    bool is_fraction = false, is_read;

    for (; text.size > 0 && to_lower(text.data[0]) != 'e'; text = str_after(text, 1)) {
        exponent -= is_fraction;
        if (text.data[0] == '.')
            is_fraction = true;
        else
            buf_add_char(&plain, text.data[0]);
    }
    if (text.size > 0) {
        settle_str power = str_without_prefix(str_after(text, 1), "+");
        settle_str digits = str_without_prefix(power, "-");
        int64_t sign = digits.size < power.size ? -1 : 1;

        exponent += sign * str_take_number(&digits);
    }
    buf_printf(&plain, "e%" PRId64, exponent);
    is_read = !plain.failed;
    if (is_read)
        *out = strtod(buf_text(&plain), NULL);
    buf_fini(&plain);
    return is_read;
}
