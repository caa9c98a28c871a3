#include "base/arena.h"

#include "base/pages.h"

#include <stdlib.h>

enum {
    ALIGNMENT = 8,
    SMALLEST_CHUNK = 256,
    LARGEST_SHARED_CHUNK = 64 << 10,
    BULK_FROM = 256 << 10,
    BULK_GROWTH = 4,
    LARGEST_BULK_CHUNK = 24 << 20,
    WORTH_COPYING = 256
};

struct arena_chunk {
    struct arena_chunk *older;
    char *adopted;
    char bytes[];
};

static struct arena_chunk *
add_chunk(struct arena *arena, size_t size)
{
    struct arena_chunk *chunk = malloc(sizeof *chunk + size);

    if (!chunk) {
        arena->failed = true;
        return NULL;
    }
    prefer_huge_pages(chunk->bytes, size);
    chunk->older = arena->chunks;
    chunk->adopted = NULL;
    arena->chunks = chunk;
    return chunk;
}

static size_t
shared_chunk_size(const struct arena *arena)
{
    if (arena->is_bulk && arena->held >= BULK_FROM)
        return MIN(BULK_GROWTH * arena->held, (size_t)LARGEST_BULK_CHUNK);
    return MIN(SMALLEST_CHUNK + arena->held, (size_t)LARGEST_SHARED_CHUNK);
}

void
arena_expect(struct arena *arena, size_t size)
{
    struct arena_chunk *chunk = add_chunk(arena, size);

    if (chunk) {
        arena->next = chunk->bytes;
        arena->room = size;
    }
}

void *
arena_alloc(struct arena *arena, size_t size)
{
    size = (size | (ALIGNMENT - 1)) + 1;
    if (size > arena->room) {
        size_t shared = shared_chunk_size(arena);
        struct arena_chunk *chunk = add_chunk(arena, MAX(size, shared));

        if (!chunk)
            return NULL;
        if (size >= shared) {
            arena->held += size;
            return chunk->bytes;
        }
        arena->next = chunk->bytes;
        arena->room = shared;
        trim_to_huge_pages(&arena->next, &arena->room, size);
    }
    arena->next += size;
    arena->room -= size;
    arena->held += size;
    return arena->next - size;
}

settle_str
arena_copy(struct arena *arena, settle_str str)
{
    char *copy = str.size > 0 ? arena_alloc(arena, str.size + 1) : NULL;

    if (!copy)
        return STR("");
    memcpy(copy, str.data, str.size);
    copy[str.size] = '\0';
    return (settle_str){copy, str.size};
}

settle_str
arena_printf(struct arena *arena, const char *format, ...)
{
    struct buf text = {0};
    va_list arguments;

    va_start(arguments, format);
    buf_vprintf(&text, format, arguments);
    va_end(arguments);
    return arena_adopt(arena, &text);
}

settle_str
arena_try_adopt(struct arena *arena, struct buf *buf)
{
    settle_str str = STR("");
    struct arena_chunk *chunk;

    if (buf->failed) {
        arena->failed = true;
    } else if (buf->size <= WORTH_COPYING) {
        str = arena_copy(arena, buf_str(buf));
    } else if ((chunk = add_chunk(arena, 0)) != NULL) {
        str = (settle_str){buf_text(buf), buf->size};
        chunk->adopted = buf->data;

        buf->data = NULL;
    }
    if (str.size == buf->size)
        buf_fini(buf);
    return str;
}

settle_str
arena_adopt(struct arena *arena, struct buf *buf)
{
    settle_str str = arena_try_adopt(arena, buf);

    buf_fini(buf);
    return str;
}

void
arena_fini(struct arena *arena)
{
    while (arena->chunks) {
        struct arena_chunk *chunk = arena->chunks;

        arena->chunks = chunk->older;
        free(chunk->adopted);
        free(chunk);
    }
    *arena = (struct arena){0};
}
