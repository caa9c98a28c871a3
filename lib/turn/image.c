#include "turn/image.h"

const char *
image_media_type(settle_str bytes)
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

void
add_base64(struct buf *out, settle_str bytes)
{
    static const char alphabet[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

    if (!buf_reserve(out, (bytes.size + 2) / 3 * 4))
        return;
    for (; bytes.size > 0; bytes = str_after(bytes, 3)) {
        size_t size = MIN(bytes.size, (size_t)3);
        uint32_t group = 0;

        for (size_t i = 0; i < size; i++)
            group |= (uint32_t)(unsigned char)bytes.data[i] << (16 - 8 * i);
        for (size_t i = 0; i < 4; i++)
            out->data[out->size++] =
                (char)(i <= size ? alphabet[group >> (18 - 6 * i) & 0x3f] : '=');
    }
}
