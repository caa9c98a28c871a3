/*
 * Lays a text's tokens out on the tape, checks its strings, and writes its outline. The tape means
 * nothing until yajl has passed that outline.
 */
#include "json/json.h"
#include "json/outline.h"
#include "json/scan_string.h"

/*
 * Room is counted in steps. A step is a token and the colon or comma after it: at most one value,
 * and so many bytes of the outline, besides those of a bare token.
 */
enum { BYTES_A_STEP = 3, MEMBER_STEPS = 2, FEWEST_STEPS = 4 };

enum { WINDOW_BYTES = 64 };

/* The tape's buffers get their sizes only in store_sizes(). */
struct layout {
    struct json_tape *tape;
    struct bounds bounds;
    struct json *value; /* The next value goes here. */
    struct outline outline;
    size_t steps_left;
    const char *window; /* Most strings are short, so one scan finds the ends of several. */
    uint64_t stops;     /* These bytes of the window cannot be passed over in an ASCII string. */
    uint32_t open;      /* This is the index of the innermost open container. */
    uint32_t key_sizes; /* These are of its keys so far. */
    size_t depth;
};

ALWAYS_INLINE struct json *
values_of(const struct layout *layout)
{
    return BUF_ITEMS(&layout->tape->values, struct json);
}

ALWAYS_INLINE void
store_sizes(const struct layout *layout)
{
    struct json_tape *tape = layout->tape;

    tape->values.size = (size_t)((char *)layout->value - tape->values.data);
    tape->outline.size = (size_t)(layout->outline.end - tape->outline.data);
}

/* Makes room for `bytes` of the outline, and for a few steps after them. */
ALWAYS_INLINE bool
reserve(struct layout *layout, size_t bytes)
{
    struct buf *values = &layout->tape->values, *outline = &layout->tape->outline;

    if (!buf_reserve(values, FEWEST_STEPS * sizeof(struct json)) ||
        !buf_reserve(outline, bytes + FEWEST_STEPS * (size_t)BYTES_A_STEP))
        return false;
    layout->value = (void *)(values->data + values->size);
    layout->outline.end = outline->data + outline->size;
    layout->steps_left = MIN((values->capacity - values->size - 1) / sizeof(struct json),
                             (outline->capacity - outline->size - 1 - bytes) / BYTES_A_STEP);
    return true;
}

ALWAYS_INLINE bool
make_room(struct layout *layout, size_t bytes)
{
    store_sizes(layout);
    return reserve(layout, bytes);
}

/* Written member by member: a copy from the stack would wait for each of the narrow stores. */
ALWAYS_INLINE struct json *
add_value(struct layout *layout, enum json_type type, const char *at, size_t size)
{
    struct json *value = layout->value++;

    value->at = at;
    value->size = (uint32_t)size;
    value->span = 1;
    value->key_sizes = 0;
    value->type = (uint8_t)type;
    value->seen = 0;
    value->has_escapes = false;
    value->is_ascii = true;
    return value;
}

ALWAYS_INLINE void
move_window(struct layout *layout, const char *to)
{
    size_t left = (size_t)(layout->bounds.end - to);

    layout->window = to;
    layout->stops = 0;
    for (size_t i = 0; i < WINDOW_BYTES; i += VECTOR_SIZE) {
        vector bytes = LIKELY(left >= WINDOW_BYTES)
                           ? vector_load(to + i)
                           : vector_load_within(to + MIN(i, left), layout->bounds);

        layout->stops |= vector_ascii_string_stops(bytes) << i;
    }
}

/* The end of the text is a stop too. */
ALWAYS_INLINE const char *
next_stop(struct layout *layout, const char *at)
{
    size_t offset = (size_t)(at - layout->window);

    if (LIKELY(offset < WINDOW_BYTES && layout->stops >> offset))
        return at + __builtin_ctzll(layout->stops >> offset);
    for (move_window(layout, at); !layout->stops;)
        move_window(layout, layout->window + WINDOW_BYTES);
    return layout->window + __builtin_ctzll(layout->stops);
}

ALWAYS_INLINE bool
is_token(const char *at, struct bounds bounds, const char *token)
{
    return str_starts(str_between(at, bounds.end), token);
}

/* Reads on from a string's first escape or byte past ASCII, and gives its closing quote or NULL. */
static NEVER_INLINE const char *
finish_string(const char *at, struct bounds bounds, struct json *string)
{
    struct string_notes notes = {0};

    at = skip_string(at, bounds, &notes);
    string->has_escapes = notes.has_escapes;
    string->is_ascii = !notes.may_not_be_ascii;
    return at && is_token(at, bounds, "\"") ? at : NULL;
}

/* From here on, a function that takes the token at `at` gives its end, or NULL if it cannot. */
ALWAYS_INLINE const char *
add_string(struct layout *layout, const char *at)
{
    const char *end = next_stop(layout, at + 1);
    struct json *string = add_value(layout, JSON_STRING, at, (size_t)(end - at) + 1);

    if (UNLIKELY(!is_token(end, layout->bounds, "\""))) {
        end = finish_string(end, layout->bounds, string);
        if (!end)
            return NULL;
        string->size = (uint32_t)(end + 1 - at);
    }
    return end + 1;
}

ALWAYS_INLINE const char *
add_literal(struct layout *layout, const char *at, enum json_type type, const char *literal)
{
    if (!is_token(at, layout->bounds, literal))
        return NULL;
    add_value(layout, type, at, strlen(literal));
    return at + strlen(literal);
}

/* Takes a string, a literal or a whole number. What follows it without a gap is another token. */
ALWAYS_INLINE const char *
add_plain(struct layout *layout, const char *at)
{
    const char *end = at;

    if (*at == '"')
        return add_string(layout, at);
    if (*at == 'n')
        return add_literal(layout, at, JSON_NULL, "null");
    if (*at == 't')
        return add_literal(layout, at, JSON_TRUE, "true");
    if (*at == 'f')
        return add_literal(layout, at, JSON_FALSE, "false");
    while (end < layout->bounds.end && is_digit(*end))
        end++;
    if (end == at || end == layout->bounds.end || *end == '.' || (*end | 0x20) == 'e' ||
        (*at == '0' && end - at > 1))
        return NULL;
    add_value(layout, JSON_NUMBER, at, (size_t)(end - at));
    return end;
}

ALWAYS_INLINE const char *
pass_string(struct layout *layout, const char *at)
{
    outline_blank(&layout->outline);
    return add_string(layout, at);
}

/* A token that is not what its first byte says is for yajl to reject. */
ALWAYS_INLINE enum json_type
bare_type(char first)
{
    return first == 'n'   ? JSON_NULL
           : first == 't' ? JSON_TRUE
           : first == 'f' ? JSON_FALSE
                          : JSON_NUMBER;
}

ALWAYS_INLINE const char *
pass_bare(struct layout *layout, const char *at)
{
    const char *end = at;

    while (end < layout->bounds.end && json_is_bare(*end))
        end++;
    if (!make_room(layout, (size_t)(end - at)))
        return NULL;
    outline_bare(&layout->outline, str_between(at, end));
    add_value(layout, bare_type(*at), at, (size_t)(end - at));
    return end;
}

ALWAYS_INLINE void
note_key(struct layout *layout)
{
    const struct json *key = layout->value - 1;

    layout->key_sizes |= UNLIKELY(key->has_escapes) ? UINT32_MAX : json_size_bit(key->size - 2);
}

/*
 * Takes the plain value after a colon, and each member like it that follows without a gap. The
 * outline would only take those back, so it gets one blank for them all.
 */
ALWAYS_INLINE const char *
pass_members(struct layout *layout, const char *at)
{
    for (;;) {
        const char *end;

        if (is_token(at, layout->bounds, " "))
            at++;
        if (UNLIKELY(layout->steps_left <= MEMBER_STEPS) && !make_room(layout, 0))
            return NULL;
        layout->steps_left -= MEMBER_STEPS;
        end = at < layout->bounds.end ? add_plain(layout, at) : NULL;
        if (!end)
            return at;
        if (!is_token(end, layout->bounds, ",\"")) {
            outline_blank(&layout->outline);
            return end;
        }
        at = add_string(layout, end + 1);
        if (UNLIKELY(!at || !is_token(at, layout->bounds, ":"))) {
            layout->value--; /* The next steps take it again. */
            outline_blank(&layout->outline);
            return end;
        }
        note_key(layout);
        at++;
    }
}

ALWAYS_INLINE const char *
pass_colon(struct layout *layout, const char *at)
{
    if (LIKELY((char)outline_tail(&layout->outline) == '"'))
        note_key(layout);
    outline_colon(&layout->outline);
    return pass_members(layout, at + 1);
}

/* Until it closes, a container's three numbers keep what the layout has to go back to then. */
ALWAYS_INLINE const char *
pass_opening(struct layout *layout, const char *at)
{
    struct json *container = add_value(layout, *at == '{' ? JSON_OBJECT : JSON_ARRAY, at, 0);

    container->size = outline_tail(&layout->outline);
    container->span = layout->open;
    container->key_sizes = layout->key_sizes;
    layout->open = (uint32_t)(container - values_of(layout));
    layout->key_sizes = 0;
    outline_mark(&layout->outline, *at);
    return ++layout->depth > json_depth_limit(layout->tape) ? NULL : at + 1;
}

ALWAYS_INLINE const char *
pass_closing(struct layout *layout, const char *at)
{
    struct json *container = values_of(layout) + layout->open;
    uint32_t key_sizes = layout->key_sizes;

    if (UNLIKELY(layout->depth == 0))
        return NULL;
    outline_close(&layout->outline, *at, container->size);
    layout->depth--;
    layout->open = container->span;
    layout->key_sizes = container->key_sizes;
    container->size = (uint32_t)(at + 1 - container->at);
    container->span = (uint32_t)(layout->value - container);
    container->key_sizes = key_sizes;
    return at + 1;
}

/* It fails at a control character that is not JSON's space: yajl would pass \v and \f. */
ALWAYS_INLINE const char *
pass_step(struct layout *layout, const char *at)
{
    if (*at == '"')
        at = pass_string(layout, at);
    else if (*at == '{' || *at == '[')
        return pass_opening(layout, at);
    else if (*at == '}' || *at == ']')
        at = pass_closing(layout, at);
    else if (json_is_bare(*at))
        at = pass_bare(layout, at);
    else if (*at == ' ')
        return skip_spaces(at, layout->bounds);
    else if (*at != ':' && *at != ',')
        return is_space(*at) ? at + 1 : NULL;
    if (!at || at == layout->bounds.end)
        return at;
    if (*at == ':')
        return pass_colon(layout, at);
    if (*at != ',')
        return at;
    outline_mark(&layout->outline, ',');
    return at + 1;
}

size_t
VECTOR_NAME(json_lay_out)(settle_str text, struct json_tape *tape)
{
    struct layout layout = {.tape = tape, .bounds = {text.data, text.data + text.size}};
    const char *at = text.data, *next;

    if (!reserve(&layout, 0))
        return 0;
    move_window(&layout, at);
    for (; at < layout.bounds.end; at = next, layout.steps_left--) {
        if (UNLIKELY(layout.steps_left == 0) && !make_room(&layout, 0))
            break;
        next = pass_step(&layout, at);
        if (UNLIKELY(!next))
            break;
    }
    if (!tape->values.failed && !tape->outline.failed)
        store_sizes(&layout);
    return (size_t)(at - text.data);
}
