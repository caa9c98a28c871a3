#include "schema/canonical.h"

#include "schema/decimal.h"
#include "schema/text.h"

#include <stdlib.h>

/* No UTF-8 has this byte, and no value starts with it. */
#define END_MARK '\xff'

enum { MAX_DEPTH = 128 };

struct member {
    settle_str name;
    struct json *value;
};

static bool add_value(struct buf *out, struct json *value, size_t depth);

static int
by_name_then_place(const void *left, const void *right)
{
    const struct member *a = left, *b = right;
    int order = memcmp(a->name.data, b->name.data, MIN(a->name.size, b->name.size));

    if (order != 0)
        return order;
    if (a->name.size != b->name.size)
        return a->name.size < b->name.size ? -1 : 1;
    return (a->value > b->value) - (a->value < b->value);
}

static void
list_members(struct json *object, struct buf *members, struct arena *names)
{
    struct buf scratch = {0};

    JSON_EACH_MEMBER (key, object) {
        struct member member = {text_of(key, &scratch), key + 1};

        if (member.name.data == scratch.data)
            member.name = arena_copy(names, member.name);
        BUF_APPEND(members, struct member, member);
    }
    if (scratch.failed || names->failed)
        buf_fail(members);
    buf_fini(&scratch);
}

/* Of members with the same name, only the last counts. */
static bool
add_members(struct buf *out, struct json *object, size_t depth)
{
    struct buf list = {0};
    struct arena names = {0};
    struct member *members;
    size_t count;
    bool is_exact = true;

    list_members(object, &list, &names);
    members = BUF_ITEMS(&list, struct member);
    count = BUF_COUNT(&list, struct member);
    if (list.failed)
        buf_fail(out);
    if (count > 1)
        qsort(members, count, sizeof *members, by_name_then_place);
    for (size_t i = 0; i < count && is_exact; i++) {
        if (i + 1 < count && str_equal(members[i].name, members[i + 1].name))
            continue;
        buf_add_char(out, JSON_STRING);
        buf_add(out, members[i].name);
        buf_add_char(out, END_MARK);
        is_exact = add_value(out, members[i].value, depth + 1);
    }
    buf_fini(&list);
    arena_fini(&names);
    return is_exact;
}

static bool
add_value(struct buf *out, struct json *value, size_t depth)
{
    struct decimal number;

    if (depth > MAX_DEPTH)
        return false;
    buf_add_char(out, (char)value->type);
    if (value->type == JSON_NUMBER) {
        if (!decimal_read(raw_of(value), &number))
            return false;
        decimal_add_canonical(out, &number);
    } else if (value->type == JSON_STRING) {
        json_decode(json_scans_best(), out, body_of(value), JSON_WHOLE);
    } else if (value->type == JSON_OBJECT && !add_members(out, value, depth)) {
        return false;
    }
    JSON_EACH (item, value)
        if (!add_value(out, item, depth + 1))
            return false;
    buf_add_char(out, END_MARK);
    return true;
}

bool
canonical_add(struct buf *out, struct json *value)
{
    return add_value(out, value, 0);
}
