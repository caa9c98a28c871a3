#include "base/buf.h"

#include <stdio.h>
#include <stdlib.h>

enum { SMALLEST_CAPACITY = 248, LARGEST_IDLE_CAPACITY = 2048 };

/* A large piece is often followed by a bracket or two, which should not double its buffer. */
enum { SPARE_BYTES = 64 };

bool
buf_fail(struct buf *buf)
{
    buf->failed = true;
    buf->capacity = buf->size; /* sends every later write back here */
    return false;
}

bool
buf_grow(struct buf *buf, size_t room)
{
    size_t capacity;
    char *data;

    if (buf->failed || room >= SIZE_MAX / 4 - buf->size)
        return buf_fail(buf);
    capacity =
        MAX(buf->size + room + SPARE_BYTES, MAX(buf->capacity * 2, (size_t)SMALLEST_CAPACITY));
    data = realloc(buf->data, capacity);
    if (!data)
        return buf_fail(buf);
    buf->data = data;
    buf->capacity = capacity;
    return true;
}

void *
buf_push(struct buf *buf, size_t size)
{
    if (!buf_reserve(buf, size))
        return NULL;
    buf->size += size;
    return memset(buf->data + buf->size - size, 0, size);
}

void
buf_printf(struct buf *buf, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    buf_vprintf(buf, format, arguments);
    va_end(arguments);
}

void
buf_vprintf(struct buf *buf, const char *format, va_list arguments)
{
    va_list again;
    int size;

    va_copy(again, arguments);
    size = vsnprintf(NULL, 0, format, arguments);
    if (size > 0 && buf_reserve(buf, (size_t)size))
        buf->size += (size_t)vsnprintf(buf->data + buf->size, (size_t)size + 1, format, again);
    va_end(again);
}

const char *
buf_text(struct buf *buf)
{
    if (buf->size == 0 || !buf_reserve(buf, 0))
        return "";
    buf->data[buf->size] = '\0';
    return buf->data;
}

settle_status
buf_release(struct buf *buf, char **data, size_t *size)
{
    *data = NULL;
    *size = 0;
    if (!buf_reserve(buf, 0)) {
        buf_fini(buf);
        return SETTLE_ERR_NOMEM;
    }
    buf->data[buf->size] = '\0';
    *data = buf->data;
    *size = buf->size;
    *buf = (struct buf){0};
    return SETTLE_OK;
}

void
buf_trim(struct buf *buf)
{
    if (buf->size == 0 && buf->capacity > LARGEST_IDLE_CAPACITY)
        buf_fini(buf);
}

void
buf_shrink(struct buf *buf)
{
    char *data = buf->capacity - buf->size > LARGEST_IDLE_CAPACITY
                     ? realloc(buf->data, buf->size + 1)
                     : NULL;

    if (data) {
        buf->data = data;
        buf->capacity = buf->size + 1;
    }
}
