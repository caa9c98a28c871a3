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
