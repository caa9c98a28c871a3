#include "json/scan.h"
#include "json/shape.h"

#include <stdlib.h>

enum { MAX_STEPS = 32, MAX_FIXED_BYTES = 2048, MAX_VALUES = 256 };

struct learner {
    struct shapes *shapes;
    const struct shape_effect *effect;
    const char *copied; /* the frame is in the steps up to here */
    bool is_too_large;
    size_t step_count, fixed_size;
    struct shape_step steps[MAX_STEPS];
    char fixed[MAX_FIXED_BYTES];
};

static void
add_hole(struct learner *learner, enum shape_hole hole, settle_str bytes, size_t counter)
{
    size_t size = (size_t)(bytes.data - learner->copied);

    if (learner->step_count == MAX_STEPS || size > MAX_FIXED_BYTES - learner->fixed_size) {
        learner->is_too_large = true;
        return;
    }
    memcpy(learner->fixed + learner->fixed_size, learner->copied, size);
    learner->fixed_size += size;
    learner->steps[learner->step_count++] =
        (struct shape_step){(uint16_t)size, (uint8_t)hole, (uint8_t)counter, .digits = 1};
    learner->copied = bytes.data + bytes.size;
}

/* Of a value's ends only: a change that it misses costs speed, and nothing else. */
static uint64_t
fingerprint(const struct json *value)
{
    uint64_t first = 0, last = 0;

    if (value->size >= sizeof first) {
        memcpy(&first, value->at, sizeof first);
        memcpy(&last, value->at + value->size - sizeof last, sizeof last);
    }
    for (size_t i = 0; value->size < sizeof first && i < value->size; i++)
        first = first << 8 | (unsigned char)value->at[i];
    return mix_bits(first + value->size + 31 * last);
}

/* A hole is slower than fixed bytes, so only a value that has been seen to change gets one. */
static bool
varies(struct shapes *shapes, const struct json *key, const struct json *value)
{
    uint64_t name = fingerprint(key);
    size_t slot = name % SHAPE_KEYS_TRACKED;
    uint16_t print = (uint16_t)(fingerprint(value) | 1);

    if (shapes->fingerprints[slot] != 0 && shapes->fingerprints[slot] != print)
        shapes->varies |= UINT64_C(1) << slot;
    shapes->fingerprints[slot] = print;
    return shapes->varies >> slot & 1;
}

static bool
is_all_digits(settle_str bytes)
{
    return str_take_number(&bytes) >= 0 && bytes.size == 0;
}

static void
learn_value(struct learner *learner, const struct json *key, struct json *value)
{
    const struct shape_effect *effect = learner->effect;
    settle_str bytes = {value->at, value->size};
    size_t counter = 0;

    if (value == effect->payload) {
        add_hole(learner, HOLE_PAYLOAD, (settle_str){value->at + 1, value->size - 2}, 0);
    } else if (value->seen) {
        return;
    } else if (value->type == JSON_OBJECT) {
        JSON_EACH_MEMBER (inner, value)
            learn_value(learner, inner, inner + 1);
    } else if (value->type == JSON_ARRAY) {
        JSON_EACH (item, value)
            learn_value(learner, key, item);
    } else if (value->type == JSON_STRING && varies(learner->shapes, key, value)) {
        add_hole(learner, HOLE_STRING, (settle_str){value->at + 1, value->size - 2}, 0);
    } else if (is_all_digits(bytes) && varies(learner->shapes, key, value)) {
        while (counter < effect->counter_count && effect->counters[counter].value != value)
            counter++;
        add_hole(learner, counter < effect->counter_count ? HOLE_COUNTER : HOLE_NUMBER, bytes,
                 counter);
    }
}

/* Anthropic pads each frame with spaces among its last brackets. */
static void
learn_padding(struct learner *learner, const struct json *root)
{
    const char *end = root->at + root->size, *at = end;

    while (at[-1] == '}' || at[-1] == ' ')
        at--;
    for (; at < end; at++) {
        const char *start = at;

        while (*at == ' ')
            at++;
        if (at > start)
            add_hole(learner, HOLE_SPACES, str_between(start, at), 0);
    }
}

static bool
is_learnable(settle_str frame, const struct json *root, const struct shape_effect *effect)
{
    /* After a last CR an LF may follow; and the matcher reads NULs past the end of its input. */
    if (root->type != JSON_OBJECT || root->span > MAX_VALUES || !str_ends(frame, "\n") ||
        memchr(frame.data, '\0', frame.size))
        return false;
    for (const struct json *value = root; effect->payload && value <= effect->payload; value++)
        if ((value->seen & JSON_SEEN_ALL) && value + value->span > effect->payload)
            return false;
    return true;
}

static struct shape *
build(const struct learner *learner)
{
    const struct shape_effect *effect = learner->effect;
    size_t counters_size = effect->counter_count * sizeof(struct shape_counter);
    size_t steps_size = learner->step_count * sizeof(struct shape_step);
    struct shape *shape =
        malloc(sizeof *shape + counters_size + steps_size + learner->fixed_size + JSON_SLACK);
    char *steps;

    if (!shape)
        return NULL;
    steps = (char *)shape->counters + counters_size;
    shape->next = shape;
    shape->text = effect->payload ? effect->text : NULL;
    shape->delta = effect->delta;
    shape->steps = memcpy(steps, learner->steps, steps_size);
    shape->fixed = memcpy(steps + steps_size, learner->fixed, learner->fixed_size);
    memset(steps + steps_size + learner->fixed_size, 0, JSON_SLACK);
    shape->counter_count = effect->counter_count;
    for (size_t i = 0; i < effect->counter_count; i++)
        shape->counters[i] =
            (struct shape_counter){effect->counters[i].counter, effect->counters[i].count};
    return shape;
}

static void
keep(struct shapes *shapes, struct shape *shape)
{
    struct shape **slot = &shapes->kept[shapes->learned++ % SHAPES_KEPT];

    for (size_t i = 0; *slot && i < SHAPES_KEPT; i++)
        if (shapes->kept[i]->next == *slot)
            shapes->kept[i]->next = shape;
    free(*slot);
    shapes->last = *slot = shape;
}

void
shapes_learn(struct shapes *shapes, settle_str frame, struct json *root,
             const struct shape_effect *effect)
{
    uint64_t varied = shapes->varies;
    struct learner learner; /* its arrays need no zeroing */
    struct shape *shape;

    if (!is_learnable(frame, root, effect))
        return;
    learner.shapes = shapes;
    learner.effect = effect;
    learner.copied = frame.data;
    learner.is_too_large = false;
    learner.step_count = learner.fixed_size = 0;
    learn_value(&learner, root, root);
    learn_padding(&learner, root);
    add_hole(&learner, HOLE_NONE, (settle_str){frame.data + frame.size, 0}, 0);
    if (shapes->varies != varied)
        shapes_drop(shapes); /* they lack the new hole, so would only be tried in vain */
    shape = learner.is_too_large ? NULL : build(&learner);
    if (shape)
        keep(shapes, shape);
}

void
shapes_drop(struct shapes *shapes)
{
    for (size_t i = 0; i < SHAPES_KEPT && shapes->kept[i]; i++) {
        free(shapes->kept[i]);
        shapes->kept[i] = NULL;
    }
    shapes->learned = 0;
    shapes->last = NULL;
}
