/* The keywords that the validator knows, and which of them an object has. */
#ifndef SCHEMA_KEYWORDS_H
#define SCHEMA_KEYWORDS_H

#include "json/json.h"

/* Where a keyword's value has schemas: nowhere, in itself or its items, or in its members. */
enum keyword_holds { HOLDS_DATA, HOLDS_SCHEMAS, HOLDS_NAMED_SCHEMAS };

/* Those for one type stand together, as do those that combine schemas: compile.c asks by range. */
#define KEYWORDS(X)                                             \
    X(TYPE, "type", DATA)                                       \
    X(DESCRIPTION, "description", DATA)                         \
    X(ENUM, "enum", DATA)                                       \
    X(CONST, "const", DATA)                                     \
    X(PROPERTIES, "properties", NAMED_SCHEMAS)                  \
    X(REQUIRED, "required", DATA)                               \
    X(ADDITIONAL_PROPERTIES, "additionalProperties", SCHEMAS)   \
    X(MIN_PROPERTIES, "minProperties", DATA)                    \
    X(MAX_PROPERTIES, "maxProperties", DATA)                    \
    X(PATTERN_PROPERTIES, "patternProperties", NAMED_SCHEMAS)   \
    X(PROPERTY_NAMES, "propertyNames", SCHEMAS)                 \
    X(DEPENDENT_REQUIRED, "dependentRequired", DATA)            \
    X(DEPENDENT_SCHEMAS, "dependentSchemas", NAMED_SCHEMAS)     \
    X(DEPENDENCIES, "dependencies", NAMED_SCHEMAS)              \
    X(ITEMS, "items", SCHEMAS)                                  \
    X(MIN_ITEMS, "minItems", DATA)                              \
    X(MAX_ITEMS, "maxItems", DATA)                              \
    X(UNIQUE_ITEMS, "uniqueItems", DATA)                        \
    X(PREFIX_ITEMS, "prefixItems", SCHEMAS)                     \
    X(ADDITIONAL_ITEMS, "additionalItems", SCHEMAS)             \
    X(CONTAINS, "contains", SCHEMAS)                            \
    X(MIN_CONTAINS, "minContains", DATA)                        \
    X(MAX_CONTAINS, "maxContains", DATA)                        \
    X(REF, "$ref", DATA)                                        \
    X(ANY_OF, "anyOf", SCHEMAS)                                 \
    X(ALL_OF, "allOf", SCHEMAS)                                 \
    X(ONE_OF, "oneOf", SCHEMAS)                                 \
    X(NOT, "not", SCHEMAS)                                      \
    X(IF, "if", SCHEMAS)                                        \
    X(THEN, "then", SCHEMAS)                                    \
    X(ELSE, "else", SCHEMAS)                                    \
    X(MINIMUM, "minimum", DATA)                                 \
    X(MAXIMUM, "maximum", DATA)                                 \
    X(EXCLUSIVE_MINIMUM, "exclusiveMinimum", DATA)              \
    X(EXCLUSIVE_MAXIMUM, "exclusiveMaximum", DATA)              \
    X(MULTIPLE_OF, "multipleOf", DATA)                          \
    X(MIN_LENGTH, "minLength", DATA)                            \
    X(MAX_LENGTH, "maxLength", DATA)                            \
    X(PATTERN, "pattern", DATA)                                 \
    X(FORMAT, "format", DATA)                                   \
    X(NULLABLE, "nullable", DATA)                               \
    X(UNEVALUATED_ITEMS, "unevaluatedItems", SCHEMAS)           \
    X(UNEVALUATED_PROPERTIES, "unevaluatedProperties", SCHEMAS) \
    X(SCHEMA, "$schema", DATA)                                  \
    X(DEFS, "$defs", NAMED_SCHEMAS)                             \
    X(DEFINITIONS, "definitions", NAMED_SCHEMAS)                \
    X(ID, "$id", DATA)                                          \
    X(DRAFT_4_ID, "id", DATA)                                   \
    X(ANCHOR, "$anchor", DATA)                                  \
    X(DYNAMIC_ANCHOR, "$dynamicAnchor", DATA)                   \
    X(DYNAMIC_REF, "$dynamicRef", DATA)                         \
    X(RECURSIVE_REF, "$recursiveRef", DATA)

#define KEYWORD_ENUMERATOR(name, text, holds) KEYWORD_##name,
enum keyword { KEYWORDS(KEYWORD_ENUMERATOR) KEYWORD_COUNT };

/* Each keyword's value, or NULL. */
struct keywords {
    struct json *of[KEYWORD_COUNT];
};

/* Of two with the same name the last counts. A null, which SDKs write for "unset", is absent. */
void keywords_read(struct json *object, struct keywords *out);

/* KEYWORD_COUNT if the key is no keyword. */
enum keyword keyword_named(const struct json *key);
const char *keyword_name(enum keyword keyword);
enum keyword_holds keyword_holds(enum keyword keyword);

static inline bool
is_schema(const struct json *value)
{
    return value &&
           (value->type == JSON_OBJECT || value->type == JSON_TRUE || value->type == JSON_FALSE);
}

#endif
