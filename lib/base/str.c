#include "base/str.h"

#include "base/bytes.h"
#include "os/libc.h"

bool
str_is_nocase(settle_str str, const char *text)
{
    if (str.size != strlen(text))
        return false;
    for (size_t i = 0; i < str.size; i++)
        if (to_lower(str.data[i]) != to_lower(text[i]))
            return false;
    return true;
}

const char *
str_find(settle_str str, settle_str needle)
{
    return str.size == 0 ? NULL : find_bytes(str.data, str.size, needle.data, needle.size);
}

const char *
str_find_last(settle_str str, char byte)
{
    for (size_t at = str.size; at-- > 0;)
        if (str.data[at] == byte)
            return str.data + at;
    return NULL;
}

bool
str_has(settle_str str, const char *text)
{
    return str_find(str, str_of(text)) != NULL;
}

bool
str_has_nocase(settle_str str, const char *text)
{
    size_t size = strlen(text);

    for (size_t at = 0; at + size <= str.size; at++)
        if (str_is_nocase((settle_str){str.data + at, size}, text))
            return true;
    return false;
}

bool
str_is_made_of(settle_str str, const char *others)
{
    for (size_t i = 0; i < str.size; i++)
        if (!is_alphanumeric(str.data[i]) && (str.data[i] == '\0' || !strchr(others, str.data[i])))
            return false;
    return true;
}

settle_str
str_trim(settle_str str)
{
    while (str.size > 0 && is_space(str.data[str.size - 1]))
        str.size--;
    while (str.size > 0 && is_space(str.data[0]))
        str = str_after(str, 1);
    return str;
}

int64_t
str_take_number(settle_str *str)
{
    int64_t value = 0;
    size_t size = 0;

    for (; size < str->size && is_digit(str->data[size]); size++)
        value = MIN(value * 10 + (str->data[size] - '0'), NUMBER_MAX);
    *str = str_after(*str, size);
    return size > 0 ? value : -1;
}

uint64_t
mix_bits(uint64_t value)
{
    value += UINT64_C(0x9e3779b97f4a7c15);
    value = (value ^ (value >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    value = (value ^ (value >> 27)) * UINT64_C(0x94d049bb133111eb);
    return value ^ (value >> 31);
}

/* Up to eight bytes as a number, the first highest. */
static uint64_t
word_at(const char *at, size_t size)
{
    uint64_t word;

    if (size < sizeof word)
        return read_big_endian(at, size);
    memcpy(&word, at, sizeof word);
    return __builtin_bswap64(to_little_endian(word));
}

uint64_t
str_hash(settle_str str, uint64_t seed)
{
    uint64_t hash = mix_bits(seed ^ str.size);
    settle_str last = str_after(str, str.size - MIN(str.size, sizeof hash));

    for (size_t at = 0; at + sizeof hash <= str.size; at += sizeof hash)
        hash = mix_bits(hash ^ word_at(str.data + at, sizeof hash));
    return mix_bits(hash ^ word_at(last.data, last.size));
}
