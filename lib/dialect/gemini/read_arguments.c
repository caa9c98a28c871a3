/* Builds a call's arguments out of assignments to paths, which may come in any order. */
#include "dialect/gemini/gemini.h"

#include "json/text.h"
#include "json/write.h"

enum { KEY_MEMBER, KEY_ELEMENT };

enum value_kind { VALUE_UNSET, VALUE_OBJECT, VALUE_ARRAY, VALUE_STRING, VALUE_LITERAL };

/* A string's children are its pieces, so that it is never copied as it grows. */
struct gemini_value {
    enum value_kind kind;
    int64_t number;
    int64_t count;
    settle_str name; /* in its parent */
    settle_str json;
    struct gemini_value *first, *last, *next;
};

static struct gemini_value *
reject_path(struct draft *draft)
{
    draft_fail(draft, SETTLE_FAULT_INVALID_CALL,
               "streamed arguments have a path that does not fit");
    return NULL;
}

static struct gemini_value *
add_value(struct draft *draft, struct gemini_value *parent)
{
    struct gemini_state *state = draft->state;
    struct gemini_value *value = draft_alloc(draft, sizeof *value);

    if (!value)
        return NULL;
    value->number = state->value_count++;
    if (parent) {
        *(parent->last ? &parent->last->next : &parent->first) = value;
        parent->last = value;
        parent->count++;
    }
    return value;
}

static bool
become(struct gemini_value *value, enum value_kind kind)
{
    if (value->kind == VALUE_UNSET)
        value->kind = kind;
    return value->kind == kind;
}

/* With an index of -1, the member `name`. */
static struct gemini_value *
child_of(struct draft *draft, struct gemini_value *parent, settle_str name, int64_t index)
{
    struct draft_key key = {index < 0 ? KEY_MEMBER : KEY_ELEMENT, parent->number,
                            index < 0 ? str_key(name) : index};
    struct gemini_value *child = draft_lookup(draft, key);

    if (!become(parent, index < 0 ? VALUE_OBJECT : VALUE_ARRAY) || index > parent->count)
        return reject_path(draft);
    if (!child && (child = add_value(draft, parent)) != NULL) {
        child->name = name;
        draft_bind(draft, key, child);
    }
    return child;
}

/* Takes one of .name, [0], ['name'] and ["name"] off a path. */
static struct gemini_value *
step(struct draft *draft, struct gemini_value *value, settle_str *path)
{
    settle_str rest = str_after(*path, 1);
    const char *close;
    int64_t index;
    size_t size = 0;

    if (path->data[0] == '.') {
        while (size < rest.size && !strchr(".[{", rest.data[size]))
            size++;
        *path = str_after(rest, size);
        return child_of(draft, value, str_prefix(rest, size), -1);
    }
    if (path->data[0] != '[')
        return reject_path(draft);
    index = str_take_number(&rest);
    if (index >= 0) {
        *path = str_after(rest, 1);
        return str_starts(rest, "]") ? child_of(draft, value, STR(""), index) : reject_path(draft);
    }
    close = str_starts(rest, "'") || str_starts(rest, "\"")
                ? str_find(str_after(rest, 1), rest.data[0] == '"' ? STR("\"]") : STR("']"))
                : NULL;
    if (!close)
        return reject_path(draft);
    *path = str_between(close + 2, rest.data + rest.size);
    return child_of(draft, value, str_between(rest.data + 1, close), -1);
}

static settle_str
copy_of(struct draft *draft, settle_str json)
{
    struct buf copy = {0};

    json_add_mended(&copy, json);
    return draft_adopt(draft, &copy);
}

static void
set_value(struct draft *draft, struct gemini_value *value, struct json *assignment)
{
    struct json *string = json_get(assignment, "stringValue"),
                *number = json_get(assignment, "numberValue");
    struct json *literal = number ? number : json_get(assignment, "boolValue");
    struct gemini_value *piece;

    if (!string && !literal && !json_find(assignment, "/nullValue"))
        return;
    if (!become(value, string ? VALUE_STRING : VALUE_LITERAL))
        reject_path(draft);
    else if (!string)
        value->json = literal ? copy_of(draft, json_raw(literal)) : STR("null");
    else if (json_has_text(string) && (piece = add_value(draft, value)) != NULL)
        piece->json = copy_of(draft, json_body(string));
}

void
gemini_assign(struct draft *draft, struct json *assignment)
{
    struct gemini_state *state = draft->state;
    settle_str path = draft_copy(draft, json_get(assignment, "jsonPath"));
    int64_t depth = draft->limits->of[SETTLE_LIMIT_DEPTH];
    struct gemini_value *value;

    state->arguments = state->arguments ? state->arguments : add_value(draft, NULL);
    value = str_starts(path, "$") ? state->arguments : reject_path(draft);
    path = str_after(path, 1);
    while (value && path.size > 0 && !str_is(path, "[]") && !str_is(path, "{}")) {
        if (depth-- == 0)
            draft_fail_limit(draft, SETTLE_LIMIT_DEPTH);
        value = draft->has_failed ? NULL : step(draft, value, &path);
    }
    if (value && path.size == 0)
        set_value(draft, value, assignment);
    else if (value && !become(value, str_is(path, "[]") ? VALUE_ARRAY : VALUE_OBJECT))
        reject_path(draft);
}

static void
write_value(struct buf *out, const struct gemini_value *value)
{
    if (value->kind == VALUE_UNSET || value->kind == VALUE_LITERAL) {
        JSON_WRITE(out, "%r", value->kind == VALUE_UNSET ? STR("null") : value->json);
        return;
    }
    json_write(out, value->kind == VALUE_OBJECT ? "{" : value->kind == VALUE_ARRAY ? "[" : "'");
    for (const struct gemini_value *child = value->first; child; child = child->next) {
        if (value->kind == VALUE_OBJECT)
            JSON_WRITE(out, "%s:", child->name);
        if (value->kind == VALUE_STRING)
            buf_add(out, child->json);
        else
            write_value(out, child);
    }
    buf_add_text(out, value->kind == VALUE_OBJECT ? "}" : value->kind == VALUE_ARRAY ? "]" : "\"");
}

void
gemini_end_arguments(struct draft *draft)
{
    struct gemini_state *state = draft->state;
    struct buf text = {0};

    if (state->arguments && !draft->has_failed) {
        write_value(&text, state->arguments);
        if (text.failed)
            draft_fail_memory(draft);
        draft_append_text(draft, state->call, buf_str(&text));
    }
    state->arguments = NULL;
    buf_fini(&text);
}
