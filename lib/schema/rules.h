/*
 * A compiled schema: plain data, which compile.c writes and nothing changes afterwards. Rules may
 * form cycles. A NULL in place of rules means that the keyword is absent.
 */
#ifndef SCHEMA_RULES_H
#define SCHEMA_RULES_H

#include "schema/decimal.h"
#include "schema/keywords.h"
#include "schema/lexicon.h"
#include "schema/pattern.h"

/* A set of types has the bit 1 << json_type for each, and one more for whole numbers alone. */
enum {
    TYPES_NULL = 1 << JSON_NULL,
    TYPES_BOOLEAN = 1 << JSON_FALSE | 1 << JSON_TRUE,
    TYPES_NUMBER = 1 << JSON_NUMBER,
    TYPES_STRING = 1 << JSON_STRING,
    TYPES_ARRAY = 1 << JSON_ARRAY,
    TYPES_OBJECT = 1 << JSON_OBJECT,
    TYPES_INTEGER = TYPES_OBJECT << 1,
    TYPES_ALL = TYPES_INTEGER - 1
};

/* So many required properties are ticked off in one word, as an object's members go by. */
enum { REQUIRED_BITS = 64 };

struct count_range {
    uint32_t least, most;
};

static inline bool
count_is_within(size_t count, struct count_range range)
{
    return count >= range.least && count <= range.most;
}

struct rules_list {
    struct listed_rules {
        const struct rules *rules;
    } * items;
    size_t count;
};

/* The values of an `enum`, or the one of a `const`. */
struct choices {
    const struct choices *next;
    enum keyword keyword;
    unsigned types;
    struct lexicon strings, others; /* decoded, and canonical */
    settle_str source;
};

/* One of the four bounds, or `multipleOf`. */
struct number_rule {
    const struct number_rule *next;
    enum keyword keyword;
    struct decimal operand;
    settle_str source;
};

struct string_rules {
    struct count_range length;
    const struct pattern *pattern;
    settle_str pattern_source;
};

struct array_rules {
    struct count_range count, contained;
    struct rules_list prefix;
    const struct rules *rest, *contains;
    bool is_unique;
};

struct property {
    const struct rules *rules; /* NULL if it is only required */
    uint64_t required_bit;
};

struct pattern_property {
    const struct pattern_property *next;
    const struct pattern *pattern; /* NULL if it did not compile */
    const struct rules *rules;
};

/* What must hold of an object that has the property `name`. */
struct dependency {
    const struct dependency *next;
    enum keyword keyword;
    settle_str name;
    struct lexicon required;
    const struct rules *rules;
};

struct object_rules {
    struct lexicon names, required;
    struct property *properties; /* one for each of `names` */
    uint64_t required_bits;      /* bit n is for word n of `required` */
    struct count_range count;
    const struct pattern_property *patterns;
    const struct rules *additional, *property_names;
    const struct dependency *dependencies;
};

/* Other schemas that the same value is held to. */
struct logic_rules {
    const struct rules *ref, *negated, *condition, *if_yes, *if_no;
    struct rules_list all_of, any_of, one_of;
};

struct rules {
    unsigned types;    /* those allowed; none for the schema `false` */
    unsigned doubtful; /* those to which a keyword applies that cannot be judged */
    unsigned settled;  /* those that fit whatever the value is */
    bool is_nullable;
    const struct choices *choices;
    const struct number_rule *number;
    const struct string_rules *string;
    const struct array_rules *array;
    const struct object_rules *object;
    const struct logic_rules *logic;
};

#endif
