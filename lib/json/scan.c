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

/* The skeleton so far. Its buffers get their sizes only in blanker_sync(). */
struct blanker {
    char *out;
    struct json_span *span;
    const char *copied; /* the text before this is in the skeleton, or blanked */
    const char *string; /* the opening quote, while a string is open */
    uint64_t escapes;   /* not 0 if that string has had any */
};

ALWAYS_INLINE void
blanker_sync(const struct blanker *blanker, struct json_tape *tape)
{
    tape->skeleton.size = (size_t)(blanker->out - tape->skeleton.data);
    tape->strings.size = (size_t)((char *)blanker->span - tape->strings.data);
}

/* Makes room for all that the vector at `at` can add. */
ALWAYS_INLINE bool
blanker_reserve(struct blanker *blanker, struct json_tape *tape, const char *at)
{
    size_t bytes =
        (blanker->string ? 0 : (size_t)(at - blanker->copied)) + VECTOR_SIZE + JSON_SLACK;

    blanker_sync(blanker, tape);
    if (!buf_reserve(&tape->skeleton, bytes) ||
        !buf_reserve(&tape->strings, (VECTOR_SIZE / 2) * sizeof *blanker->span))
        return false;
    blanker->out = tape->skeleton.data + tape->skeleton.size;
    blanker->span = (void *)(tape->strings.data + tape->strings.size);
    return true;
}

ALWAYS_INLINE void
copy_up_to(struct blanker *blanker, const char *end, struct bounds bounds)
{
    size_t size = (size_t)(end - blanker->copied);

    if (LIKELY(size <= VECTOR_SIZE))
        vector_store(blanker->out, vector_load_within(blanker->copied, bounds));
    else
        memcpy(blanker->out, blanker->copied, size);
    blanker->out += size;
}

ALWAYS_INLINE void
pass_quote(struct blanker *blanker, const char *quote, struct bounds bounds)
{
    if (!blanker->string) {
        copy_up_to(blanker, quote + 1, bounds);
        blanker->string = quote;
    } else {
        blanker->span->at = blanker->string;
        blanker->span->size = (uint32_t)(quote + 1 - blanker->string);
        blanker->span++->has_escapes = blanker->escapes != 0;
        blanker->string = NULL;
        blanker->copied = quote;
    }
    blanker->escapes = 0;
}

/* It stops at the first control character that is not JSON's space: yajl would pass \v and \f. */
static size_t
blank_strings(settle_str text, struct json_tape *tape)
{
    struct bounds bounds = {text.data, text.data + text.size};
    struct blanker blanker = {.copied = text.data};
    struct escapes escapes = {0};

    if (!buf_reserve(&tape->skeleton, 0) || !buf_reserve(&tape->strings, 0))
        return 0;

    blanker.out = tape->skeleton.data;
    blanker.span = (void *)tape->strings.data;
    for (const char *at = text.data;; at += VECTOR_SIZE) {
        vector bytes = vector_load_within(at, bounds);
        uint64_t stops = vector_string_stops(bytes), backslashes, escaped = 0, bad = 0, quotes;

        if (!stops && !escapes_go_on(&escapes))
            continue;
        backslashes = vector_equal(bytes, '\\');
        if (UNLIKELY(backslashes || escapes_go_on(&escapes))) {
            escaped = find_escaped(&escapes, backslashes);
            bad = find_bad_escapes(&escapes, at, bytes, escaped);
        }
        stops = (stops & ~backslashes & ~escaped) | bad;
        quotes = vector_equal(bytes, '"') & ~bad;
        if (stops && !blanker_reserve(&blanker, tape, at))
            return 0;
        for (; stops; stops &= stops - 1) {
            uint64_t before = stops ^ (stops - 1);
            const char *stop = at + mask_first(stops);

            if (LIKELY(stops & before & quotes)) {
                blanker.escapes |= backslashes & before;
                backslashes &= ~before;
                pass_quote(&blanker, stop, bounds);
            } else if (blanker.string) {
                return (size_t)(blanker.string - text.data);
            } else if (stop == bounds.end || !is_space(*stop)) {
                copy_up_to(&blanker, stop, bounds);
                blanker_sync(&blanker, tape);
                tape->has_unit_escapes = escapes.has_units;
                return (size_t)(stop - text.data);
            }
        }
        blanker.escapes |= backslashes;
    }
}

const struct json_scans VECTOR_NAME(json_scans) = {decode, VECTOR_NAME(json_escape), blank_strings,
                                                   VECTOR_NAME(shapes_match)};
