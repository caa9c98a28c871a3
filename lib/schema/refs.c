#include "schema/refs.h"

#include "schema/text.h"

#include <stdio.h>

enum { MAX_ANCHOR_DEPTH = 128 };

/* What a name in the index is. The name of a mark is empty: it says that the others are there. */
enum place { CHILD, CHILDREN_MARK, ANCHOR, ANCHORS_MARK };

static enum schema_draft
draft_named(struct json *uri)
{
    static const struct {
        const char *path;
        enum schema_draft draft;
    } drafts[] = {
        {"draft/2020-12/schema", DRAFT_2020},
        {"draft/2019-09/schema", DRAFT_2020},
        {"schema", DRAFT_2020},
        {"draft-07/schema", DRAFT_7},
        {"draft-06/schema", DRAFT_7},
        {"draft-04/schema", DRAFT_4},
    };
    settle_str text = json_body(uri);
    char plain[sizeof "https://json-schema.org/draft/2020-12/schema#"];
    size_t size = 0;

    /* Some writers escape each slash. */
    for (size_t i = 0; i < text.size && size < sizeof plain; i++)
        if (text.data[i] != '\\')
            plain[size++] = text.data[i];
    text = (settle_str){plain, size - (size > 0 && plain[size - 1] == '#')};
    text = str_without_prefix(str_without_prefix(text, "https:"), "http:");
    for (size_t i = 0; i < COUNT_OF(drafts) && str_starts(text, "//json-schema.org/"); i++)
        if (str_is(str_without_prefix(text, "//json-schema.org/"), drafts[i].path))
            return drafts[i].draft;
    return DRAFT_UNKNOWN;
}

static struct json *
id_of(const struct keywords *keywords, enum schema_draft draft)
{
    if (draft != DRAFT_2020 && keywords->of[KEYWORD_REF])
        return NULL;
    return keywords->of[draft == DRAFT_4 ? KEYWORD_DRAFT_4_ID : KEYWORD_ID];
}

struct ref_scope
ref_scope_enter(struct ref_scope outer, struct json *schema, const struct keywords *keywords)
{
    struct ref_scope scope = outer;
    settle_str id;

    if (json_has_type(keywords->of[KEYWORD_SCHEMA], JSON_STRING))
        scope.draft = draft_named(keywords->of[KEYWORD_SCHEMA]);
    id = json_body(id_of(keywords, scope.draft));
    if (id.size > 0 && id.data[0] != '#')
        scope.resource = schema;
    return scope;
}

static settle_str
key_for(struct refs *refs, const struct json *owner, enum place place, settle_str name)
{
    uintptr_t address = (uintptr_t)owner;

    buf_clear(&refs->key);
    BUF_APPEND(&refs->key, uintptr_t, address);
    buf_add_char(&refs->key, (char)place);
    buf_add(&refs->key, name);
    return buf_str(&refs->key);
}

static void
note(struct refs *refs, struct json *owner, enum place place, settle_str name, struct json *target)
{
    map_set(&refs->places, key_for(refs, owner, place, name), (size_t)(target - owner));
}

static struct json *
look_up(struct refs *refs, struct json *owner, enum place place, settle_str name)
{
    size_t distance = map_get(&refs->places, key_for(refs, owner, place, name));

    return distance == MAP_NONE || refs->key.failed ? NULL : owner + distance;
}

static struct json *
find_child(struct refs *refs, struct json *container, settle_str name)
{
    size_t index = 0;

    if (look_up(refs, container, CHILDREN_MARK, STR("")))
        return look_up(refs, container, CHILD, name);
    note(refs, container, CHILDREN_MARK, STR(""), container);
    JSON_EACH_MEMBER (key, container)
        note(refs, container, CHILD, text_of(key, &refs->text), key + 1);
    JSON_EACH (item, container) {
        char digits[sizeof "18446744073709551615"];

        snprintf(digits, sizeof digits, "%zu", index++);
        note(refs, container, CHILD, str_of(digits), item);
    }
    return look_up(refs, container, CHILD, name);
}

/* Goes through the index, since a large object may lie on the way of many pointers. */
static struct ref_scope
pass_through(struct refs *refs, struct ref_scope scope, struct json *container)
{
    static const enum keyword scoping[] = {KEYWORD_SCHEMA, KEYWORD_ID, KEYWORD_DRAFT_4_ID,
                                           KEYWORD_REF};
    struct keywords keywords = {0};

    for (size_t i = 0; i < COUNT_OF(scoping); i++)
        keywords.of[scoping[i]] = find_child(refs, container, str_of(keyword_name(scoping[i])));
    return ref_scope_enter(scope, container, &keywords);
}

/* Unescapes the token that starts at `at` in place (RFC 6901), and returns where it ended. */
static char *
take_token(char *at, const char *end, settle_str *token)
{
    char *out = at;

    token->data = at;
    for (; at < end && *at != '/'; at++) {
        bool is_escape = *at == '~' && at + 1 < end && (at[1] == '0' || at[1] == '1');

        if (is_escape)
            *out++ = *++at == '0' ? '~' : '/';
        else
            *out++ = *at;
    }
    token->size = (size_t)(out - token->data);
    return at;
}

static struct json *
follow_pointer(struct refs *refs, char *at, const char *end, struct ref_scope *scope)
{
    struct json *value = scope->resource;

    while (value && at < end) {
        settle_str token;

        if (value != scope->resource)
            *scope = pass_through(refs, *scope, value);
        at = take_token(at + 1, end, &token);
        value = find_child(refs, value, token);
    }
    return value;
}

static void
note_anchor(struct refs *refs, struct ref_scope scope, struct json *schema, const struct json *name)
{
    if (json_has_type(name, JSON_STRING))
        note(refs, scope.resource, ANCHOR, text_of(name, &refs->text), schema);
}

/* Notes the anchors of a schema. False if it is another resource, whose anchors are its own. */
static bool
note_own_anchors(struct refs *refs, struct ref_scope scope, struct json *schema)
{
    struct keywords keywords;
    struct json *id;

    keywords_read(schema, &keywords);
    if (ref_scope_enter(scope, schema, &keywords).resource != scope.resource)
        return false;
    id = id_of(&keywords, scope.draft);
    if (str_starts(json_body(id), "#"))
        note(refs, scope.resource, ANCHOR, str_after(text_of(id, &refs->text), 1), schema);
    note_anchor(refs, scope, schema, keywords.of[KEYWORD_DYNAMIC_ANCHOR]);
    note_anchor(refs, scope, schema, keywords.of[KEYWORD_ANCHOR]);
    return true;
}

static void
note_anchors(struct refs *refs, struct ref_scope scope, struct json *schemas, size_t depth)
{
    if (depth > MAX_ANCHOR_DEPTH || !note_own_anchors(refs, scope, schemas))
        return;
    JSON_EACH (item, schemas)
        note_anchors(refs, scope, item, depth + 1);
    JSON_EACH_MEMBER (key, schemas) {
        enum keyword_holds holds = keyword_holds(keyword_named(key));

        if (holds == HOLDS_SCHEMAS)
            note_anchors(refs, scope, key + 1, depth + 1);
        JSON_EACH_MEMBER (name, holds == HOLDS_NAMED_SCHEMAS ? key + 1 : NULL)
            note_anchors(refs, scope, name + 1, depth + 1);
    }
}

static struct json *
find_anchor(struct refs *refs, struct ref_scope scope, settle_str name)
{
    if (!look_up(refs, scope.resource, ANCHORS_MARK, STR(""))) {
        note(refs, scope.resource, ANCHORS_MARK, STR(""), scope.resource);
        note_anchors(refs, scope, scope.resource, 0);
    }
    return look_up(refs, scope.resource, ANCHOR, name);
}

static void
add_percent_decoded(struct buf *out, settle_str text)
{
    for (size_t i = 0; i < text.size; i++) {
        const unsigned char *at = (const unsigned char *)text.data + i;
        int byte = *at == '%' && i + 2 < text.size
                       ? json_hex_digits[at[1]] * 16 | json_hex_digits[at[2]]
                       : -1;

        buf_add_char(out, (char)(byte < 0 ? *at : byte));
        i += byte < 0 ? 0 : 2;
    }
}

struct json *
refs_resolve(struct refs *refs, struct json *ref, struct ref_scope *scope)
{
    settle_str text = ref->type == JSON_STRING ? text_of(ref, &refs->text) : STR("");
    struct buf *fragment = &refs->fragment;

    if (!str_starts(text, "#") || refs->places.failed || refs->key.failed)
        return NULL;
    buf_clear(fragment);
    add_percent_decoded(fragment, str_after(text, 1));
    if (fragment->size == 0)
        return scope->resource;
    if (fragment->data[0] == '/')
        return follow_pointer(refs, fragment->data, fragment->data + fragment->size, scope);
    return find_anchor(refs, *scope, buf_str(fragment));
}

settle_status
refs_fini(struct refs *refs)
{
    bool failed =
        refs->places.failed || refs->fragment.failed || refs->key.failed || refs->text.failed;

    map_fini(&refs->places);
    buf_fini(&refs->fragment);
    buf_fini(&refs->key);
    buf_fini(&refs->text);
    return failed ? SETTLE_ERR_NOMEM : SETTLE_OK;
}
