#include "plan/clip.h"

#include "base/utf8.h"

settle_str
clip_text(struct arena *arena, settle_str text, size_t size)
{
    settle_str start = utf8_prefix(text, size / 2), end = utf8_suffix(text, size / 2);
    struct buf clipped = {0};

    if (text.size <= size)
        return text;
    buf_add(&clipped, start);
    buf_printf(&clipped, "\n[... %zu bytes left out ...]\n", text.size - start.size - end.size);
    buf_add(&clipped, end);
    if (clipped.size < text.size || clipped.failed)
        return arena_adopt(arena, &clipped);
    buf_fini(&clipped);
    return text;
}
