#include "schema/decimal.h"

enum {
    WORD_DIGITS = 18, /* so many fit 64 bits with room for one more */
    WORD_FACTORS = 64 /* no word has more twos or fives than this among its factors */
};

static unsigned
digit_at(const struct decimal *number, size_t index)
{
    return index < number->count ? (unsigned)(number->first[index + (index >= number->point)] - '0')
                                 : 0;
}

/* The power of ten of the last digit. */
static int64_t
scale_of(const struct decimal *number)
{
    return number->magnitude - (int64_t)number->count;
}

/* Adds an exponent, which is given without its letter. */
static bool
add_exponent(struct decimal *number, settle_str text)
{
    settle_str digits = str_after(text, !is_digit(text.data[0]));
    int64_t exponent = str_take_number(&digits);

    number->magnitude += text.data[0] == '-' ? -exponent : exponent;
    return exponent < NUMBER_MAX;
}

bool
decimal_read(settle_str text, struct decimal *out)
{
    const char *at = text.data + (text.data[0] == '-'), *end = text.data + text.size;
    const char *first = NULL, *last = NULL, *point = NULL;

    for (; at < end && to_lower(*at) != 'e'; at++) {
        if (*at == '.') {
            point = at;
        } else if (*at != '0') {
            first = first ? first : at;
            last = at;
        }
    }
    *out = (struct decimal){.first = first, .point = SIZE_MAX};
    if (!first)
        return true;
    point = point ? point : at;
    out->sign = text.data[0] == '-' ? -1 : 1;
    out->count = (size_t)(last - first) + 1;
    out->magnitude = point - first + (point < first);
    if (first < point && point < last) {
        out->point = (size_t)(point - first);
        out->count--;
    }
    return at == end || add_exponent(out, str_between(at + 1, end));
}

int
decimal_compare(const struct decimal *a, const struct decimal *b)
{
    if (a->sign != b->sign)
        return a->sign - b->sign;
    if (a->magnitude != b->magnitude)
        return a->magnitude < b->magnitude ? -a->sign : a->sign;
    for (size_t i = 0; i < MIN(a->count, b->count); i++)
        if (digit_at(a, i) != digit_at(b, i))
            return digit_at(a, i) < digit_at(b, i) ? -a->sign : a->sign;
    return a->sign * ((a->count > b->count) - (a->count < b->count));
}

bool
decimal_is_integer(const struct decimal *number)
{
    return scale_of(number) >= 0;
}

static uint64_t
leading_digits(const struct decimal *number, size_t count)
{
    uint64_t value = 0;

    for (size_t i = 0; i < count; i++)
        value = value * 10 + digit_at(number, i);
    return value;
}

bool
decimal_to_count(const struct decimal *number, uint32_t *out)
{
    uint64_t count;

    if (number->sign < 0 || !decimal_is_integer(number))
        return false;
    count = leading_digits(number, (size_t)MIN(number->magnitude, (int64_t)WORD_DIGITS));
    *out = (uint32_t)MIN(count, UINT32_MAX);
    return true;
}

enum verdict
decimal_is_multiple(const struct decimal *number, const struct decimal *divisor)
{
    int64_t zeros = scale_of(number) - scale_of(divisor);
    uint64_t modulus = leading_digits(divisor, MIN(divisor->count, (size_t)WORD_DIGITS)), rest = 0;

    if (modulus == 0 || divisor->sign < 0 || divisor->count > WORD_DIGITS)
        return VERDICT_UNKNOWN;
    if (number->sign == 0 || zeros < 0)
        return verdict_of(number->sign == 0);
    for (size_t i = 0; i < number->count + (size_t)MIN(zeros, (int64_t)WORD_FACTORS); i++)
        rest = (rest * 10 + digit_at(number, i)) % modulus;
    return verdict_of(rest == 0);
}

void
decimal_add_canonical(struct buf *out, const struct decimal *number)
{
    BUF_APPEND(out, int64_t, number->magnitude);
    for (size_t i = 0; i < number->count; i++)
        buf_add_char(out, (char)('0' + digit_at(number, i)));
    buf_add_char(out, number->sign < 0 ? '-' : '+');
}
