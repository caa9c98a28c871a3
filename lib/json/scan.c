#include "json/json.h"
#include "json/scan_string.h"
#include "json/shape.h"

static size_t
decode(settle_str body, struct buf *out)
{
    char *end = out->data + out->size;
    const char *stop =
        decode_string(body.data, (struct bounds){body.data, body.data + body.size}, &end);

    out->size = (size_t)(end - out->data);
    return (size_t)(stop - body.data);
}

ALWAYS_INLINE char *
write_escape(char *out, char c)
{
    static const char letters['\\' + 1] = {
        ['"'] = '"', ['\\'] = '\\', ['\n'] = 'n', ['\r'] = 'r', ['\t'] = 't'};

    *out++ = '\\';
    if (LIKELY(letters[(unsigned char)c])) {
        *out++ = letters[(unsigned char)c];
        return out;
    }
    *out++ = 'u';
    *out++ = '0';
    *out++ = '0';
    *out++ = (char)('0' + (c >> 4));
    *out++ = "0123456789abcdef"[c & 0xf];
    return out;
}

static void
escape(settle_str text, struct buf *to)
{
    struct bounds bounds = {text.data, text.data + text.size};
    char *out = to->data + to->size;

    for (size_t offset = 0; offset < text.size; offset += VECTOR_SIZE) {
        const char *at = text.data + offset;
        size_t size = MIN(text.size - offset, (size_t)VECTOR_SIZE), copied = 0;
        vector bytes = vector_load_within(at, bounds);

        vector_store(out, bytes);
        for (uint64_t stops = vector_string_stops(bytes) & mask_below(size); stops;
             stops &= stops - 1) {
            size_t stop = mask_first(stops);

            out = write_escape(out + (stop - copied), at[stop]);
            copied = stop + 1;
            vector_store(out, vector_load_within(at + copied, bounds));
        }
        out += size - copied;
    }
    to->size = (size_t)(out - to->data);
}

/* Copies what lies between strings. It stops at \v and \f, which yajl would take for space. */
ALWAYS_INLINE const char *
copy_to_quote(const char *at, struct bounds bounds, struct buf *skeleton)
{
    while (buf_reserve(skeleton, JSON_SLACK)) {
        vector bytes = vector_load_within(at, bounds);
        size_t size = mask_first(vector_string_stops(bytes));

        vector_store(skeleton->data + skeleton->size, bytes);
        if (size < VECTOR_SIZE && (at + size == bounds.end || !is_space(at[size]))) {
            skeleton->size += size;
            return at + size;
        }
        size += size < VECTOR_SIZE;
        skeleton->size += size;
        at += size;
    }
    return at;
}

static size_t
blank_strings(settle_str text, struct json_tape *tape)
{
    struct bounds bounds = {text.data, text.data + text.size};
    struct buf *skeleton = &tape->skeleton, *strings = &tape->strings;
    const char *at = text.data;
    unsigned all_notes = 0;

    while ((at = copy_to_quote(at, bounds, skeleton)) < bounds.end && *at == '"') {
        unsigned notes = 0;
        const char *close = skip_string(at + 1, bounds, &notes);

        if (close == bounds.end || *close != '"' || !buf_reserve(strings, sizeof(struct json_span)))
            break;
        *(struct json_span *)(void *)(strings->data + strings->size) =
            (struct json_span){at, (uint32_t)(close + 1 - at), notes & STRING_HAS_ESCAPES};
        strings->size += sizeof(struct json_span);
        buf_add(skeleton, STR("\"\""));
        all_notes |= notes;
        at = close + 1;
    }
    tape->has_surrogates = all_notes & STRING_HAS_SURROGATES;
    return (size_t)(at - text.data);
}

const struct json_scans VECTOR_NAME(json_scans) = {decode, escape, blank_strings,
                                                   VECTOR_NAME(shapes_match)};
