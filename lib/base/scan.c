#include "base/scan.h"

#include "base/utf8.h"
#include "base/vector.h"

static size_t
line(settle_str text)
{
    struct bounds bounds = {text.data, text.data + text.size};

    for (size_t at = 0; at < text.size; at += VECTOR_SIZE) {
        vector bytes = vector_load_within(text.data + at, bounds);
        uint64_t ends = vector_equal(bytes, '\n') | vector_equal(bytes, '\r');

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
        const char *start = text.data + at;
        vector bytes = vector_load_within(start, bounds);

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
