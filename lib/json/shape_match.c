/* Matches frames against learned shapes, straight in the caller's buffer. */
#include "json/scan_string.h"
#include "json/shape.h"

enum { PAYLOAD_ROOM = 256, MAX_DIGITS = 15, PAIR_SIZE = 2 * VECTOR_SIZE };

ALWAYS_INLINE vector
note_difference_at(vector seen, const char *a, const char *b, size_t offset)
{
    return vector_note_difference(seen, vector_load(a + offset), vector_load(b + offset));
}

ALWAYS_INLINE bool
has_run(const char *at, struct bounds bounds, const char *run, size_t size)
{
    vector seen;

    if (size < VECTOR_SIZE)
        return !(~vector_same(vector_load_within(at, bounds), vector_load(run)) & mask_below(size));
    if (UNLIKELY((size_t)(bounds.end - at) < size))
        return false;
    /* The rest is taken in pairs from the end, which overlap where the size is no multiple. */
    seen = note_difference_at(vector_zero(), at, run, 0);
    for (; size > PAIR_SIZE; size -= PAIR_SIZE) {
        seen = note_difference_at(seen, at, run, size - VECTOR_SIZE);
        seen = note_difference_at(seen, at, run, size - PAIR_SIZE);
    }
    if (size > VECTOR_SIZE)
        seen = note_difference_at(seen, at, run, size - VECTOR_SIZE);
    return vector_is_zero(seen);
}

/*
 * The full scans are kept out of the loop over frames, which then has registers for all it needs.
 */
static NEVER_INLINE const char *
skip_any_string(const char *at, struct bounds bounds)
{
    return skip_string(at, bounds, &(struct string_notes){0});
}

static NEVER_INLINE const char *
decode_any_string(const char *at, struct bounds bounds, char **out)
{
    return decode_string(at, bounds, out);
}

ALWAYS_INLINE const char *
skip_usual_string(const char *at, struct bounds bounds)
{
    uint64_t stops;

    while (!(stops = vector_string_stops(vector_load_within(at, bounds))))
        at += VECTOR_SIZE;
    at += __builtin_ctzll(stops);
    return LIKELY(at < bounds.end && *at == '"') ? at : skip_any_string(at, bounds);
}

/* Does as decode_string(), but is quick only with ASCII and escapes such as \n. */
ALWAYS_INLINE const char *
decode_usual_string(const char *at, struct bounds bounds, char **to)
{
    for (char *out = *to;;) {
        vector bytes = vector_load_within(at, bounds);
        uint64_t stops = vector_ascii_string_stops(bytes);

        vector_store(out, bytes);
        if (!stops) {
            at += VECTOR_SIZE;
            out += VECTOR_SIZE;
            continue;
        }
        at += __builtin_ctzll(stops);
        out += __builtin_ctzll(stops);
        if (LIKELY(at < bounds.end && *at == '"')) {
            *to = out;
            return at;
        }
        if (bounds.end - at < 2 || *at != '\\' || !json_short_escapes[(unsigned char)at[1]]) {
            char *rest = out;

            at = decode_any_string(at, bounds, &rest);
            *to = rest;
            return at;
        }
        *out++ = json_short_escapes[(unsigned char)at[1]];
        at += 2;
    }
}

/*
 * Reads a number of nothing but digits; NULL if there is none, or JSON would not have it. It is
 * taken to be as long as the last one, so that what follows it need not wait for the scan.
 */
ALWAYS_INLINE const char *
skip_number(const char *start, struct bounds bounds, struct shape_step *step)
{
    size_t size = step->digits;

    if (UNLIKELY(size >= VECTOR_SIZE ||
                 (vector_digits(vector_load_within(start, bounds)) ^ mask_below(size)) &
                     mask_below(size + 1))) {
        for (size = 0; start + size < bounds.end && is_digit(start[size]);)
            size++;
        if (size == 0 || size > MAX_DIGITS)
            return NULL;
        step->digits = (uint8_t)size;
    }
    return *start == '0' && size > 1 ? NULL : start + size;
}

ALWAYS_INLINE const char *
read_count(const char *at, struct bounds bounds, struct shape_step *step, int64_t *count)
{
    const char *end = skip_number(at, bounds, step);
    int64_t number = 0;

    for (; end && at < end; at++)
        number = number * 10 + (*at - '0');
    *count = number;
    return end;
}

/* Decodes into the block's spare room, where it counts for nothing until the frame has matched. */
ALWAYS_INLINE const char *
read_payload(const char *at, struct bounds bounds, struct buf *text, size_t *size)
{
    size_t room;
    char *out;

    if (!buf_reserve(text, PAYLOAD_ROOM + JSON_SLACK))
        return NULL;
    room = text->capacity - text->size - JSON_SLACK;
    if ((size_t)(bounds.end - at) > room)
        bounds.end = at + room;
    out = text->data + text->size;
    at = decode_usual_string(at, bounds, &out);
    *size = (size_t)(out - text->data) - text->size;
    return *size > 0 ? at : NULL;
}

/*
 * Gives the end of the frame at `at`, or NULL. A string's quotes are among the fixed bytes, so a
 * scan that stops at anything else fails at the next run.
 */
ALWAYS_INLINE const char *
match(struct shape *shape, const char *at, struct bounds bounds, size_t *appended)
{
    const char *run = shape->fixed;

    for (struct shape_step *step = shape->steps;; step++) {
        size_t size = step->size;

        if (UNLIKELY(!has_run(at, bounds, run, size)))
            return NULL;
        at += size;
        run += size;
        if (step->hole == HOLE_NONE)
            return at;
        if (step->hole == HOLE_PAYLOAD)
            at = read_payload(at, bounds, shape->text, appended);
        else if (step->hole == HOLE_STRING)
            at = skip_usual_string(at, bounds);
        else if (step->hole == HOLE_SPACES)
            at = skip_spaces(at, bounds);
        else if (step->hole == HOLE_NUMBER)
            at = skip_number(at, bounds, step);
        else
            at = read_count(at, bounds, step, &shape->counters[step->counter].value);
        if (UNLIKELY(!at))
            return NULL;
    }
}

ALWAYS_INLINE void
act(struct shape *shape, struct shape_sink *sink, size_t appended)
{
    struct buf *text = shape->text;

    for (size_t i = 0; i < shape->counter_count; i++)
        shape_store_count(shape->counters[i].counter, shape->counters[i].value);
    if (!text)
        return;
    shape->delta.text = (settle_str){text->data + text->size, appended};
    text->size += appended;
    sink->content_room -= appended;
    if (sink->on_event)
        sink->on_event(&shape->delta, sink->user);
}

size_t
VECTOR_NAME(shapes_match)(struct shapes *shapes, settle_str input)
{
    struct bounds bounds = {input.data, input.data + input.size};
    struct shape *shape = shapes->last->next;
    const char *at = input.data;
    size_t tried = 0;

    while (at < bounds.end) {
        size_t appended = 0;
        const char *end = match(shape, at, bounds, &appended);

        if (UNLIKELY(!end)) {
            if (tried < SHAPES_KEPT && shapes->kept[tried] == shapes->last->next)
                tried++;
            if (tried == SHAPES_KEPT || !shapes->kept[tried])
                break;
            shape = shapes->kept[tried++];
            continue;
        }
        if (UNLIKELY((size_t)(end - at) > shapes->max_frame_bytes ||
                     appended > shapes->sink->content_room))
            break; /* the other path names the limit */
        shapes->frames++;
        shapes->last->next = shape;
        shapes->last = shape;
        act(shape, shapes->sink, appended);
        shape = shape->next;
        tried = 0;
        at = end;
    }
    return (size_t)(at - input.data);
}
