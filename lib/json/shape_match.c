/* Matches frames against learned shapes, straight in the caller's buffer. */
#include "json/scan_string.h"
#include "json/shape.h"

enum { PAYLOAD_ROOM = 256, MAX_DIGITS = 15 };

ALWAYS_INLINE bool
has_run(const char *at, struct bounds bounds, const char *run, size_t size)
{
    vector difference;

    if (size < VECTOR_SIZE)
        return !(~vector_same(vector_load_within(at, bounds), vector_load(run)) & mask_below(size));
    if ((size_t)(bounds.end - at) < size)
        return false;
    size -= VECTOR_SIZE;
    difference =
        vector_note_difference(vector_zero(), vector_load(at + size), vector_load(run + size));
    for (size_t i = 0; i < size; i += VECTOR_SIZE)
        difference = vector_note_difference(difference, vector_load(at + i), vector_load(run + i));
    return vector_is_zero(difference);
}

ALWAYS_INLINE const char *
skip_spaces(const char *at, struct bounds bounds)
{
    size_t size;

    do {
        size = mask_first(~vector_equal(vector_load_within(at, bounds), ' '));
        at += size;
    } while (UNLIKELY(size == VECTOR_SIZE));
    return at;
}

/* Reads a number of nothing but digits; NULL if there is none, or JSON would not have it. */
ALWAYS_INLINE const char *
read_number(const char *start, struct bounds bounds, int64_t *value)
{
    const char *at = start;
    size_t size;

    do {
        size = mask_first(~vector_digits(vector_load_within(at, bounds)));
        at += size;
    } while (UNLIKELY(size == VECTOR_SIZE));
    if (at == start || at - start > MAX_DIGITS || (*start == '0' && at - start > 1))
        return NULL;
    if (value) {
        int64_t number = 0;

        for (; start < at; start++)
            number = number * 10 + (*start - '0');
        *value = number;
    }
    return at;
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
    at = decode_string(at, bounds, &out);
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

    for (const struct shape_step *step = shape->steps; has_run(at, bounds, run, step->size);
         step++) {
        at += step->size;
        run += step->size;
        if (step->hole == HOLE_NONE)
            return at;
        if (step->hole == HOLE_PAYLOAD)
            at = read_payload(at, bounds, shape->text, appended);
        else if (step->hole == HOLE_STRING)
            at = skip_string(at, bounds);
        else if (step->hole == HOLE_SPACES)
            at = skip_spaces(at, bounds);
        else
            at = read_number(at, bounds,
                             step->hole == HOLE_COUNTER ? &shape->counters[step->counter].value
                                                        : NULL);
        if (!at)
            break;
    }
    return NULL;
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
