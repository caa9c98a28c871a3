/* Reading values off a tape. */
#include "json/json.h"
#include "json/text.h"

/* Compares a character at a time, so that nothing is allocated. A pointer's token has ~0 and ~1. */
static bool
spells(const struct json *string, settle_str text, bool is_token)
{
    const char *at = string->at + 1, *end = string->at + string->size - 1;

    while (at < end) {
        char bytes[4] = {*at}, *bytes_end = bytes;
        size_t size = *at == '\\' ? json_unescape(at, end, &bytes_end) : 1;
        settle_str wanted = str_between(bytes, *at == '\\' ? bytes_end : bytes + 1);

        if (is_token && (bytes[0] == '~' || bytes[0] == '/'))
            wanted = bytes[0] == '~' ? STR("~0") : STR("~1");
        if (size == 0 || !str_equal(str_head(text, wanted.size), wanted))
            return false;
        text = str_after(text, wanted.size);
        at += size;
    }
    return text.size == 0;
}

bool
json_equals_escaped(const struct json *string, settle_str text)
{
    return spells(string, text, false);
}

static struct json *
find_token(struct json *container, settle_str token)
{
    settle_str rest = token;
    int64_t index = str_take_number(&rest);

    JSON_EACH_MEMBER (key, container)
        if (spells(key, token, true))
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
    for (; *texts; texts++)
        if (json_is(value, *texts))
            return true;
    return false;
}

settle_str
json_raw(struct json *value)
{
    if (!value)
        return STR("");
    value->seen |= JSON_SEEN_ALL;
    return (settle_str){value->at, value->size};
}

settle_str
json_body(struct json *value)
{
    if (!json_has_type(value, JSON_STRING))
        return STR("");
    return (settle_str){json_raw(value).data + 1, value->size - 2};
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

    if (body.size == 0 || (!value->has_escapes && utf8_is_valid(body)))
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
        json_add_mended(out, json_raw(value));
}
