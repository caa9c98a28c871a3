/* Bytes that grow, and the lines and words in them. */
#ifndef RECORDED_BYTES_H
#define RECORDED_BYTES_H

#include "shell/text.h"

#define WORD_LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Zeroed, it is empty. Unlike a `struct text` it holds no file, so there may be any number. */
struct bytes {
    char *data;
    size_t size, capacity;
};

/* Makes room for so many more, and gives where they go. */
char *bytes_reserve(struct bytes *bytes, size_t room);
void bytes_add(struct bytes *bytes, settle_str more);
void bytes_release(struct bytes *bytes);

/* Releases what `bytes` held, and leaves `other` empty. */
void bytes_replace(struct bytes *bytes, struct bytes *other);

static inline void
bytes_add_text(struct bytes *bytes, const char *text)
{
    bytes_add(bytes, str_from(text));
}

static inline settle_str
bytes_str(const struct bytes *bytes)
{
    return (settle_str){bytes->data ? bytes->data : "", bytes->size};
}

static inline settle_str
str_past(settle_str str, size_t size)
{
    return str_slice(str, size < str.size ? size : str.size, str.size);
}

static inline bool
str_begins(settle_str str, const char *start)
{
    return str.size >= strlen(start) && memcmp(str.data, start, strlen(start)) == 0;
}

static inline bool
str_spells(settle_str str, const char *word)
{
    return str.size == strlen(word) && str_begins(str, word);
}

/* Whether it is, begins with, ends with or holds any of a WORD_LIST(), whatever the case. */
bool str_is_any(settle_str str, const char *const *words);
bool str_begins_any(settle_str str, const char *const *words);
bool str_ends_any(settle_str str, const char *const *words);
bool str_holds_any(settle_str str, const char *const *words);

/* How many bytes at the start are among `set`. */
size_t str_span(settle_str str, const char *set);

/* Without white space at either end. */
settle_str str_bare(settle_str str);

/* Takes off all up to the first of `marks` and that mark, and gives what came before it. */
settle_str str_take_until(settle_str *str, const char *marks);

/* Takes off a line, and gives it with its LF, CRLF or CR. */
settle_str str_take_line(settle_str *str);

#endif
