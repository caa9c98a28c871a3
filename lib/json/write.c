#include "json/write.h"

#include "json/text.h"

#include <inttypes.h>

enum { LITERAL_BYTES = 32 };

static bool
is_opening(char c)
{
    return c == '[' || c == '{' || c == ':' || c == ',';
}

static void
separate(struct buf *out)
{
    if (out->size > 0 && !is_opening(out->data[out->size - 1]))
        buf_add_char(out, ',');
}

static void
write_argument(struct buf *out, char form, settle_str argument)
{
    if (form == 'm' && argument.size > 0)
        separate(out);
    if (form == 's')
        buf_add_char(out, '"');
    if (form == 's' || form == 'e')
        json_add_escaped(out, argument);
    else
        buf_add(out, argument);
    if (form == 's')
        buf_add_char(out, '"');
}

/* Writes a pattern up to its end or its next argument, and gives the rest. */
static const char *
write_literal(struct buf *out, const char *pattern)
{
    while (*pattern && *pattern != '%' && buf_reserve(out, LITERAL_BYTES)) {
        char *at = out->data + out->size, *end = at + LITERAL_BYTES;

        for (; at < end && *pattern && *pattern != '%'; pattern++)
            *at++ = (char)(*pattern == '\'' ? '"' : *pattern);
        out->size = (size_t)(at - out->data);
    }
    return pattern;
}

void
json_write_with(struct buf *out, const char *pattern, const settle_str *arguments, size_t count)
{
    if (*pattern != '}' && *pattern != ']' && !(pattern[0] == '%' && pattern[1] == 'm'))
        separate(out);
    pattern = write_literal(out, pattern);
    for (size_t i = 0; i < count && *pattern == '%'; i++) {
        write_argument(out, pattern[1], arguments[i]);
        pattern = write_literal(out, pattern + 2);
    }
}

void
json_write_count(struct buf *out, settle_str name, int64_t count)
{
    JSON_WRITE(out, "%s:", name);
    buf_printf(out, "%" PRId64, count);
}

static void
write_value(struct buf *out, struct json *value)
{
    separate(out);
    json_add_raw(out, value);
}

static void
write_key(struct buf *out, struct json *key)
{
    write_value(out, key);
    buf_add_char(out, ':');
}

void
json_write_compact(struct buf *out, struct json *value)
{
    if (value->type != JSON_OBJECT && value->type != JSON_ARRAY) {
        write_value(out, value);
        return;
    }
    json_write(out, value->type == JSON_OBJECT ? "{" : "[");
    JSON_EACH (item, value)
        json_write_compact(out, item);
    JSON_EACH_MEMBER (key, value) {
        write_key(out, key);
        json_write_compact(out, key + 1);
    }
    json_write(out, value->type == JSON_OBJECT ? "}" : "]");
}

void
json_write_member(struct buf *out, struct json *key)
{
    write_key(out, key);
    write_value(out, key + 1);
}

void
json_write_members_except(struct buf *out, struct json *object, const char *const *names)
{
    JSON_EACH_MEMBER (key, object)
        if (key[1].type != JSON_NULL && !json_is_any(key, names))
            json_write_member(out, key);
}

/* The key in `object` that is spelled like `wanted`. */
static struct json *
find_key(struct json *object, struct json *wanted)
{
    JSON_EACH_MEMBER (key, object)
        if (str_equal(json_raw(key), json_raw(wanted)))
            return key;
    return NULL;
}

static void merge_members(struct buf *out, struct json *base, struct json *patch, bool keeps_nulls);

static void
write_merged_value(struct buf *out, struct json *base, struct json *patch, bool keeps_nulls)
{
    if (base->type == JSON_OBJECT && patch->type == JSON_OBJECT) {
        json_write(out, "{");
        merge_members(out, base, patch, keeps_nulls);
        json_write(out, "}");
    } else if (base->type == JSON_ARRAY && patch->type == JSON_ARRAY) {
        json_write(out, "[");
        JSON_EACH (item, base)
            write_value(out, item);
        JSON_EACH (item, patch)
            write_value(out, item);
        json_write(out, "]");
    } else {
        write_value(out, patch);
    }
}

static void
merge_members(struct buf *out, struct json *base, struct json *patch, bool keeps_nulls)
{
    JSON_EACH_MEMBER (key, base) {
        struct json *change = find_key(patch, key);

        if (!change) {
            json_write_member(out, key);
        } else if (keeps_nulls || change[1].type != JSON_NULL) {
            write_key(out, key);
            write_merged_value(out, key + 1, change + 1, keeps_nulls);
        }
    }
    JSON_EACH_MEMBER (key, patch)
        if ((keeps_nulls || key[1].type != JSON_NULL) && !find_key(base, key))
            json_write_member(out, key);
}

void
json_write_merged(struct buf *out, struct json *base, struct json *patch)
{
    merge_members(out, base, patch, false);
}

void
json_write_combined(struct buf *out, struct json *first, struct json *second)
{
    merge_members(out, first, second, true);
}

settle_status
settle_json_quote(const char *text, size_t size, char **json, size_t *json_size)
{
    struct buf out = {0}, mended = {0};
    settle_str valid = {text, size};

    if (!utf8_is_valid(valid)) {
        utf8_add_mended(&mended, valid);
        valid = buf_str(&mended);
    }
    if (mended.failed)
        buf_fail(&out);
    buf_reserve(&out, size + size / 8);
    JSON_WRITE(&out, "%s", valid);
    buf_fini(&mended);
    return buf_release(&out, json, json_size);
}
