/*
 * A JSON text as a tape of raw spans, in document order, each container before its contents.
 *
 * Every reader here takes NULL as an absent value, and notes in the value what it has seen of it.
 * Learned shapes rest on those notes (see shape.h), so look at a value only through these.
 */
#ifndef JSON_JSON_H
#define JSON_JSON_H

#include "base/arena.h"

#include <settle/message.h>

enum {
    JSON_DEFAULT_DEPTH = 256,
    JSON_MAX_DEPTH = 2048,
    JSON_MAX_REQUEST_DEPTH = JSON_MAX_DEPTH + 16, /* A request wraps what a response held. */
    JSON_MAX_BYTES = INT32_MAX,
    JSON_APPROVED_BYTES = 256
};

enum json_type {
    JSON_NULL,
    JSON_FALSE,
    JSON_TRUE,
    JSON_NUMBER,
    JSON_STRING,
    JSON_ARRAY,
    JSON_OBJECT
};

enum json_seen {
    JSON_SEEN_SIZE = 1, /* whether a string is empty */
    JSON_SEEN_ALL = 2
};

/* An object holds a string for each key, then that member's value. */
struct json {
    const char *at;
    uint32_t size;      /* quotes and brackets included */
    uint32_t span;      /* the values that it takes up on the tape, itself included */
    uint32_t key_sizes; /* An object has json_size_bit() of each key, so most misses are quick. */
    uint8_t type;
    uint8_t seen;
    bool has_escapes;
    bool is_ascii; /* Only a string can lack this, by a byte past ASCII or by any \uXXXX. */
};

/* Its memory is reused from one parse to the next. Zeroed, it is ready, with the default depth. */
struct json_tape {
    const struct json_scans *scans; /* NULL for the best */
    size_t max_depth;
    struct buf values;
    struct buf outline; /* What yajl reads of a text. See outline.h. */
    size_t error_offset;
    size_t approved_size;
    /* The last outlines that yajl passed, each after its size. */
    char approved[JSON_APPROVED_BYTES];
};

static inline size_t
json_depth_limit(const struct json_tape *tape)
{
    return tape->max_depth > 0 ? tape->max_depth : JSON_DEFAULT_DEPTH;
}

/*
 * Parses exactly one value, strictly, but for bad UTF-8 and lone surrogates, which are mended when
 * read. The values point into `text`. SETTLE_ERR_INPUT: malformed; SETTLE_ERR_LIMIT: too deep.
 */
settle_status json_parse(struct json_tape *tape, settle_str text, struct json **root);

/* Lets go of the values, and of memory that one large text has left behind. */
void json_tape_trim(struct json_tape *tape);

/* Frees all its memory. It may be used again. */
void json_tape_fini(struct json_tape *tape);

/* Parses a file's contents, which may have a byte order mark. On failure `error` has the cause. */
settle_status json_parse_file(struct json_tape *tape, settle_str text, struct json **root,
                              struct buf *error);

static inline bool
json_has_type(const struct json *value, enum json_type type)
{
    return value && value->type == type;
}

static inline struct json *
json_first(struct json *container, enum json_type type)
{
    return json_has_type(container, type) && container->span > 1 ? container + 1 : NULL;
}

static inline struct json *
json_next(struct json *container, struct json *last)
{
    return last + last->span < container + container->span ? last + last->span : NULL;
}

/* Neither loop runs for a value of another type. A member's value is at `key + 1`. */
#define JSON_EACH(item, array)                                                                  \
    for (struct json *item##_in = (array), *(item) = json_first(item##_in, JSON_ARRAY); (item); \
         (item) = json_next(item##_in, (item)))
#define JSON_EACH_MEMBER(key, object)                                                         \
    for (struct json *key##_in = (object), *(key) = json_first(key##_in, JSON_OBJECT); (key); \
         (key) = json_next(key##_in, (key) + 1))

bool json_equals_escaped(const struct json *string, settle_str text);

/* For a key, of which a shape keeps every byte, so that there is nothing to note. */
static inline bool
json_spells(const struct json *string, settle_str text)
{
    if (string->has_escapes)
        return json_equals_escaped(string, text);
    return string->size == text.size + 2 && memcmp(string->at + 1, text.data, text.size) == 0;
}

static inline bool
json_equals(struct json *value, settle_str text)
{
    if (!value || value->type != JSON_STRING)
        return false;
    value->seen |= JSON_SEEN_ALL;
    return json_spells(value, text);
}

static inline bool
json_is(struct json *value, const char *text)
{
    return json_equals(value, str_of(text));
}

static inline uint32_t
json_size_bit(size_t size)
{
    return UINT32_C(1) << size % 32;
}

/* A member's value; NULL if it is absent or null. Inline, so that a literal name costs no call. */
static inline struct json *
json_get(struct json *object, const char *name)
{
    settle_str text = str_of(name);

    if (!object || !(object->key_sizes & json_size_bit(text.size)))
        return NULL;
    JSON_EACH_MEMBER (key, object)
        if (json_spells(key, text))
            return key[1].type == JSON_NULL ? NULL : key + 1;
    return NULL;
}

/* Follows a JSON Pointer (RFC 6901). Unlike json_get(), it also finds a null. */
struct json *json_find(struct json *value, const char *pointer);

/* How a pointer spells the byte at `c`: ~ is ~0, and / is ~1. */
static inline settle_str
json_pointer_spelling(const char *c)
{
    return *c == '~' ? STR("~0") : *c == '/' ? STR("~1") : (settle_str){c, 1};
}

/* Whether it is a string, and not an empty one. */
static inline bool
json_has_text(struct json *value)
{
    if (!json_has_type(value, JSON_STRING))
        return false;
    value->seen |= JSON_SEEN_SIZE;
    return value->size > 2;
}

/* Whether it is one of these strings. NULL ends the list. */
bool json_is_any(struct json *value, const char *const *texts);
#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* The value's own text; empty if it is absent. */
static inline settle_str
json_raw(struct json *value)
{
    if (!value)
        return STR("");
    value->seen |= JSON_SEEN_ALL;
    return (settle_str){value->at, value->size};
}

/* A string between its quotes, escapes and all; empty for any other value. */
static inline settle_str
json_body(struct json *value)
{
    if (!json_has_type(value, JSON_STRING))
        return STR("");
    return (settle_str){json_raw(value).data + 1, value->size - 2};
}

/* Whether all its strings are ASCII, so that none needs mending. */
bool json_is_ascii(const struct json *value);

/* Appends a value's own text, with U+FFFD for bad UTF-8 and lone surrogates. */
void json_add_raw(struct buf *out, struct json *value);

/* A whole number that is not negative, up to NUMBER_MAX; else -1. */
int64_t json_count(struct json *value);

/* A string, decoded; nothing for any other value. */
void json_add_decoded(struct buf *out, struct json *value);
settle_str json_copy_decoded(struct arena *arena, struct json *value);

/* As the public API shows a value: its type, and a string decoded but any other as JSON. */
settle_value_type json_public_type(const struct json *value);
void json_add_public_text(struct buf *out, struct json *value);

#endif
