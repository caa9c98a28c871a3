/* Memory and strings. The command has nothing to save when memory runs out, so it exits. */
#ifndef SHELL_TEXT_H
#define SHELL_TEXT_H

#include "shell/system.h"

#include <settle/settle.h>

#include <stdio.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_at, first_at) __attribute__((format(PRINTF_FORMAT, format_at, first_at)))

enum exit_code {
    EXIT_DONE,      /* committed, or done */
    EXIT_DISCARDED, /* discarded, or lost to another writer */
    EXIT_TROUBLE    /* usage or local I/O */
};

/* For what can fail only for want of memory. */
void *must_have(void *memory);
void must_succeed(settle_status status);

/* Makes room for one more element in an array of `count` that only this function has grown. */
void *array_grow(void *array, size_t count, size_t element_size);

/* A string that is built by writing to `file`. It must not move while it is open. */
struct text {
    struct sink sink;
    FILE *file;
    char *data;
    size_t size, capacity;
};

FILE *text_open(struct text *text);

/* Adds bytes, as fwrite() would, with one copy less. */
void text_add(struct text *text, settle_str bytes);

/* What was written, NUL-terminated, until the next write. */
settle_str text_str(struct text *text);

/* Copies what was written to standard output. */
void text_print(struct text *text);

/* Releases it all. A zeroed or closed text is left as it is. */
void text_close(struct text *text);

static inline settle_str
str_from(const char *text)
{
    return (settle_str){text, strlen(text)};
}

static inline settle_str
str_slice(settle_str str, size_t start, size_t end)
{
    return (settle_str){str.data + start, end - start};
}

/* A copy that ends with a NUL, for the caller to free. */
char *str_copy(settle_str str);

/* Where `needle`, which is not empty, first occurs; or NULL. */
const char *str_search(settle_str str, const char *needle);

struct character {
    uint32_t code;
    size_t size;
};

/* Reads UTF-8 by the shape of its bytes. A stray byte reads as NUL. `str` must not be empty. */
struct character str_first_character(settle_str str);

/* At most `size` bytes from the start, or from the end, in whole characters. */
settle_str str_start(settle_str str, size_t size);
settle_str str_end(settle_str str, size_t size);

/* Without a leading byte order mark, or without leading white space. */
settle_str str_without_mark(settle_str str);
settle_str str_without_indent(settle_str str);

#endif
