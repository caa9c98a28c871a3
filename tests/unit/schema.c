/* The JSON Schema validator, through its public API. */
#include "base/utf8.h"
#include "support/scratch.h"

#include <pthread.h>

#define ASSERT_ROWS(rows) assert_rows(rows, COUNT_OF(rows))

/* A schema, a value that passes, and one that does not. Either may be NULL. */
struct row {
    const char *schema, *good, *bad;
};

static settle_schema *
compiled(const char *text)
{
    const char *json = json_of("%s", text);
    settle_schema *schema;

    ASSERT_OK(settle_schema_new(&schema, json, strlen(json), NULL));
    return schema;
}

/* Empty if the value passes. */
static const char *
breach_of(const char *schema_text, const char *value)
{
    settle_schema *schema = compiled(schema_text);
    const char *json = json_of("%s", value), *kept;
    char *breach;
    settle_status status = settle_schema_check(schema, json, strlen(json), &breach);

    cr_assert(status == (breach ? SETTLE_ERR_INPUT : SETTLE_OK));
    ASSERT_STATUS(settle_schema_check(schema, json, strlen(json), NULL), status);
    kept = keep(str_of(breach));
    settle_free(breach);
    settle_schema_free(schema);
    return kept;
}

static void
assert_rows(const struct row *rows, size_t count)
{
    for (const struct row *row = rows; row < rows + count; row++) {
        const char *breach = row->good ? breach_of(row->schema, row->good) : "";

        cr_expect(!*breach, "%.200s turns down %.200s: %s", row->schema, row->good, breach);
        breach = row->bad ? breach_of(row->schema, row->bad) : "none is due";
        cr_expect(*breach && !strstr(breach, "must be JSON"), "%.200s passes %.200s: %s",
                  row->schema, row->bad, breach);
    }
}

/* The texts `before`N`after` for each N below `count`, with commas between them. */
static const char *
numbered(const char *before, const char *after, size_t count)
{
    struct buf text = {0};
    const char *kept;

    for (size_t i = 0; i < count; i++)
        buf_printf(&text, "%s%s%zu%s", i > 0 ? "," : "", before, i, after);
    kept = keep(buf_str(&text));
    buf_fini(&text);
    return kept;
}

Test(schema, numbers_are_exact_decimals)
{
    static const struct row rows[] = {
        {"{'type':'integer'}", "1.0", "1.000000000000000000001"},
        {"{'type':'integer'}", "1.25e2", "125e-1"},
        {"{'type':'integer'}", "1e400", "1e-400"},
        {"{'maximum':9007199254740992}", "9007199254740992", "9007199254740993"},
        {"{'minimum':0}", "-0.0", "-1e-999"},
        {"{'exclusiveMinimum':-2.5}", "-2.49", "-25e-1"},
        {"{'exclusiveMaximum':100}", "99.99", "1E+2"},
        {"{'multipleOf':0.01}", "19.99", "19.991"},
        {"{'multipleOf':7}", "7000000000000000000000000007", "7000000000000000000000000008"},
        {"{'multipleOf':1024}", "1e300", "1e9"},
        {"{'enum':[1.5,100]}", "1e2", "15"},
        {"{'const':0}", "-0e5", "false"},
    };

    ASSERT_ROWS(rows);
}

Test(schema, strings_are_code_points)
{
    static const struct row rows[] = {
        {"{'maxLength':2}", "'\\ud83d\\ude00🙂'", "'abc'"},
        {"{'minLength':2}", "'é\\n'", "'\\ud83d\\ude00'"},
        {"{'minLength':1.0}", "'\\u0000'", "''"},
        {"{'enum':['é/']}", "'\\u00e9\\/'", "'e/'"},
        {"{'const':'a\\\\n'}", "'a\\\\n'", "'a\\n'"},
        {"{'const':'\\ufffd'}", "'\xff'", "'?'"},
        {"{'required':['\\u0061']}", "{'a':1}", "{'\\\\u0061':1}"},
    };

    ASSERT_ROWS(rows);
}

Test(schema, patterns_mean_what_ecma_262_says)
{
    static const struct row rows[] = {
        {"{'pattern':'b+'}", "'abc'", "'ac'"},
        {"{'pattern':'^[]?a'}", "'a'", "']a'"},
        {"{'pattern':'^a$'}", "'a'", "'a\\n'"},
        {"{'pattern':'^.$'}", "'🙂'", "'\\r'"},
        {"{'pattern':'^\\\\d\\\\w$'}", "'1_'", "'1é'"},
        {"{'pattern':'^\\\\s[\\\\s]$'}", "'\\u00a0\\ufeff'", "' \\u0085'"},
        {"{'pattern':'^\\\\S[\\\\S]$'}", "'\\u0085🙂'", "'a\\u3000'"},
        {"{'pattern':'^[^]\\\\u00e9\\\\u{1f642}$'}", "'\\né🙂'", "'é🙂'"},
        {"{'pattern':'^[\\\\w-.]{2,3}?$'}", "'a-.'", "'a,b'"},
        {"{'pattern':'^[[.*]\\\\v{$'}", "'[\\u000b{'", "'[\\n{'"},
        {"{'pattern':'^(?=.*\\\\d)(?<n>a|b)\\\\k<n>(?<!b)\\\\p{Lu}'}", "'aaÉ1'", "'abÉ1'"},
        {"{'pattern':'^(?:(a)|b)\\\\1$'}", "'b'", "'a'"},
    };

    ASSERT_ROWS(rows);
}

Test(schema, arrays_and_objects)
{
    static const struct row rows[] = {
        {"{'prefixItems':[{'type':'null'}],'items':{'type':'string'}}", "[null,'a']", "[null,1]"},
        {"{'minItems':1,'maxItems':2}", "[1,2]", "[1,2,3]"},
        {"{'contains':{'const':1},'maxContains':2}", "[1,0,1]", "[1,1,1]"},
        {"{'contains':{'const':1},'minContains':2}", "[1,0,1]", "[1,0]"},
        {"{'uniqueItems':true}", "[[1,2],[12],'1',1,{},[],['a','b'],['ab']]",
         "[{'a':1,'b':[2]},{'b':[2.0],'\\u0061':1}]"},
        {"{'required':['a'],'additionalProperties':{'type':'null'}}", "{'a':null}", "{'a':1}"},
        {"{'patternProperties':{'^x':{'type':'null'}},'additionalProperties':false}", "{'xy':null}",
         "{'yx':null}"},
        {"{'properties':{'x':true},'patternProperties':{'x':false}}", "{'y':1}", "{'x':1}"},
        {"{'propertyNames':{'maxLength':1}}", "{'a':1}", "{'ab':1}"},
        {"{'dependentRequired':{'a':['b']}}", "{'b':1}", "{'a':1}"},
        {"{'dependentSchemas':{'a':{'minProperties':2}}}", "{'b':1}", "{'a':1}"},
        {"{'if':{'type':'array'},'then':{'minItems':1},'else':false}", "[1]", "1"},
    };

    ASSERT_ROWS(rows);
}

Test(schema, the_last_of_two_members_counts)
{
    static const struct row rows[] = {
        {"{'properties':{'a':{'type':'null'}}}", "{'a':1,'\\u0061':null}", "{'a':null,'a':1}"},
        {"{'maxProperties':1}", "{'a':1,'a':2}", "{'a':1,'b':2}"},
        {"{'minProperties':2}", "{'a':1,'b':2}", "{'a':1,'a':2}"},
        {"{'required':['a','b','a']}", "{'a':1,'b':2}", "{'a':1,'a':2}"},
        {"{'const':{'a':2}}", "{'a':1,'a':2}", "{'a':2,'a':1}"},
        {"{'type':'string','type':'null'}", "null", "'a'"},
    };

    ASSERT_ROWS(rows);
}

Test(schema, references_stay_within_their_resource)
{
    static const struct row rows[] = {
        {"{'$ref':'#/$defs/a~1b%20~0','$defs':{'a/b ~':{'type':'null'}}}", "null", "1"},
        {"{'$ref':'#n','$defs':{'x':{'items':{'$anchor':'n','type':'null'}}}}", "null", "1"},
        {"{'type':'array','items':{'$ref':'#'}}", "[[],[[]]]", "[[],[[1]]]"},
        {"{'prefixItems':[{'type':'null'},{'$ref':'#/prefixItems/0'}]}", "[null,null]", "[null,1]"},
        {"{'$ref':'#/$defs/in/items','$defs':{'t':{'type':'string'},"
         "'in':{'$id':'urn:in','items':{'$ref':'#/$defs/t'},'$defs':{'t':{'type':'null'}}}}}",
         "null", "'a'"},
        {"{'$ref':'#/$defs/t','maximum':1,'$defs':{'t':true}}", "1", "2"},
    };

    ASSERT_ROWS(rows);
}

Test(schema, older_spellings)
{
    static const struct row rows[] = {
        {"{'items':[{'type':'null'}],'additionalItems':false}", "[null]", "[null,null]"},
        {"{'dependencies':{'a':['b'],'b':{'required':['c']}}}", "{'c':1}", "{'a':1,'b':1}"},
        {"{'minimum':1,'exclusiveMinimum':true,'maximum':2,'exclusiveMaximum':false}", "2", "1"},
        {"{'type':'STRING','enum':['a'],'nullable':true,'items':null}", "null", "1"},
        {"{'type':'INTEGER','enum':['1','2']}", "1", "1.5"},
        {"{'$schema':'http:\\/\\/json-schema.org/draft-07/schema#','$ref':'#n','maximum':1,"
         "'definitions':{'t':{'$id':'#n','type':'number'}}}",
         "2", "'a'"},
    };

    ASSERT_ROWS(rows);
}

Test(schema, a_doubt_passes_everywhere_and_hides_nothing)
{
    static const struct row doubts[] = {
        {"{'$ref':'other.json'}", .good = "1"},
        {"{'$ref':'#/nowhere'}", .good = "1"},
        {"{'$dynamicRef':'#a'}", .good = "1"},
        {"{'$schema':'urn:mine','type':'null'}", .good = "1"},
        {"{'format':'email'}", .good = "'a'"},
        {"{'pattern':'('}", .good = "'a'"},
        {"{'pattern':'(?i)A\\\\z'}", .good = "'b'"},
        {"{'pattern':'[[:digit:]]'}", .good = "'a'"},
        {"{'patternProperties':{'(':false},'additionalProperties':false}", .good = "{'a':1}"},
        {"{'unevaluatedProperties':false}", .good = "{'a':1}"},
        {"{'unevaluatedItems':false}", .good = "[1]"},
        {"{'type':'text'}", .good = "1"},
        {"{'maxLength':'0'}", .good = "'a'"},
        {"{'multipleOf':0}", .good = "1"},
        {"{'maximum':1}", .good = "1e99999999999999999999"},
        {"{'anyOf':[]}", .good = "1"},
        {"{'required':true}", .good = "{}"},
        {"{'properties':[],'additionalProperties':false}", .good = "{'a':1}"},
        {"{'prefixItems':{},'items':false}", .good = "[1]"},
        {"{'items':7}", .good = "[1]"},
    };
    static const char *const settings[][2] = {
        {"", ""}, {"{'not':", "}"}, {"{'oneOf':[true,", "]}"}, {"{'then':false,'if':", "}"}};

    for (size_t i = 0; i < COUNT_OF(doubts); i++) {
        for (size_t k = 0; k < COUNT_OF(settings); k++) {
            struct row row = {text_of("{'prefixItems':[%s%s%s,false]}", settings[k][0],
                                      doubts[i].schema, settings[k][1]),
                              text_of("[%s]", doubts[i].good), text_of("[%s,0]", doubts[i].good)};

            assert_rows(&row, 1);
        }
    }
}

Test(schema, runaway_work_hides_no_other_breach)
{
    const char *letters = text_of("'%s!'", repeated("a", 1000000));
    struct buf forks = {0};

    for (size_t i = 0; i < 80; i++)
        buf_printf(&forks, "'%zu':{'allOf':[{'$ref':'#/d/%zu'},{'$ref':'#/d/%zu'}]},", i, i + 1,
                   i + 1);
    const struct row runaways[] = {
        {"{'anyOf':[{'$ref':'#/prefixItems/0'},{'$ref':'#/prefixItems/0'}]}", .good = "1"},
        {"{'$ref':'#/d/0'}", .good = "1"},
        {"{'pattern':'^(a+)+b|!$'}", .good = text_of("'%s!'", repeated("a", 80))},
        {"{'pattern':'[a-z]+[0-9]|!$'}", .good = letters},
        {"{'pattern':'^(a|b)*!$'}", .good = letters},
        {"{'items':{'$ref':'#/prefixItems/0'}}",
         .good = text_of("%s%s", repeated("[1,", 2000), text_of("0%s", repeated("]", 2000)))},
    };

    for (size_t i = 0; i < COUNT_OF(runaways); i++) {
        struct row row = {text_of("{'prefixItems':[%s,false],'d':{%s'80':true}}",
                                  runaways[i].schema, buf_text(&forks)),
                          text_of("[%s]", runaways[i].good), text_of("[%s,0]", runaways[i].good)};

        assert_rows(&row, 1);
    }
    buf_fini(&forks);
}

/* Quadratic work would use up the allowance, and the breach at the end would pass. */
Test(schema, large_lists_are_judged_to_the_end)
{
    enum { MANY = 30000 };
    const char *names = numbered("'n", "'", MANY), *members = numbered("'n", "':{}", MANY);
    const char *objects = numbered("{'a':", "}", MANY);
    const struct row rows[] = {
        {"{'uniqueItems':true}", text_of("[%s]", objects), text_of("[%s,{'a':29999}]", objects)},
        {text_of("{'items':{'enum':[%s]}}", names), text_of("[%s]", names),
         text_of("[%s,'x']", names)},
        {text_of("{'properties':{%s},'additionalProperties':false}", members),
         text_of("{%s}", members), text_of("{%s,'x':1}", members)},
        {text_of("{'required':[%s,'x']}", names), text_of("{%s,'x':1}", members),
         text_of("{%s}", members)},
        {text_of("{'$defs':{%s},'prefixItems':[%s,false]}", members,
                 numbered("{'$ref':'#/$defs/n", "'}", MANY)),
         text_of("[%s]", names), text_of("[%s,0]", names)},
    };

    ASSERT_ROWS(rows);
}

Test(schema, a_breach_names_its_place_and_rule)
{
    static const char shapes[] = "{'oneOf':[{'type':'null'},"
                                 "{'properties':{'kind':{'const':'dot'}},'required':['at']},"
                                 "{'properties':{'kind':{'enum':['ring']},'r':{'minimum':0}}}]}";
    static const char *const rows[][3] = {
        {"{'additionalProperties':{'items':{'maximum':365}}}", "{'a/b~':[1,9000]}",
         "/a~1b~0/1 must be at most 365, but is 9000 (maximum)."},
        {"{'type':['string','null']}", "[]",
         "The value must be a string or null, but is an array (type)."},
        {"{'properties':{'a':true,'b':true},'required':['a'],'additionalProperties':false}",
         "{'c\\n':1}",
         "/c\\u000a is not allowed; the properties are 'a', 'b' (additionalProperties).\n"
         "The value must have the property 'a' (required)."},
        {"{'enum':[\n  'a',\n  1\n]}", "'b'",
         "The value must be one of ['a',1], but is 'b' (enum)."},
        {"{'uniqueItems':true}", "[1,2,1]", "/2 must not repeat item 0 (uniqueItems)."},
        {"{'allOf':[{'minLength':1},{'minLength':1}]}", "''",
         "The value must have at least 1 character, but has 0 (minLength)."},
        {"{'anyOf':[{'type':'string'},{'type':'null'}]}", "7",
         "The value must be a string or null, but is 7 (anyOf)."},
        {shapes, "{'r':-1,'kind':'ring'}", "/r must be at least 0, but is -1 (minimum)."},
        {shapes, "{'r':-1,'kind':'box'}",
         "The value fits none of the alternatives: either /kind must be 'dot', but is 'box'; or "
         "/kind must be one of ['ring'], but is 'box' (oneOf)."},
        {shapes, "1", "The value must fit only one alternative, but fits several (oneOf)."},
        {"true", " ", "The value must be JSON, but is empty."},
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_str(str_of(breach_of(rows[i][0], rows[i][1])), json_of("%s", rows[i][2]));
}

Test(schema, breaches_are_few_short_and_valid_text)
{
    const char *odd = repeated("é\xff🙂", 3000);
    const char *breach =
        breach_of(text_of("{'additionalProperties':{'items':{'const':'%s!'}}}", odd),
                  text_of("{'%s':[%s]}", odd, numbered(text_of("'%s", odd), "'", 9)));

    cr_assert(strlen(breach) < 4096 && utf8_is_valid(str_of(breach)));
    assert_has(breach, ".../4 must be");
    assert_lacks(breach, ".../5 must be");
}

Test(schema, text_that_is_no_schema_has_a_cause)
{
    static const char *const rows[][2] = {
        {"", "empty"}, {"{\n\n\"a\" 1}", "line 3"}, {"[]", "neither an object nor a boolean"}};
    const char *deep = repeated("[", 3000);
    settle_schema *schema;
    char *cause;

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        ASSERT_STATUS(settle_schema_new(&schema, rows[i][0], strlen(rows[i][0]), &cause),
                      SETTLE_ERR_INPUT);
        cr_assert_null(schema);
        assert_has(cause, rows[i][1]);
        settle_free(cause);
    }
    schema = compiled(UTF8_BOM "{}\r\n");
    ASSERT_STATUS(settle_schema_check(schema, deep, strlen(deep), NULL), SETTLE_ERR_LIMIT);
    settle_schema_free(schema);
}

/* Gives the schema back if every verdict was right. */
static void *
check_often(void *schema)
{
    const settle_str good = STR("[[\"ab\"]]"), bad = STR("[[\"ab!\"]]");

    for (size_t i = 0; i < 2000; i++)
        if (settle_schema_check(schema, good.data, good.size, NULL) != SETTLE_OK ||
            settle_schema_check(schema, bad.data, bad.size, NULL) != SETTLE_ERR_INPUT)
            return NULL;
    return schema;
}

Test(schema, threads_share_one)
{
    settle_schema *schema = compiled("{'items':{'$ref':'#'},'pattern':'^[a-z]+$'}");
    pthread_t threads[4];

    for (size_t i = 0; i < COUNT_OF(threads); i++)
        cr_assert(pthread_create(&threads[i], NULL, check_often, schema) == 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        void *result;

        cr_assert(pthread_join(threads[i], &result) == 0 && result == schema);
    }
    settle_schema_free(schema);
}
