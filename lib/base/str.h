/* Borrowed bytes with a length. */
#ifndef BASE_STR_H
#define BASE_STR_H

#include <settle/base.h>

#include <string.h>

#define STR_INIT(literal)               \
    {                                   \
        "" literal, sizeof(literal) - 1 \
    }
#define STR(literal) ((settle_str)STR_INIT(literal))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

/* For "%.*s": at most `most` bytes of a string. */
#define STR_ARG(str, most) (int)MIN((str).size, (size_t)(most)), (str).size ? (str).data : ""

/* Turns one of the public lists into an array of its texts, which NAME_IN reads. */
#define NAME_ROW(enumerator, text) text,
#define NAME_IN(names, value) ((size_t)(value) < COUNT_OF(names) ? (names)[value] : NULL)

/* NULL gives the empty string. */
static inline settle_str
str_of(const char *text)
{
    return text ? (settle_str){text, strlen(text)} : STR("");
}

static inline settle_str
str_between(const char *start, const char *end)
{
    return (settle_str){start, (size_t)(end - start)};
}

static inline settle_str
str_prefix(settle_str str, size_t size)
{
    return (settle_str){str.data, MIN(size, str.size)};
}

static inline settle_str
str_after(settle_str str, size_t offset)
{
    return offset < str.size ? (settle_str){str.data + offset, str.size - offset} : STR("");
}

static inline bool
str_equal(settle_str a, settle_str b)
{
    return a.size == b.size && (b.size == 0 || memcmp(a.data, b.data, b.size) == 0);
}

static inline bool
str_is(settle_str str, const char *text)
{
    return str_equal(str, str_of(text));
}

static inline bool
str_starts(settle_str str, const char *prefix)
{
    size_t size = strlen(prefix);

    return str.size >= size && str_equal((settle_str){str.data, size}, (settle_str){prefix, size});
}

static inline settle_str
str_without_prefix(settle_str str, const char *prefix)
{
    return str_starts(str, prefix) ? str_after(str, strlen(prefix)) : str;
}

static inline bool
str_ends(settle_str str, const char *suffix)
{
    size_t size = strlen(suffix);

    return str.size >= size && str_is(str_after(str, str.size - size), suffix);
}

/* These ignore the locale, as protocols do. */
static inline bool
is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool
is_alphanumeric(char c)
{
    return is_digit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

static inline bool
is_space(char c)
{
    return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

static inline bool
is_control(char c)
{
    return (unsigned char)c < 0x20 || c == 0x7f;
}

static inline char
to_lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c | 0x20 : c);
}

bool str_is_nocase(settle_str str, const char *text);

/* Where `needle` first occurs, or `byte` last; NULL if nowhere. */
const char *str_find(settle_str str, settle_str needle);
const char *str_find_last(settle_str str, char byte);
bool str_has(settle_str str, const char *text);
bool str_has_nocase(settle_str str, const char *text);

/* Whether each byte is a letter, a digit or one of `others`. */
bool str_is_made_of(settle_str str, const char *others);

static inline settle_str
str_trim(settle_str str)
{
    while (str.size > 0 && is_space(str.data[str.size - 1]))
        str.size--;
    while (str.size > 0 && is_space(str.data[0]))
        str = str_after(str, 1);
    return str;
}

/* Far above any real count or wait, yet safe to add and to scale by a thousand. */
#define NUMBER_MAX INT64_C(999999999999999)

/* Takes leading digits off `str`. The value saturates at NUMBER_MAX; without digits it is -1. */
static inline int64_t
str_take_number(settle_str *str)
{
    int64_t value = 0;
    size_t size = 0;

    for (; size < str->size && is_digit(str->data[size]); size++)
        value = MIN(value * 10 + (str->data[size] - '0'), NUMBER_MAX);
    *str = str_after(*str, size);
    return size > 0 ? value : -1;
}

/* Stored histories hold these values, so the function must never change. */
uint64_t str_hash(settle_str str, uint64_t seed);

/* A hash that is never negative. Histories store these, so it must not change. */
static inline int64_t
str_key(settle_str str)
{
    return (int64_t)(str_hash(str, 0) >> 1);
}

/* Mixes the bits of a word: with a counter, a good enough random sequence (SplitMix64). */
static inline uint64_t
mix_bits(uint64_t value)
{
    value += UINT64_C(0x9e3779b97f4a7c15);
    value = (value ^ (value >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    value = (value ^ (value >> 27)) * UINT64_C(0x94d049bb133111eb);
    return value ^ (value >> 31);
}

#endif
