#include "schema/explain.h"

#include "schema/schema.h"
#include "schema/text.h"

enum {
    MAX_LINE = SCHEMA_MAX_BREACH_BYTES / MAX_BREACHES - 1,
    MAX_POINTER = 240,
    MAX_OPERAND = 320,
    MAX_NAME = 80,
    MAX_SHOWN = 40,
    MAX_NESTING = 16,
    MAX_ALTERNATIVES = 4
};

struct explainer {
    struct judge *judge;
    struct json *whole;
    struct buf lines, scratch;
    size_t line_count;
    size_t nesting;
};

/* How far a value is from one alternative of an `anyOf` or `oneOf`. */
enum distance { NEAR, OTHER_KIND, OTHER_TYPE };

/* The alternatives that a value is closest to. */
struct closest {
    enum distance distance;
    size_t count;
    unsigned types; /* those that would have done, of the alternatives of another type */
    const struct rules *rules[MAX_ALTERNATIVES];
};

/* Cuts what was written from `start` on down to `most` bytes of whole characters. */
static void
clip(struct buf *out, size_t start, size_t most)
{
    if (out->failed || out->size - start <= most)
        return;
    out->size = start + utf8_prefix(str_after(buf_str(out), start), most - strlen("...")).size;
    buf_add_text(out, "...");
}

/* Appends JSON on one line. A control character in valid JSON can only be layout. */
static void
add_json(struct buf *out, settle_str json, size_t most)
{
    size_t start = out->size;

    while (json.size > 0 && out->size - start <= most && !out->failed) {
        size_t size = 0;

        while (size < MIN(json.size, 2 * most) && (unsigned char)json.data[size] >= ' ')
            size++;
        utf8_add_mended(out, str_prefix(json, size));
        while (size < json.size && is_space(json.data[size]))
            size++;
        json = str_after(json, size);
    }
    clip(out, start, most);
}

static void
add_name(struct buf *out, settle_str name)
{
    size_t start;

    buf_add_char(out, '"');
    start = out->size;
    json_add_escaped(out, utf8_prefix(name, 2 * (size_t)MAX_NAME));
    clip(out, start, MAX_NAME);
    buf_add_char(out, '"');
}

static void
add_token(struct explainer *explainer, const struct json *key)
{
    struct buf *out = &explainer->lines;
    settle_str name = utf8_prefix(text_of(key, &explainer->scratch), 2 * (size_t)MAX_NAME);
    size_t start = out->size;

    for (const char *c = name.data; c < name.data + name.size; c++) {
        if (is_control(*c))
            buf_printf(out, "\\u%04x", (unsigned)*c);
        else
            buf_add(out, json_pointer_spelling(c));
    }
    clip(out, start, MAX_NAME);
}

/* Appends the step from a container towards a value or key inside it, and takes that step. */
static struct json *
add_step(struct explainer *explainer, struct json *container, const struct json *target)
{
    size_t index = 0;

    buf_add_char(&explainer->lines, '/');
    JSON_EACH_MEMBER (key, container) {
        if (target <= key + key[1].span) {
            add_token(explainer, key);
            return target == key ? key : key + 1;
        }
    }
    for (container++; target >= container + container->span; container += container->span)
        index++;
    buf_printf(&explainer->lines, "%zu", index);
    return container;
}

static void
add_subject(struct explainer *explainer, const struct json *target, const char *whole)
{
    size_t start = explainer->lines.size;

    if (target == explainer->whole)
        buf_add_text(&explainer->lines, whole);
    for (struct json *at = explainer->whole; at != target;)
        at = add_step(explainer, at, target);
    clip(&explainer->lines, start, MAX_POINTER);
}

static void
add_types(struct buf *out, unsigned types)
{
    static const struct {
        unsigned types;
        const char *words;
    } table[] = {
        {TYPES_STRING, "a string"},   {TYPES_NUMBER, "a number"}, {TYPES_INTEGER, "an integer"},
        {TYPES_BOOLEAN, "a boolean"}, {TYPES_ARRAY, "an array"},  {TYPES_OBJECT, "an object"},
        {TYPES_NULL, "null"},
    };
    const char *separator = "";

    for (size_t i = 0; i < COUNT_OF(table); i++) {
        if (types & table[i].types) {
            buf_printf(out, "%s%s", separator, table[i].words);
            separator = " or ";
        }
    }
}

static void
add_actual(struct buf *out, const struct json *value)
{
    buf_add_text(out, ", but is ");
    if (value->type >= JSON_ARRAY)
        add_types(out, 1U << value->type);
    else
        add_json(out, raw_of(value), MAX_SHOWN);
}

static void
add_type_rule(struct buf *out, unsigned types, const struct json *value)
{
    buf_add_text(out, types ? "must be " : "is not allowed");
    if (types) {
        add_types(out, types);
        add_actual(out, value);
    }
}

static void
add_comparison(struct buf *out, const char *words, const struct breach *breach)
{
    buf_printf(out, "must %s ", words);
    add_json(out, breach->operand, MAX_OPERAND);
    add_actual(out, breach->value);
}

static void
add_count_rule(struct buf *out, struct count_range range, size_t count, const char *one,
               const char *several)
{
    size_t bound = count < range.least ? range.least : range.most;

    buf_printf(out, "must have at %s %zu %s, but has %zu", count < range.least ? "least" : "most",
               bound, bound == 1 ? one : several, count);
}

static void
add_allowed_names(struct buf *out, const struct object_rules *object)
{
    const char *separator = "; the properties are ";
    size_t start = out->size;

    for (size_t i = 0; i < lexicon_count(&object->names) && out->size - start <= MAX_OPERAND; i++) {
        if (object->properties[i].rules) {
            buf_add_text(out, separator);
            add_name(out, lexicon_word(&object->names, i));
            separator = ", ";
        }
    }
    clip(out, start, MAX_OPERAND);
}

static void
add_missing(struct buf *out, const struct breach *breach)
{
    buf_add_text(out, "must have the property ");
    add_name(out, breach->operand);
    if (breach->keyword != KEYWORD_REQUIRED) {
        buf_add_text(out, ", since it has ");
        add_name(out, breach->trigger);
    }
}

static const char *
comparison_words(enum keyword keyword)
{
    static const char *const words[KEYWORD_COUNT] = {
        [KEYWORD_ENUM] = "be one of",
        [KEYWORD_CONST] = "be",
        [KEYWORD_MINIMUM] = "be at least",
        [KEYWORD_MAXIMUM] = "be at most",
        [KEYWORD_EXCLUSIVE_MINIMUM] = "be greater than",
        [KEYWORD_EXCLUSIVE_MAXIMUM] = "be less than",
        [KEYWORD_MULTIPLE_OF] = "be a multiple of",
        [KEYWORD_PATTERN] = "match",
    };

    return words[keyword];
}

static void
add_rule(struct buf *out, const struct breach *breach)
{
    const struct rules *rules = breach->rules;

    switch (breach->keyword) {
    case KEYWORD_TYPE:
        add_type_rule(out, rules->types, breach->value);
        break;
    case KEYWORD_MIN_LENGTH:
    case KEYWORD_MAX_LENGTH:
        add_count_rule(out, rules->string->length, breach->count, "character", "characters");
        break;
    case KEYWORD_MIN_ITEMS:
    case KEYWORD_MAX_ITEMS:
        add_count_rule(out, rules->array->count, breach->count, "item", "items");
        break;
    case KEYWORD_CONTAINS:
    case KEYWORD_MAX_CONTAINS:
        add_count_rule(out, rules->array->contained, breach->count, "item of the given kind",
                       "items of the given kind");
        break;
    case KEYWORD_MIN_PROPERTIES:
    case KEYWORD_MAX_PROPERTIES:
        add_count_rule(out, rules->object->count, breach->count, "property", "properties");
        break;
    case KEYWORD_UNIQUE_ITEMS:
        buf_printf(out, "must not repeat item %zu", breach->count);
        break;
    case KEYWORD_REQUIRED:
    case KEYWORD_DEPENDENT_REQUIRED:
    case KEYWORD_DEPENDENCIES:
        add_missing(out, breach);
        break;
    case KEYWORD_ADDITIONAL_PROPERTIES:
        buf_add_text(out, "is not allowed");
        add_allowed_names(out, rules->object);
        break;
    case KEYWORD_PROPERTY_NAMES:
        buf_add_text(out, "has a name that is not allowed");
        break;
    case KEYWORD_NOT:
        buf_add_text(out, "fits a schema that it must not fit");
        break;
    case KEYWORD_ANY_OF:
    case KEYWORD_ONE_OF:
        buf_add_text(out, breach->count > 1 ? "must fit only one alternative, but fits several"
                                            : "fits none of the alternatives");
        break;
    default:
        add_comparison(out, comparison_words(breach->keyword), breach);
    }
}

static bool
is_member(struct json *object, const struct json *value)
{
    JSON_EACH_MEMBER (key, object)
        if (key + 1 >= value)
            return key + 1 == value;
    return false;
}

/* An alternative is of another kind if a tag, such as "kind": "circle", says so. */
static enum distance
distance_of(const struct breaches *found, struct json *value)
{
    if (found->items[0].keyword == KEYWORD_TYPE && found->items[0].value == value)
        return OTHER_TYPE;
    for (size_t i = 0; i < found->count; i++) {
        const struct breach *breach = &found->items[i];

        if (breach->keyword != KEYWORD_CONST && breach->keyword != KEYWORD_ENUM)
            continue;
        if (breach->keyword == KEYWORD_ENUM && lexicon_count(&breach->rules->choices->strings) > 1)
            continue;
        if (is_member(value, breach->value))
            return OTHER_KIND;
    }
    return NEAR;
}

/* None are closest if the judge's work runs out. */
static struct closest
find_closest(struct judge *judge, const struct breach *breach)
{
    const struct logic_rules *logic = breach->rules->logic;
    struct rules_list list = breach->keyword == KEYWORD_ANY_OF ? logic->any_of : logic->one_of;
    struct closest closest = {.distance = OTHER_TYPE};

    for (size_t i = 0; i < list.count; i++) {
        struct breaches found;
        enum distance distance;

        if (!judge_finds_breach(judge, list.items[i].rules, breach->value, &found))
            return (struct closest){0};
        distance = distance_of(&found, breach->value);
        if (distance == OTHER_TYPE)
            closest.types |= found.items[0].rules->types;
        if (distance < closest.distance)
            closest = (struct closest){.distance = distance};
        if (distance == closest.distance && closest.count++ < MAX_ALTERNATIVES)
            closest.rules[closest.count - 1] = list.items[i].rules;
    }
    return closest;
}

/* Appends the first thing that would have to change for each of the closest alternatives. */
static void
add_alternatives(struct explainer *explainer, struct json *value, const struct closest *closest)
{
    struct buf *out = &explainer->lines;
    const char *separator = ": either ";

    for (size_t i = 0; i < MIN(closest->count, (size_t)MAX_ALTERNATIVES); i++) {
        struct breaches found;
        const struct breach *shown = found.items;

        if (!judge_finds_breach(explainer->judge, closest->rules[i], value, &found))
            return;
        for (size_t k = found.count; k-- > 0 && closest->distance == OTHER_KIND;)
            if (found.items[k].keyword == KEYWORD_CONST || found.items[k].keyword == KEYWORD_ENUM)
                shown = &found.items[k];
        buf_add_text(out, separator);
        if (shown->value == value)
            buf_add_text(out, "it");
        else
            add_subject(explainer, shown->value, "");
        buf_add_char(out, ' ');
        add_rule(out, shown);
        separator = "; or ";
    }
    if (closest->count > MAX_ALTERNATIVES)
        buf_add_text(out, "; or another");
}

/* Two ways through a schema may lead to the same rule, which is then said once. */
static void
end_line(struct explainer *explainer, size_t start, const struct breach *breach)
{
    struct buf *out = &explainer->lines;
    const char *keyword = keyword_name(breach->keyword);

    clip(out, start, MAX_LINE - strlen(" ().") - strlen(keyword));
    if (breach->keyword != KEYWORD_TYPE || breach->rules->types)
        buf_printf(out, " (%s)", keyword);
    buf_add_text(out, ".\n");
    if (!out->failed && str_find(str_prefix(buf_str(out), start), str_after(buf_str(out), start)))
        out->size = start;
    explainer->line_count++;
}

static void add_lines(struct explainer *explainer, const struct breaches *found);

/* A value that was plainly meant for one alternative is told of that one alone. */
static bool
add_lines_for_one(struct explainer *explainer, const struct rules *rules, struct json *value)
{
    struct breaches found;

    if (explainer->nesting == MAX_NESTING ||
        !judge_finds_breach(explainer->judge, rules, value, &found))
        return false;
    explainer->nesting++;
    add_lines(explainer, &found);
    explainer->nesting--;
    return true;
}

static void
add_line(struct explainer *explainer, const struct breach *breach)
{
    struct buf *out = &explainer->lines;
    size_t start = out->size;
    struct closest closest = {0};

    if ((breach->keyword == KEYWORD_ANY_OF || breach->keyword == KEYWORD_ONE_OF) &&
        breach->count == 0)
        closest = find_closest(explainer->judge, breach);
    if (closest.count == 1 && add_lines_for_one(explainer, closest.rules[0], breach->value))
        return;
    add_subject(explainer, breach->value, "The value");
    buf_add_char(out, ' ');
    if (closest.distance == OTHER_TYPE) {
        add_type_rule(out, closest.types, breach->value);
    } else {
        add_rule(out, breach);
        if (closest.count > 1)
            add_alternatives(explainer, breach->value, &closest);
    }
    end_line(explainer, start, breach);
}

static void
add_lines(struct explainer *explainer, const struct breaches *found)
{
    for (size_t i = 0; i < found->count && explainer->line_count < MAX_BREACHES; i++)
        add_line(explainer, &found->items[i]);
}

void
explain_breaches(struct judge *judge, struct json *whole, const struct breaches *found,
                 struct buf *out)
{
    struct explainer explainer = {.judge = judge, .whole = whole};
    struct buf *lines = &explainer.lines;

    add_lines(&explainer, found);
    if (lines->failed || explainer.scratch.failed)
        buf_fail(out);
    else
        buf_add(out, str_prefix(buf_str(lines), lines->size - strlen("\n")));
    buf_fini(lines);
    buf_fini(&explainer.scratch);
}
