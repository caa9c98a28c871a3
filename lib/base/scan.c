#include "base/scan.h"

#include "base/utf8.h"
#include "base/vector.h"

/* Long runs with nothing in them are passed over two vectors at a time. */
enum { STRIDE = 2 * VECTOR_SIZE };

/* Line ends are among these, and so is the end of the text. */
ALWAYS_INLINE uint64_t
low_bytes(vector bytes)
{
    return vector_below(bytes, '\r' + 1);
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

    for (const char *at = text.data;; at++) {
        uint64_t low = 0;

        while (bounds.end - at >= STRIDE &&
               !(low = low_bytes(vector_load(at)) | low_bytes(vector_load(at + VECTOR_SIZE))
                                                        << VECTOR_SIZE))
            at += STRIDE;
        while (!low && !(low = low_bytes(vector_load_within(at, bounds))))
            at += VECTOR_SIZE;
        at += __builtin_ctzll(low);
        if (at == bounds.end || *at == '\n' || *at == '\r')
            return (size_t)(at - text.data);
    }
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
