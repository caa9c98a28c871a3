/*
 * 1. Each schema in the document is compiled at most once, and only if the root leads to it. They
 *    wait in a list, so that neither nesting nor a chain of references uses up the stack.
 * 2. A keyword that is malformed or beyond the validator is left out, and casts doubt on the types
 *    to which it applies. So is any keyword whose meaning depends on it.
 */
#include "schema/compile.h"

#include "schema/canonical.h"
#include "schema/refs.h"
#include "schema/text.h"

#include <stdlib.h>

#define NEW(compiler, type) ((type *)allocate((compiler), sizeof(type)))

struct task {
    struct json *schema;
    struct rules *rules;
    struct ref_scope scope;
};

struct compiler {
    struct json *document;
    struct arena *arena;
    struct patterns *patterns;
    struct listed_rules *compiled; /* by place on the tape */
    struct buf tasks, scratch;
    struct refs refs;
    /* These belong to the schema in hand. */
    struct rules *rules;
    struct ref_scope scope;
    struct keywords keywords;
};

static void *
allocate(struct compiler *compiler, size_t size)
{
    void *memory = arena_alloc(compiler->arena, size);

    return memory ? memset(memory, 0, size) : NULL;
}

static struct json *
value_of(const struct compiler *compiler, enum keyword keyword)
{
    return compiler->keywords.of[keyword];
}

/* Whether the schema has any keyword from `first` to `last`, in the order of their list. */
static bool
has_any(const struct compiler *compiler, enum keyword first, enum keyword last)
{
    while (first <= last && !value_of(compiler, first))
        first++;
    return first <= last;
}

static void
doubt(struct compiler *compiler, unsigned types)
{
    compiler->rules->doubtful |= types;
}

/* A keyword's value if it has the right type. One of another type casts doubt. */
static struct json *
typed_value(struct compiler *compiler, enum keyword keyword, enum json_type type, unsigned types)
{
    struct json *value = value_of(compiler, keyword);

    if (!value || value->type == type)
        return value;
    doubt(compiler, types);
    return NULL;
}

static size_t
count_children(struct json *container)
{
    size_t count = 0;

    JSON_EACH (item, container)
        count++;
    JSON_EACH_MEMBER (key, container)
        count++;
    return count;
}

static settle_str
lasting_text(struct compiler *compiler, const struct json *string)
{
    settle_str text = text_of(string, &compiler->scratch);

    return text.data == compiler->scratch.data ? arena_copy(compiler->arena, text) : text;
}

static const struct rules *
rules_in_scope(struct compiler *compiler, struct json *schema, struct ref_scope scope)
{
    struct listed_rules *place;
    struct task task = {schema, NULL, scope};

    if (!schema)
        return NULL;
    place = &compiler->compiled[schema - compiler->document];
    if (!place->rules && (task.rules = NEW(compiler, struct rules)) != NULL) {
        place->rules = task.rules;
        BUF_APPEND(&compiler->tasks, struct task, task);
    }
    return place->rules;
}

static const struct rules *
rules_for(struct compiler *compiler, struct json *schema)
{
    return rules_in_scope(compiler, schema, compiler->scope);
}

static const struct rules *
rules_under(struct compiler *compiler, enum keyword keyword)
{
    return rules_for(compiler, value_of(compiler, keyword));
}

static struct rules_list
list_under(struct compiler *compiler, enum keyword keyword, unsigned types)
{
    struct json *array = typed_value(compiler, keyword, JSON_ARRAY, types);
    struct rules_list list = {0};

    if (!array)
        return list;
    if (array->span == 1)
        doubt(compiler, types);
    list.items = allocate(compiler, count_children(array) * sizeof *list.items);
    JSON_EACH (item, list.items ? array : NULL)
        list.items[list.count++].rules = rules_for(compiler, item);
    return list;
}

/* False if the keyword is there, but is no count. */
static bool
read_count(struct compiler *compiler, enum keyword keyword, uint32_t *out)
{
    struct json *value = value_of(compiler, keyword);
    struct decimal number;

    return !value || (value->type == JSON_NUMBER && decimal_read(raw_of(value), &number) &&
                      decimal_to_count(&number, out));
}

static struct count_range
read_range(struct compiler *compiler, enum keyword least, enum keyword most, unsigned types)
{
    struct count_range range = {0, UINT32_MAX};

    if (!read_count(compiler, least, &range.least))
        doubt(compiler, types);
    if (!read_count(compiler, most, &range.most))
        doubt(compiler, types);
    return range;
}

/* Gemini writes these names in capitals. */
static unsigned
types_named(struct compiler *compiler, const struct json *name)
{
    static const struct {
        const char *name;
        unsigned types;
    } table[] = {
        {"string", TYPES_STRING}, {"object", TYPES_OBJECT}, {"integer", TYPES_INTEGER},
        {"number", TYPES_NUMBER}, {"array", TYPES_ARRAY},   {"boolean", TYPES_BOOLEAN},
        {"null", TYPES_NULL},
    };
    settle_str text = name->type == JSON_STRING ? text_of(name, &compiler->scratch) : STR("");

    for (size_t i = 0; i < COUNT_OF(table); i++)
        if (str_is_nocase(text, table[i].name))
            return table[i].types;
    doubt(compiler, TYPES_ALL);
    return TYPES_ALL;
}

static void
compile_type(struct compiler *compiler)
{
    struct json *type = value_of(compiler, KEYWORD_TYPE);
    unsigned types = 0;

    if (!type)
        return;
    JSON_EACH (name, type)
        types |= types_named(compiler, name);
    compiler->rules->types = types ? types : types_named(compiler, type);
}

static bool
add_choice(struct compiler *compiler, struct choices *choices, struct json *value)
{
    choices->types |= 1U << value->type;
    if (value->type == JSON_STRING) {
        lexicon_add(&choices->strings, lasting_text(compiler, value));
        return true;
    }
    buf_clear(&compiler->scratch);
    if (!canonical_add(&compiler->scratch, value))
        return false;
    lexicon_add(&choices->others, arena_copy(compiler->arena, buf_str(&compiler->scratch)));
    return true;
}

/* The choices are the values on the tape from `first` to the end of `source`. */
static void
compile_choices(struct compiler *compiler, enum keyword keyword, struct json *source,
                struct json *first)
{
    struct choices *choices = NEW(compiler, struct choices);
    const struct json *end = source + source->span;
    size_t strings = 0, others = 0;

    for (struct json *value = first; value < end; value += value->span)
        *(value->type == JSON_STRING ? &strings : &others) += 1;
    if (!choices || !lexicon_init(&choices->strings, compiler->arena, strings) ||
        !lexicon_init(&choices->others, compiler->arena, others))
        return;
    for (struct json *value = first; value < end; value += value->span) {
        if (!add_choice(compiler, choices, value)) {
            doubt(compiler, TYPES_ALL);
            return;
        }
    }
    /* Gemini lists the choices for a number as strings. */
    if (others == 0 && json_is_any(value_of(compiler, KEYWORD_TYPE), NAMES("INTEGER", "NUMBER"))) {
        doubt(compiler, TYPES_ALL);
        return;
    }
    choices->keyword = keyword;
    choices->source = raw_of(source);
    choices->next = compiler->rules->choices;
    compiler->rules->choices = choices;
}

static void
add_number_rule(struct compiler *compiler, enum keyword keyword, const struct json *value)
{
    struct number_rule *rule = value ? NEW(compiler, struct number_rule) : NULL;

    if (!rule)
        return;
    if (value->type != JSON_NUMBER || !decimal_read(raw_of(value), &rule->operand)) {
        doubt(compiler, TYPES_NUMBER);
        return;
    }
    rule->keyword = keyword;
    rule->source = raw_of(value);
    rule->next = compiler->rules->number;
    compiler->rules->number = rule;
}

/* In draft 4 and OpenAPI 3.0, the exclusive keyword is a boolean that changes the other. */
static void
compile_bound(struct compiler *compiler, enum keyword inclusive, enum keyword exclusive)
{
    struct json *strict = value_of(compiler, exclusive);
    bool is_strict = json_has_type(strict, JSON_TRUE);

    add_number_rule(compiler, is_strict ? exclusive : inclusive, value_of(compiler, inclusive));
    if (!is_strict && !json_has_type(strict, JSON_FALSE))
        add_number_rule(compiler, exclusive, strict);
}

static const struct pattern *
pattern_for(struct compiler *compiler, const struct json *source)
{
    return patterns_add(compiler->patterns, text_of(source, &compiler->scratch));
}

static void
compile_string(struct compiler *compiler)
{
    struct string_rules *string = NEW(compiler, struct string_rules);
    struct json *pattern = typed_value(compiler, KEYWORD_PATTERN, JSON_STRING, TYPES_STRING);

    if (!string)
        return;
    string->length = read_range(compiler, KEYWORD_MIN_LENGTH, KEYWORD_MAX_LENGTH, TYPES_STRING);
    if (pattern) {
        string->pattern = pattern_for(compiler, pattern);
        string->pattern_source = raw_of(pattern);
        doubt(compiler, string->pattern ? 0 : TYPES_STRING);
    }
    compiler->rules->string = string;
}

static void
compile_items(struct compiler *compiler, struct array_rules *array)
{
    struct json *prefix = value_of(compiler, KEYWORD_PREFIX_ITEMS);

    if (!prefix && json_has_type(value_of(compiler, KEYWORD_ITEMS), JSON_ARRAY)) {
        array->prefix = list_under(compiler, KEYWORD_ITEMS, TYPES_ARRAY);
        array->rest = rules_under(compiler, KEYWORD_ADDITIONAL_ITEMS);
        return;
    }
    array->prefix = list_under(compiler, KEYWORD_PREFIX_ITEMS, TYPES_ARRAY);
    if (!prefix || prefix->type == JSON_ARRAY)
        array->rest = rules_under(compiler, KEYWORD_ITEMS);
}

static void
compile_array(struct compiler *compiler)
{
    struct array_rules *array = NEW(compiler, struct array_rules);
    struct json *unique = value_of(compiler, KEYWORD_UNIQUE_ITEMS);

    if (!array)
        return;
    compile_items(compiler, array);
    array->count = read_range(compiler, KEYWORD_MIN_ITEMS, KEYWORD_MAX_ITEMS, TYPES_ARRAY);
    array->contains = rules_under(compiler, KEYWORD_CONTAINS);
    array->contained =
        read_range(compiler, KEYWORD_MIN_CONTAINS, KEYWORD_MAX_CONTAINS, TYPES_ARRAY);
    if (!value_of(compiler, KEYWORD_MIN_CONTAINS))
        array->contained.least = 1;
    array->is_unique = json_has_type(unique, JSON_TRUE);
    if (unique && !array->is_unique && unique->type != JSON_FALSE)
        doubt(compiler, TYPES_ARRAY);
    compiler->rules->array = array;
}

static void
read_names(struct compiler *compiler, struct json *array, struct lexicon *names)
{
    if (!array || !lexicon_init(names, compiler->arena, count_children(array)))
        return;
    JSON_EACH (name, array) {
        if (name->type == JSON_STRING)
            lexicon_add(names, lasting_text(compiler, name));
        else
            doubt(compiler, TYPES_OBJECT);
    }
}

static void
compile_properties(struct compiler *compiler, struct object_rules *object)
{
    struct json *properties = typed_value(compiler, KEYWORD_PROPERTIES, JSON_OBJECT, TYPES_OBJECT);
    size_t ticked, capacity;

    read_names(compiler, typed_value(compiler, KEYWORD_REQUIRED, JSON_ARRAY, TYPES_OBJECT),
               &object->required);
    ticked = MIN(lexicon_count(&object->required), (size_t)REQUIRED_BITS);
    capacity = count_children(properties) + ticked;
    object->properties = allocate(compiler, capacity * sizeof *object->properties);
    if (!object->properties || !lexicon_init(&object->names, compiler->arena, capacity))
        return;
    JSON_EACH_MEMBER (key, properties) {
        size_t number = lexicon_add(&object->names, lasting_text(compiler, key));

        object->properties[number].rules = rules_for(compiler, key + 1);
    }
    for (size_t i = 0; i < ticked; i++) {
        size_t number = lexicon_add(&object->names, lexicon_word(&object->required, i));

        object->properties[number].required_bit = UINT64_C(1) << i;
        object->required_bits |= UINT64_C(1) << i;
    }
}

static void
compile_pattern_properties(struct compiler *compiler, struct object_rules *object)
{
    JSON_EACH_MEMBER (
        key, typed_value(compiler, KEYWORD_PATTERN_PROPERTIES, JSON_OBJECT, TYPES_OBJECT)) {
        struct pattern_property *property = NEW(compiler, struct pattern_property);

        if (!property)
            return;
        property->pattern = pattern_for(compiler, key);
        property->rules = rules_for(compiler, key + 1);
        property->next = object->patterns;
        object->patterns = property;
    }
}

static void
compile_dependencies(struct compiler *compiler, struct object_rules *object, enum keyword keyword)
{
    JSON_EACH_MEMBER (key, typed_value(compiler, keyword, JSON_OBJECT, TYPES_OBJECT)) {
        struct dependency *dependency = NEW(compiler, struct dependency);

        if (!dependency)
            return;
        if (key[1].type == JSON_ARRAY && keyword != KEYWORD_DEPENDENT_SCHEMAS)
            read_names(compiler, key + 1, &dependency->required);
        else if (keyword != KEYWORD_DEPENDENT_REQUIRED)
            dependency->rules = rules_for(compiler, key + 1);
        else
            doubt(compiler, TYPES_OBJECT);
        dependency->keyword = keyword;
        dependency->name = lasting_text(compiler, key);
        dependency->next = object->dependencies;
        object->dependencies = dependency;
    }
}

static bool
is_absent_or_object(const struct json *value)
{
    return !value || value->type == JSON_OBJECT;
}

static void
compile_object(struct compiler *compiler)
{
    struct object_rules *object = NEW(compiler, struct object_rules);

    if (!object)
        return;
    compile_properties(compiler, object);
    compile_pattern_properties(compiler, object);
    if (is_absent_or_object(value_of(compiler, KEYWORD_PROPERTIES)) &&
        is_absent_or_object(value_of(compiler, KEYWORD_PATTERN_PROPERTIES)))
        object->additional = rules_under(compiler, KEYWORD_ADDITIONAL_PROPERTIES);
    object->property_names = rules_under(compiler, KEYWORD_PROPERTY_NAMES);
    object->count =
        read_range(compiler, KEYWORD_MIN_PROPERTIES, KEYWORD_MAX_PROPERTIES, TYPES_OBJECT);
    compile_dependencies(compiler, object, KEYWORD_DEPENDENT_REQUIRED);
    compile_dependencies(compiler, object, KEYWORD_DEPENDENT_SCHEMAS);
    compile_dependencies(compiler, object, KEYWORD_DEPENDENCIES);
    compiler->rules->object = object;
}

static void
compile_logic(struct compiler *compiler)
{
    struct logic_rules *logic = NEW(compiler, struct logic_rules);
    struct json *ref = value_of(compiler, KEYWORD_REF);

    if (!logic)
        return;
    if (ref) {
        struct ref_scope scope = compiler->scope;
        struct json *target = refs_resolve(&compiler->refs, ref, &scope);

        logic->ref = rules_in_scope(compiler, target, scope);
        doubt(compiler, target ? 0 : TYPES_ALL);
    }
    logic->all_of = list_under(compiler, KEYWORD_ALL_OF, TYPES_ALL);
    logic->any_of = list_under(compiler, KEYWORD_ANY_OF, TYPES_ALL);
    logic->one_of = list_under(compiler, KEYWORD_ONE_OF, TYPES_ALL);
    logic->negated = rules_under(compiler, KEYWORD_NOT);
    logic->condition = rules_under(compiler, KEYWORD_IF);
    logic->if_yes = rules_under(compiler, KEYWORD_THEN);
    logic->if_no = rules_under(compiler, KEYWORD_ELSE);
    compiler->rules->logic = logic;
}

static void
note_doubts(struct compiler *compiler)
{
    if (value_of(compiler, KEYWORD_FORMAT))
        doubt(compiler, TYPES_STRING | TYPES_NUMBER);
    if (value_of(compiler, KEYWORD_UNEVALUATED_ITEMS))
        doubt(compiler, TYPES_ARRAY);
    if (value_of(compiler, KEYWORD_UNEVALUATED_PROPERTIES))
        doubt(compiler, TYPES_OBJECT);
    if (value_of(compiler, KEYWORD_DYNAMIC_REF) || value_of(compiler, KEYWORD_RECURSIVE_REF))
        doubt(compiler, TYPES_ALL);
}

static void
compile_keywords(struct compiler *compiler)
{
    struct json *choices = typed_value(compiler, KEYWORD_ENUM, JSON_ARRAY, TYPES_ALL);
    struct json *constant = value_of(compiler, KEYWORD_CONST);

    compile_type(compiler);
    if (choices)
        compile_choices(compiler, KEYWORD_ENUM, choices, choices + 1);
    if (constant)
        compile_choices(compiler, KEYWORD_CONST, constant, constant);
    add_number_rule(compiler, KEYWORD_MULTIPLE_OF, value_of(compiler, KEYWORD_MULTIPLE_OF));
    compile_bound(compiler, KEYWORD_MAXIMUM, KEYWORD_EXCLUSIVE_MAXIMUM);
    compile_bound(compiler, KEYWORD_MINIMUM, KEYWORD_EXCLUSIVE_MINIMUM);
    if (has_any(compiler, KEYWORD_MIN_LENGTH, KEYWORD_PATTERN))
        compile_string(compiler);
    if (has_any(compiler, KEYWORD_ITEMS, KEYWORD_MAX_CONTAINS))
        compile_array(compiler);
    if (has_any(compiler, KEYWORD_PROPERTIES, KEYWORD_DEPENDENCIES))
        compile_object(compiler);
    if (has_any(compiler, KEYWORD_REF, KEYWORD_ELSE))
        compile_logic(compiler);
    note_doubts(compiler);
}

static unsigned
settled_types(const struct rules *rules)
{
    unsigned ruled = (rules->number ? TYPES_NUMBER : 0) | (rules->string ? TYPES_STRING : 0) |
                     (rules->array ? TYPES_ARRAY : 0) | (rules->object ? TYPES_OBJECT : 0);

    return rules->choices || rules->logic ? 0 : rules->types & ~rules->doubtful & ~ruled;
}

static void
compile_task(struct compiler *compiler, struct task task)
{
    struct rules *rules = task.rules;
    struct json *ref;

    keywords_read(task.schema, &compiler->keywords);
    compiler->rules = rules;
    compiler->scope = ref_scope_enter(task.scope, task.schema, &compiler->keywords);
    rules->types = task.schema->type == JSON_FALSE ? 0 : TYPES_ALL;
    rules->is_nullable = json_has_type(value_of(compiler, KEYWORD_NULLABLE), JSON_TRUE);
    ref = value_of(compiler, KEYWORD_REF);
    /* Up to draft 7, the keywords beside a reference mean nothing. */
    if (ref && compiler->scope.draft != DRAFT_2020)
        compiler->keywords = (struct keywords){.of[KEYWORD_REF] = ref};
    if (!is_schema(task.schema) || compiler->scope.draft == DRAFT_UNKNOWN)
        doubt(compiler, TYPES_ALL);
    else
        compile_keywords(compiler);
    rules->settled = settled_types(rules);
}

settle_status
rules_compile(struct json *document, struct arena *arena, struct patterns *patterns,
              const struct rules **out)
{
    struct compiler compiler = {.document = document, .arena = arena, .patterns = patterns};
    struct buf *tasks = &compiler.tasks;
    bool failed;

    compiler.compiled = calloc(document->span, sizeof *compiler.compiled);
    if (!compiler.compiled)
        return SETTLE_ERR_NOMEM;
    *out = rules_in_scope(&compiler, document, (struct ref_scope){document, DRAFT_2020});
    for (size_t i = 0; i < BUF_COUNT(tasks, struct task) && !arena->failed; i++)
        compile_task(&compiler, BUF_ITEMS(tasks, struct task)[i]);
    failed = refs_fini(&compiler.refs) != SETTLE_OK || arena->failed || tasks->failed ||
             compiler.scratch.failed;
    free(compiler.compiled);
    buf_fini(tasks);
    buf_fini(&compiler.scratch);
    return failed ? SETTLE_ERR_NOMEM : patterns_status(patterns);
}
