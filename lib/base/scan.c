#include "base/scan.h"

#include "base/utf8.h"
#include "base/vector.h"

/* Long runs with nothing in them are passed over two vectors at a time. */
enum { STRIDE = 2 * VECTOR_SIZE };

ALWAYS_INLINE bool
has_low_bytes(const char *at)
{
    return vector_below(vector_load(at), '\r' + 1) |
           vector_below(vector_load(at + VECTOR_SIZE), '\r' + 1);
}

ALWAYS_INLINE bool
has_high_bytes(const char *at)
{
    return vector_high(vector_load(at)) | vector_high(vector_load(at + VECTOR_SIZE));
}

static size_t
line(settle_str text)
{
    struct bounds bounds = {text.data, text.data + text.size};

    for (size_t at = 0; at < text.size; at += VECTOR_SIZE) {
        vector bytes;
        uint64_t ends;

        while (text.size - at >= STRIDE && !has_low_bytes(text.data + at))
            at += STRIDE;
        bytes = vector_load_within(text.data + at, bounds);
        ends = vector_equal(bytes, '\n') | vector_equal(bytes, '\r');
        if (ends)
            return at + mask_first(ends);
    }
    return text.size;
}

static size_t
valid_utf8(settle_str text)
{
    struct bounds bounds = {text.data, text.data + text.size};
    size_t at = 0, size = 1;

    for (; at < text.size && size > 0; at += size) {
        const char *start;
        vector bytes;

        while (text.size - at > STRIDE && !has_high_bytes(text.data + at))
            at += STRIDE;
        start = text.data + at;
        bytes = vector_load_within(start, bounds);

        size = MIN(text.size - at, (size_t)VECTOR_SIZE);
        if (!vector_high(bytes))
            continue;
        if (vector_doubtful_utf8(bytes))
            size = utf8_whole_size(start, size, bounds.end);
        else if (size == VECTOR_SIZE)
            size -= unfinished_size(start);
    }
    return at;
}

const struct scans VECTOR_NAME(scans) = {line, valid_utf8};
