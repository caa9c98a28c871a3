#include "message/media.h"

#include "base/base64.h"
#include "json/text.h"

const char *
image_type_of(settle_str bytes)
{
    if (str_starts(bytes, "\x89PNG\r\n\x1a\n"))
        return "image/png";
    if (str_starts(bytes, "\xff\xd8\xff"))
        return "image/jpeg";
    if (str_starts(bytes, "GIF87a") || str_starts(bytes, "GIF89a"))
        return "image/gif";
    return str_starts(bytes, "RIFF") && str_starts(str_after(bytes, 8), "WEBP") ? "image/webp"
                                                                                : NULL;
}

struct media *
media_new(struct arena *arena, struct media media)
{
    struct media *made = arena_alloc(arena, sizeof *made);

    if (made)
        *made = media;
    return made;
}

struct media *
media_copy(struct arena *arena, const struct media *media)
{
    struct media copy = *media;

    copy.type = arena_copy(arena, media->type);
    copy.payload = arena_copy(arena, media->payload);
    return media_new(arena, copy);
}

struct media *
media_from_base64(struct arena *arena, enum media_kind kind, settle_str type, settle_str base64)
{
    struct buf payload = {0};
    bool is_exact = base64_decode(&payload, base64);

    if (!is_exact)
        buf_add(&payload, base64);
    return media_new(arena, (struct media){.kind = kind,
                                           .source = is_exact ? MEDIA_BYTES : MEDIA_ODD_BASE64,
                                           .type = arena_copy(arena, type),
                                           .payload = arena_adopt(arena, &payload)});
}

size_t
media_text_size(const struct media *media)
{
    return media->source == MEDIA_BYTES ? base64_size(media->payload.size) : media->payload.size;
}

settle_str
media_text(struct arena *arena, const struct media *media)
{
    struct buf text = {0};

    if (media->source != MEDIA_BYTES)
        return media->payload;
    base64_encode(&text, media->payload);
    return arena_adopt(arena, &text);
}

void
media_add_escaped(struct buf *out, const struct media *media)
{
    if (media->source == MEDIA_BYTES)
        base64_encode(out, media->payload);
    else
        json_add_escaped(out, media->payload);
}
