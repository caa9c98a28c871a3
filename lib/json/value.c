/* Reading values off a tape. */
#include "json/json.h"
#include "json/text.h"

enum { SLICE = 2048 };

/* Decodes a slice at a time, on the stack, so that it cannot fail. */
static bool
spells(const struct json *string, settle_str text, bool (*take)(settle_str *text, settle_str piece))
{
    char bytes[SLICE * sizeof UTF8_REPLACEMENT + JSON_SLACK];
    settle_str body = {string->at + 1, string->size - 2};

    while (body.size > 0) {
        struct buf piece = {.data = bytes, .capacity = sizeof bytes};
        settle_str slice = utf8_prefix(body, SLICE);
        size_t left = json_decode(json_scans_best(), &piece, slice,
                                  slice.size < body.size ? JSON_MORE_FOLLOWS : JSON_WHOLE)
                          .size;

        if (left == slice.size || !take(&text, buf_str(&piece)))
            return false;
        body = str_after(body, slice.size - left);
    }
    return text.size == 0;
}

static bool
take_plain(settle_str *text, settle_str piece)
{
    bool is_there = str_equal(str_prefix(*text, piece.size), piece);

    *text = str_after(*text, piece.size);
    return is_there;
}

static bool
take_from_token(settle_str *token, settle_str piece)
{
    for (const char *c = piece.data; c < piece.data + piece.size; c++)
        if (!take_plain(token, json_pointer_spelling(c)))
            return false;
    return true;
}

bool
json_equals_escaped(const struct json *string, settle_str text)
{
    return spells(string, text, take_plain);
}

static struct json *
find_token(struct json *container, settle_str token)
{
    settle_str rest = token;
    int64_t index = str_take_number(&rest);
    bool has_tilde = memchr(token.data, '~', token.size) != NULL;

    JSON_EACH_MEMBER (key, container)
        if (has_tilde ? spells(key, token, take_from_token) : json_spells(key, token))
            return key + 1;
    if (rest.size > 0 || (token.size > 1 && token.data[0] == '0'))
        return NULL;
    JSON_EACH (item, container)
        if (index-- == 0)
            return item;
    return NULL;
}

struct json *
json_find(struct json *value, const char *pointer)
{
    while (value && *pointer++ == '/') {
        size_t size = strcspn(pointer, "/");

        value = find_token(value, (settle_str){pointer, size});
        pointer += size;
    }
    return value;
}

bool
json_is_any(struct json *value, const char *const *texts)
{
    settle_str body = json_body(value);

    if (!json_has_type(value, JSON_STRING))
        return false;
    /* Most differ in their first byte, and then their size need not be measured. */
    for (; *texts; texts++)
        if ((value->has_escapes || body.size == 0 || **texts == body.data[0]) &&
            json_spells(value, str_of(*texts)))
            return true;
    return false;
}

bool
json_is_ascii(const struct json *value)
{
    for (const struct json *end = value + value->span; value < end; value++)
        if (!value->is_ascii)
            return false;
    return true;
}

void
json_add_raw(struct buf *out, struct json *value)
{
    settle_str rest = json_raw(value);

    for (size_t i = 0; value && i < value->span; i++) {
        if (value[i].is_ascii)
            continue;
        buf_add(out, str_between(rest.data, value[i].at));
        json_add_mended(out, (settle_str){value[i].at, value[i].size});
        rest = str_between(value[i].at + value[i].size, rest.data + rest.size);
    }
    buf_add(out, rest);
}

int64_t
json_count(struct json *value)
{
    settle_str rest = json_has_type(value, JSON_NUMBER) ? json_raw(value) : STR("");
    int64_t count = str_take_number(&rest);

    return rest.size == 0 || str_is(rest, ".0") ? count : -1;
}

void
json_add_decoded(struct buf *out, struct json *value)
{
    json_decode(json_scans_best(), out, json_body(value), JSON_WHOLE);
}

settle_str
json_copy_decoded(struct arena *arena, struct json *value)
{
    struct buf text = {0};
    settle_str body = json_body(value);

    if (body.size == 0 || (!value->has_escapes && (value->is_ascii || utf8_is_valid(body))))
        return arena_copy(arena, body);
    json_add_decoded(&text, value);
    return arena_adopt(arena, &text);
}

settle_value_type
json_public_type(const struct json *value)
{
    static const settle_value_type types[] = {
        [JSON_NULL] = SETTLE_VALUE_NULL,     [JSON_FALSE] = SETTLE_VALUE_BOOL,
        [JSON_TRUE] = SETTLE_VALUE_BOOL,     [JSON_NUMBER] = SETTLE_VALUE_NUMBER,
        [JSON_STRING] = SETTLE_VALUE_STRING, [JSON_ARRAY] = SETTLE_VALUE_ARRAY,
        [JSON_OBJECT] = SETTLE_VALUE_OBJECT,
    };

    return types[value->type];
}

void
json_add_public_text(struct buf *out, struct json *value)
{
    if (value->type == JSON_STRING)
        json_add_decoded(out, value);
    else
        json_add_raw(out, value);
}
