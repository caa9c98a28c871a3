#include "recorded/bytes.h"

#include <stdlib.h>
#include <strings.h>

char *
bytes_reserve(struct bytes *bytes, size_t room)
{
    if (!bytes->data || room > bytes->capacity - bytes->size) {
        bytes->capacity = bytes->size + bytes->size / 2 + room + 1;
        bytes->data = must_have(realloc(bytes->data, bytes->capacity));
    }
    return bytes->data + bytes->size;
}

void
bytes_add(struct bytes *bytes, settle_str more)
{
    if (more.size == 0)
        return;
    memcpy(bytes_reserve(bytes, more.size), more.data, more.size);
    bytes->size += more.size;
}

void
bytes_release(struct bytes *bytes)
{
    free(bytes->data);
    *bytes = (struct bytes){0};
}

void
bytes_replace(struct bytes *bytes, struct bytes *other)
{
    free(bytes->data);
    *bytes = *other;
    *other = (struct bytes){0};
}

static bool
has_word_at(settle_str str, size_t at, const char *word)
{
    size_t size = strlen(word);

    return at <= str.size && size <= str.size - at && strncasecmp(str.data + at, word, size) == 0;
}

bool
str_is_any(settle_str str, const char *const *words)
{
    while (*words && !(str.size == strlen(*words) && has_word_at(str, 0, *words)))
        words++;
    return *words != NULL;
}

bool
str_begins_any(settle_str str, const char *const *words)
{
    while (*words && !has_word_at(str, 0, *words))
        words++;
    return *words != NULL;
}

bool
str_ends_any(settle_str str, const char *const *words)
{
    while (*words && !has_word_at(str, str.size - strlen(*words), *words))
        words++;
    return *words != NULL;
}

bool
str_holds_any(settle_str str, const char *const *words)
{
    while (str.size > 0 && !str_begins_any(str, words))
        str = str_past(str, 1);
    return str.size > 0;
}

static bool
is_among(char c, const char *set)
{
    while (*set && *set != c)
        set++;
    return *set != '\0';
}

size_t
str_span(settle_str str, const char *set)
{
    size_t size = 0;

    while (size < str.size && is_among(str.data[size], set))
        size++;
    return size;
}

settle_str
str_bare(settle_str str)
{
    while (str.size > 0 && is_among(str.data[str.size - 1], " \t\r\n"))
        str.size--;
    return str_without_indent(str);
}

settle_str
str_take_until(settle_str *str, const char *marks)
{
    settle_str taken = {str->data, 0};

    while (taken.size < str->size && !is_among(str->data[taken.size], marks))
        taken.size++;
    *str = str_past(*str, taken.size + 1);
    return taken;
}

settle_str
str_take_line(settle_str *str)
{
    settle_str line = {str->data, 0};
    char last = '\0';

    while (line.size < str->size && last != '\n' && last != '\r')
        last = str->data[line.size++];
    line.size += last == '\r' && str_begins(str_past(*str, line.size), "\n");
    *str = str_past(*str, line.size);
    return line;
}
