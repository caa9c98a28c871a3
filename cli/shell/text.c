#include "shell/text.h"

#include <stdlib.h>

static _Noreturn void
give_up(settle_status status)
{
    fprintf(stderr, "settle: %s\n", settle_status_text(status));
    exit(EXIT_TROUBLE);
}

void *
must_have(void *memory)
{
    if (!memory)
        give_up(SETTLE_ERR_NOMEM);
    return memory;
}

void
must_succeed(settle_status status)
{
    if (status != SETTLE_OK)
        give_up(status);
}

void *
array_grow(void *array, size_t count, size_t element_size)
{
    bool may_be_full = (count & (count - 1)) == 0; /* the capacity is a power of two */

    if (!may_be_full)
        return array;
    if (count > SIZE_MAX / 2 / element_size)
        give_up(SETTLE_ERR_NOMEM);
    return must_have(realloc(array, (count > 0 ? 2 * count : 1) * element_size));
}

static bool
append(struct sink *sink, const char *bytes, size_t size)
{
    struct text *text = (struct text *)sink;

    if (size >= text->capacity - text->size) {
        size_t capacity = 2 * (text->size + size) + 1;
        char *grown = realloc(text->data, capacity);

        if (!grown)
            return false;
        text->data = grown;
        text->capacity = capacity;
    }
    memcpy(text->data + text->size, bytes, size);
    text->size += size;
    text->data[text->size] = '\0';
    return true;
}

FILE *
text_open(struct text *text)
{
    *text = (struct text){.sink = {append}, .data = must_have(calloc(1, 1)), .capacity = 1};
    text->file = system_open_sink(&text->sink);
    if (!text->file)
        give_up(SETTLE_ERR_SYSTEM);
    return text->file;
}

settle_str
text_str(struct text *text)
{
    if (!system_flush_sink(text->file, &text->sink))
        give_up(SETTLE_ERR_NOMEM);
    return (settle_str){text->data, text->size};
}

void
text_add(struct text *text, settle_str bytes)
{
    text_str(text); /* What was written to the file comes first. */
    if (bytes.size > 0 && !append(&text->sink, bytes.data, bytes.size))
        give_up(SETTLE_ERR_NOMEM);
}

void
text_print(struct text *text)
{
    settle_str whole = text_str(text);

    fwrite(whole.data, 1, whole.size, stdout);
}

void
text_close(struct text *text)
{
    if (text->file)
        system_close_sink(text->file);
    free(text->data);
    *text = (struct text){0};
}

char *
str_copy(settle_str str)
{
    char *copy = must_have(calloc(str.size + 1, 1));

    return str.size > 0 ? memcpy(copy, str.data, str.size) : copy;
}

const char *
str_search(settle_str str, const char *needle)
{
    size_t size = strlen(needle);

    while (str.size >= size) {
        const char *at = memchr(str.data, needle[0], str.size - size + 1);

        if (!at || memcmp(at, needle, size) == 0)
            return at;
        str = str_slice(str, (size_t)(at - str.data) + 1, str.size);
    }
    return NULL;
}

static bool
is_inside_character(settle_str str, size_t offset)
{
    return offset < str.size && ((unsigned char)str.data[offset] & 0xc0) == 0x80;
}

struct character
str_first_character(settle_str str)
{
    static const struct character stray = {0, 1};
    unsigned char lead = (unsigned char)str.data[0];
    size_t size = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
    uint32_t code = lead & 0x7fU >> size;

    if (lead < 0x80)
        return (struct character){lead, 1};
    if (lead < 0xc2 || lead > 0xf4)
        return stray;
    for (size_t i = 1; i < size; i++) {
        if (!is_inside_character(str, i))
            return stray;
        code = code << 6 | ((unsigned char)str.data[i] & 0x3fU);
    }
    return (struct character){code, size};
}

settle_str
str_start(settle_str str, size_t size)
{
    size_t end = size < str.size ? size : str.size;

    while (end > 0 && is_inside_character(str, end))
        end--;
    return str_slice(str, 0, end);
}

settle_str
str_end(settle_str str, size_t size)
{
    size_t start = size < str.size ? str.size - size : 0;

    while (is_inside_character(str, start))
        start++;
    return str_slice(str, start, str.size);
}

settle_str
str_without_mark(settle_str str)
{
    bool has_mark = str.size >= 3 && memcmp(str.data, "\xef\xbb\xbf", 3) == 0;

    return has_mark ? str_slice(str, 3, str.size) : str;
}

settle_str
str_without_indent(settle_str str)
{
    while (str.size > 0 && str.data[0] != '\0' && strchr(" \t\r\n", str.data[0]))
        str = str_slice(str, 1, str.size);
    return str;
}
