/*
 * The one growable buffer, of bytes or of structs. Zeroed, it is empty and ready.
 *
 * A failed allocation sticks in `failed`, and makes later writes do nothing, so a writer checks
 * once, when it is done. Whoever fills one from a peer's bytes holds it to a settle_limit.
 */
#ifndef BASE_BUF_H
#define BASE_BUF_H

#include "base/str.h"
#include "os/libc.h"

#include <stdarg.h>
#include <stdlib.h>

#define PRINTF_LIKE(format_at, first_at) __attribute__((format(PRINTF_FORMAT, format_at, first_at)))

struct buf {
    char *data;
    size_t size;
    size_t capacity;
    bool failed;
};

/* A buffer as an array. BUF_PUSH gives a zeroed element, or NULL, and may move the others. */
#define BUF_ITEMS(buf, type) ((type *)(void *)(buf)->data)
#define BUF_COUNT(buf, type) ((buf)->size / sizeof(type))
#define BUF_PUSH(buf, type) ((type *)buf_push((buf), sizeof(type)))
#define BUF_APPEND(buf, type, item) \
    buf_add((buf), (settle_str){(const char *)&(item), sizeof(type)})

bool buf_grow(struct buf *buf, size_t room);

/* Passes a failure on to a buffer. Returns false. */
bool buf_fail(struct buf *buf);

/* Makes sure of `room` more bytes, and of one after them for a NUL. */
static inline bool
buf_reserve(struct buf *buf, size_t room)
{
    return buf->capacity - buf->size > room || buf_grow(buf, room);
}

static inline void
buf_add(struct buf *buf, settle_str str)
{
    if (str.size > 0 && buf_reserve(buf, str.size)) {
        memcpy(buf->data + buf->size, str.data, str.size);
        buf->size += str.size;
    }
}

static inline void
buf_add_text(struct buf *buf, const char *text)
{
    buf_add(buf, str_of(text));
}

static inline void
buf_add_char(struct buf *buf, char c)
{
    if (buf_reserve(buf, 1))
        buf->data[buf->size++] = c;
}

static inline settle_str
buf_str(const struct buf *buf)
{
    return buf->data ? (settle_str){buf->data, buf->size} : STR("");
}

static inline settle_status
buf_status(const struct buf *buf)
{
    return buf->failed ? SETTLE_ERR_NOMEM : SETTLE_OK;
}

static inline void
buf_clear(struct buf *buf)
{
    if (!buf->failed)
        buf->size = 0;
}

void *buf_push(struct buf *buf, size_t size);
void buf_printf(struct buf *buf, const char *format, ...) PRINTF_LIKE(2, 3);
void buf_vprintf(struct buf *buf, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

/* The contents with a NUL after them, until the next write. */
const char *buf_text(struct buf *buf);

/* Hands the contents, NUL-terminated, to a caller who will free() them, and empties the buffer. */
settle_status buf_release(struct buf *buf, char **data, size_t *size);

/* Frees an empty buffer that has grown large, so that an idle stream stays small. */
void buf_trim(struct buf *buf);

/* Gives back the spare room of a buffer that is done growing. */
void buf_shrink(struct buf *buf);

/* Frees the memory, and leaves the buffer zeroed. */
static inline void
buf_fini(struct buf *buf)
{
    if (buf->data) /* Most are never used, and this saves the call. */
        free(buf->data);
    *buf = (struct buf){0};
}

#endif
