/* The validator's verdicts on seeded random schemas, against arithmetic and logic. */
#include "schema/schema.h"
#include "support/scratch.h"

#include <inttypes.h>

#define ONE_OF(state, array) ((array)[random_below((state), COUNT_OF(array))])

enum { ROUNDS = 2000 };

static bool
passes(const char *source, const char *value)
{
    struct buf cause = {0};
    settle_schema *schema;
    settle_status status;

    ASSERT_OK(schema_compile(str_of(json_of("%s", source)), &schema, &cause));
    status = schema_check_text(schema, str_of(json_of("%s", value)), NULL);
    settle_schema_free(schema);
    return status == SETTLE_OK;
}

/* One of the many ways to write so many hundredths. */
static const char *
spelling(uint64_t *state, int64_t hundredths)
{
    const char *sign = hundredths < 0 ? "-" : "";
    int64_t size = imaxabs(hundredths);

    switch (random_below(state, 4)) {
    case 0:
        return text_of("%" PRId64 "e-2", hundredths);
    case 1:
        return text_of("%" PRId64 ".00E-03", hundredths * 10);
    case 2:
        return text_of("%s0.%06" PRId64 "e+4", sign, size);
    default:
        return text_of("%s%" PRId64 ".%02" PRId64, sign, size / 100, size % 100);
    }
}

Test(schema_laws, numbers_agree_with_integer_arithmetic)
{
    static const int64_t scales[] = {1, 5, 10, 100, 1000};
    uint64_t state = 1;

    for (size_t i = 0; i < ROUNDS; i++) {
        int64_t a = ((int64_t)random_below(&state, 41) - 20) * ONE_OF(&state, scales);
        int64_t b = ((int64_t)random_below(&state, 41) - 20) * ONE_OF(&state, scales);
        const char *value = spelling(&state, a), *operand = spelling(&state, b);

        cr_assert(passes(text_of("{'minimum':%s}", operand), value) == (a >= b) &&
                      passes(text_of("{'exclusiveMaximum':%s}", operand), value) == (a < b) &&
                      passes(text_of("{'const':%s}", operand), value) == (a == b) &&
                      passes(text_of("{'multipleOf':%s}", operand), value) ==
                          (b <= 0 || a % b == 0) &&
                      passes("{'type':'integer'}", value) == (a % 100 == 0),
                  "%s and %s", value, operand);
    }
}

static const char *
random_value(uint64_t *state, size_t depth)
{
    static const char *const leaves[] = {"null", "true", "1", "2.5", "'a'", "'bé'", "[]", "{}"};
    uint64_t kind = depth > 0 ? random_below(state, 3) : 0;
    const char *first = kind > 0 ? random_value(state, depth - 1) : ONE_OF(state, leaves);
    const char *second = kind > 0 ? random_value(state, depth - 1) : NULL;

    if (kind == 0)
        return first;
    return kind == 1 ? text_of("[%s,%s]", first, second)
                     : text_of("{'a':%s,'b':%s}", first, second);
}

/* It has only keywords that can be judged. */
static const char *
random_schema(uint64_t *state, size_t depth)
{
    static const char *const leaves[] = {
        "true",
        "false",
        "{'type':['integer','object']}",
        "{'enum':[1,'a',[]]}",
        "{'maximum':2,'maxLength':1,'maxProperties':1}",
        "{'pattern':'^b','uniqueItems':true}",
        "{'required':['a']}",
    };
    static const char *const pairs[][3] = {
        {"{'properties':{'a':", "},'additionalProperties':", "}"},
        {"{'patternProperties':{'b':", "},'propertyNames':", "}"},
        {"{'prefixItems':[", "],'items':", "}"},
        {"{'maxContains':1,'contains':", ",'dependentSchemas':{'a':", "}}"},
        {"{'anyOf':[", ",", "]}"},
        {"{'oneOf':[", ",", "]}"},
        {"{'if':", ",'else':", "}"},
    };
    const char *const *pair = ONE_OF(state, pairs);
    const char *first;

    if (depth == 0)
        return ONE_OF(state, leaves);
    first = random_schema(state, depth - 1);
    return text_of("%s%s%s%s%s", pair[0], first, pair[1], random_schema(state, depth - 1), pair[2]);
}

Test(schema_laws, combined_schemas_agree_with_logic)
{
    uint64_t state = 2;
    size_t fitting = 0;

    for (size_t i = 0; i < ROUNDS; i++) {
        const char *a = random_schema(&state, i % 4), *b = random_schema(&state, i % 3);
        const char *value = random_value(&state, 2);
        bool fits_a = passes(a, value), fits_b = passes(b, value);

        fitting += fits_a;
        cr_assert(passes(text_of("{'not':%s}", a), value) == !fits_a &&
                      passes(text_of("{'allOf':[%s,%s]}", a, b), value) == (fits_a && fits_b) &&
                      passes(text_of("{'anyOf':[%s,%s]}", a, b), value) == (fits_a || fits_b) &&
                      passes(text_of("{'oneOf':[%s,%s]}", a, b), value) == (fits_a != fits_b) &&
                      passes(text_of("{'$ref':'#/x','x':%s}", a), value) == fits_a,
                  "%s under %s and %s", value, a, b);
    }
    cr_assert(fitting > ROUNDS / 5 && fitting < ROUNDS * 4 / 5, "%zu values fit", fitting);
}
