/* Memory that never moves, and is freed all at once. Zeroed, it is ready. Failure sticks. */
#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include "base/buf.h"

struct arena {
    struct arena_chunk *chunks;
    char *next;
    size_t room;
    size_t held;  /* bytes handed out so far, by which its chunks grow */
    bool is_bulk; /* once it has much in it, far more is likely to follow */
    bool failed;
};

/* Gives a new arena its first room in one piece. */
void arena_expect(struct arena *arena, size_t size);

/* Not zeroed; aligned for any of settle's structs. NULL on failure. */
void *arena_alloc(struct arena *arena, size_t size);

/* These give a NUL-terminated string, or on failure an empty one. */
settle_str arena_copy(struct arena *arena, settle_str str);
settle_str arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);

/* Takes over a buffer's contents, and its failure, and leaves it zeroed. */
settle_str arena_adopt(struct arena *arena, struct buf *buf);

/* The same, but a failure leaves the contents with the buffer. */
settle_str arena_try_adopt(struct arena *arena, struct buf *buf);

void arena_fini(struct arena *arena);

#endif
