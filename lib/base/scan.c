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
    const char *at = text.data, *end = text.data + text.size;

    while (at < end) {
        const char *stop = at + MIN(end - at, VECTOR_SIZE);

        if (stop - at == VECTOR_SIZE) {
            vector bytes = vector_load(at);

            if (!vector_high(bytes)) {
                at = stop;
                continue;
            }
            if (!vector_doubtful_utf8(bytes)) {
                /* The last character may go on past the vector, so the next one starts with it. */
                for (at = stop - 1; utf8_is_continuation(*at);)
                    at--;
                continue;
            }
        }
        while (at < stop) {
            int size = utf8_measure(at, end);

            if (size < 0)
                return (size_t)(at - text.data);
            at += size;
        }
    }
    return text.size;
}

const struct scans VECTOR_NAME(scans) = {line, valid_utf8};
