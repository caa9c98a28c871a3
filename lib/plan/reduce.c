#include "plan/reduce.h"

#include "json/write.h"

/* The keywords that hold schemas by name, and those that hold one or a list. */
#define MAPS_OF_SCHEMAS "properties", "$defs", "definitions"
#define SCHEMAS "items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf"

/* The keywords that both Claude and OpenAI's `strict` take, with any value. */
#define COMMON_KEYWORDS \
    MAPS_OF_SCHEMAS, "type", "required", "enum", "const", "$ref", "title", "description"

#define COMMON_FORMATS \
    "date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"

enum visit { UNVISITED, ENTERED, LEFT };

struct reducer {
    enum schema_subset subset;
    struct json *root;
    struct buf out;
    struct arena *arena;
    char *visits; /* An enum visit for each value on the tape. */
    bool is_impossible;
};

static bool
may_be(struct json *schema, const char *type)
{
    JSON_EACH (each, json_get(schema, "type"))
        if (json_is(each, type))
            return true;
    return json_is(json_get(schema, "type"), type);
}

static bool
describes_object(struct json *schema)
{
    return may_be(schema, "object") || json_get(schema, "properties");
}

static bool
is_closed(struct json *schema)
{
    return json_has_type(json_get(schema, "additionalProperties"), JSON_FALSE);
}

static bool
has_any(struct json *schema, const char *const *keywords)
{
    JSON_EACH_MEMBER (key, schema)
        if (json_is_any(key, keywords))
            return true;
    return false;
}

/* Whether each name in a list is a key of an object, and how many there are; else -1. */
static int64_t
count_if_keys(struct json *names, struct json *object)
{
    int64_t count = 0;

    JSON_EACH (name, names) {
        bool is_key = false;

        JSON_EACH_MEMBER (key, object)
            is_key = is_key || str_equal(json_raw(key), json_raw(name));
        if (!is_key)
            return -1;
        count++;
    }
    return count;
}

static bool
requires_all(struct json *schema)
{
    int64_t count = 0;

    JSON_EACH_MEMBER (key, json_get(schema, "properties"))
        count++;
    return count == count_if_keys(json_get(schema, "required"), json_get(schema, "properties"));
}

static bool is_strict(struct json *schema);

static bool
is_strict_keyword(struct json *key)
{
    bool holds = true;

    if (json_is_any(key, NAMES(MAPS_OF_SCHEMAS))) {
        JSON_EACH_MEMBER (name, key + 1)
            holds = holds && is_strict(name + 1);
        return holds;
    }
    if (json_is(key, "anyOf")) {
        JSON_EACH (branch, key + 1)
            holds = holds && is_strict(branch);
        return holds;
    }
    if (json_is(key, "items"))
        return is_strict(key + 1);
    if (json_is(key, "format"))
        return json_is_any(key + 1, NAMES(COMMON_FORMATS));
    return json_is_any(key, NAMES(COMMON_KEYWORDS, "$schema", "additionalProperties", "minimum",
                                  "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf",
                                  "minItems", "maxItems"));
}

static bool
is_strict(struct json *schema)
{
    if (json_get(schema, "$ref"))
        return schema->span == 3 && str_starts(json_body(json_get(schema, "$ref")), "#");
    if (!has_any(schema, NAMES("type", "anyOf")) ||
        (may_be(schema, "array") && !json_get(schema, "items")) ||
        (describes_object(schema) &&
         !(is_closed(schema) && json_get(schema, "properties") && requires_all(schema))))
        return false;
    JSON_EACH_MEMBER (key, schema)
        if (!is_strict_keyword(key))
            return false;
    return true;
}

static bool
claude_takes(struct json *schema, struct json *key)
{
    /* Once closed, an object and its branches would each forbid the other's properties. */
    if (json_is_any(key, NAMES("anyOf", "oneOf", "allOf")))
        return !json_get(schema, "properties") &&
               !(json_is(key, "oneOf") && json_get(schema, "anyOf")) &&
               !(json_is(key, "allOf") && key[1].span > 1 && json_next(key + 1, key + 2));
    if (json_is(key, "items"))
        return key[1].type == JSON_OBJECT && !json_get(schema, "prefixItems");
    if (json_is(key, "format"))
        return json_is_any(key + 1, NAMES(COMMON_FORMATS, "uri"));
    if (json_is(key, "minItems"))
        return json_count(key + 1) == 0 || json_count(key + 1) == 1;
    return json_is_any(key, NAMES(COMMON_KEYWORDS));
}

static bool
takes(const struct reducer *reducer, struct json *schema, struct json *key)
{
    return reducer->subset == SUBSET_CLAUDE ? claude_takes(schema, key) : !json_is(key, "pattern");
}

/* Whether a keyword that is not taken is worth telling the model of. */
static bool
is_worth_telling(struct json *key)
{
    return !json_is_any(key, NAMES("$schema", "$id", "$comment")) &&
           !(json_is(key, "additionalProperties") && key[1].type != JSON_OBJECT);
}

static void
write_description(struct reducer *reducer, struct json *schema)
{
    struct buf text = {0};

    json_add_decoded(&text, json_get(schema, "description"));
    JSON_EACH_MEMBER (key, schema) {
        if (takes(reducer, schema, key) || !is_worth_telling(key))
            continue;
        buf_add_text(&text, text.size > 0 ? "\n" : "");
        json_add_decoded(&text, key);
        buf_add_text(&text, ": ");
        buf_add(&text, json_raw(key + 1));
    }
    if (text.size > 0)
        JSON_WRITE(&reducer->out, "'description':%s", buf_str(&text));
    reducer->arena->failed |= text.failed;
    buf_fini(&text);
}

/* Whether a reference leads back into itself, or to no schema that is kept. */
static bool
goes_astray(struct reducer *reducer, struct json *value, int depth)
{
    char *visit = value ? &reducer->visits[value - reducer->root] : NULL;
    struct json *reference = json_get(value, "$ref");
    bool does = false;

    if (!visit || *visit != UNVISITED || depth > JSON_DEFAULT_DEPTH)
        return !visit || *visit != LEFT;
    *visit = ENTERED;
    if (json_has_text(reference)) {
        settle_str pointer = json_copy_decoded(reducer->arena, reference);

        does = !(str_starts(pointer, "#/$defs/") || str_starts(pointer, "#/definitions/") ||
                 str_starts(pointer, "#/properties/")) ||
               goes_astray(reducer, json_find(reducer->root, pointer.data + 1), depth + 1);
    }
    JSON_EACH (item, value)
        does = does || goes_astray(reducer, item, depth + 1);
    JSON_EACH_MEMBER (key, value)
        does = does || goes_astray(reducer, key + 1, depth + 1);
    *visit = LEFT;
    return does;
}

/* Claude needs a type for each value, and a closed object can hold only what it lists. */
static bool
is_beyond_claude(struct json *schema)
{
    struct json *properties = json_get(schema, "properties");
    bool has_shape = false, has_branches = false;

    JSON_EACH_MEMBER (key, schema) {
        has_shape |= json_is_any(key, NAMES("type", "properties", "enum", "const", "$ref"));
        has_branches |=
            json_is_any(key, NAMES("anyOf", "oneOf", "allOf")) && claude_takes(schema, key);
    }
    if (!describes_object(schema))
        return !has_shape && !has_branches;
    return has_branches || (!json_first(properties, JSON_OBJECT) && !is_closed(schema)) ||
           count_if_keys(json_get(schema, "required"), properties) < 0;
}

static void write_schema(struct reducer *reducer, struct json *schema);

static void
write_keyword(struct reducer *reducer, struct json *schema, struct json *key)
{
    struct buf *out = &reducer->out;

    if (json_is_any(key, NAMES(MAPS_OF_SCHEMAS))) {
        JSON_WRITE(out, "%r:{", json_raw(key));
        JSON_EACH_MEMBER (name, key + 1) {
            JSON_WRITE(out, "%r:", json_raw(name));
            write_schema(reducer, name + 1);
        }
        json_write(out, "}");
    } else if (json_is_any(key, NAMES(SCHEMAS))) {
        bool is_renamed = reducer->subset == SUBSET_CLAUDE && json_is(key, "oneOf");

        JSON_WRITE(out, "%r:", is_renamed ? STR("\"anyOf\"") : json_raw(key));
        write_schema(reducer, key + 1);
    } else if (reducer->subset == SUBSET_GEMINI && json_is(key, "const")) {
        if (!json_get(schema, "enum"))
            JSON_WRITE(out, "'enum':[%r]", json_raw(key + 1));
    } else if (!json_is(key, "description")) {
        json_write_member(out, key);
    }
}

/* Writes a schema, or a list of them. */
static void
write_schema(struct reducer *reducer, struct json *schema)
{
    bool is_for_claude = reducer->subset == SUBSET_CLAUDE;
    struct buf *out = &reducer->out;

    if (schema->type == JSON_ARRAY) {
        json_write(out, "[");
        JSON_EACH (each, schema)
            write_schema(reducer, each);
        json_write(out, "]");
        return;
    }
    reducer->is_impossible |= is_for_claude && is_beyond_claude(schema);
    if (schema->type != JSON_OBJECT) {
        json_write_compact(out, schema);
        return;
    }
    json_write(out, "{");
    JSON_EACH_MEMBER (key, schema)
        if (takes(reducer, schema, key))
            write_keyword(reducer, schema, key);
    if (is_for_claude && describes_object(schema))
        json_write(out, json_get(schema, "type") ? "'additionalProperties':false"
                                                 : "'type':'object','additionalProperties':false");
    write_description(reducer, schema);
    json_write(out, "}");
}

static settle_str
reduce(struct arena *arena, struct json *root, enum schema_subset subset)
{
    struct reducer reducer = {subset, root, .arena = arena,
                              .visits = arena_alloc(arena, root->span)};
    settle_str json;

    if (!reducer.visits)
        return STR("");
    memset(reducer.visits, UNVISITED, root->span);
    reducer.is_impossible = subset == SUBSET_CLAUDE && goes_astray(&reducer, root, 0);
    write_schema(&reducer, root);
    json = arena_adopt(arena, &reducer.out);
    return reducer.is_impossible ? STR("") : json;
}

struct reduced_schema
reduce_schema(struct arena *arena, settle_str schema, enum schema_subset subset)
{
    struct reduced_schema reduced = {.json = schema};
    struct json_tape tape = {0};
    struct json *root = NULL;

    arena->failed |= json_parse(&tape, schema, &root) != SETTLE_OK;
    if (!arena->failed) {
        reduced.is_strict = json_is(json_get(root, "type"), "object") && !json_get(root, "anyOf") &&
                            is_strict(root);
        if (subset != SUBSET_ANY)
            reduced.json = reduce(arena, root, subset);
    }
    json_tape_fini(&tape);
    return reduced;
}
