/* The JSON layer, above all where yajl alone would go wrong. */
#include "support/scratch.h"
#include "unit/frames.h"
#include "json/write.h"

#include <yajl_parse.h>

static struct json_tape tape, other_tape;
static struct buf out;

static void
release(void)
{
    json_tape_fini(&tape);
    json_tape_fini(&other_tape);
    buf_fini(&out);
}

TestSuite(json, .fini = release);

static struct json *
parsed(struct json_tape *with, const char *text)
{
    struct json *root;

    ASSERT_OK(json_parse(with, str_of(json_of("%s", text)), &root));
    return root;
}

static settle_str
decoded(struct json *string)
{
    buf_clear(&out);
    json_add_decoded(&out, string);
    return buf_str(&out);
}

Test(json, decodes_strings_and_mends_them)
{
    static const char *const cases[][2] = {
        {"'`\\\\\\/\\b\\f\\n\\r\\t'", "\"\\/\b\f\n\r\t"},
        {"'\\u0041\\u00e9\\u20AC\\ud83d\\ude00'", "A\xc3\xa9\xe2\x82\xac\xf0\x9f\x98\x80"},
        {"'\\ud83d'", FFFD},
        {"'\\ude00'", FFFD},
        {"'\\ud83d\\u0041'", FFFD "A"},
        {"'\\ud83d\\ud83d\\ude00'", FFFD "\xf0\x9f\x98\x80"},
        {"'\\\\ud83d'", "\\ud83d"},
        {"'\xc0\xaf'", FFFD FFFD},
        {"'\xed\xa0\xbd'", FFFD FFFD FFFD},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_str(decoded(parsed(&tape, cases[i][0])), cases[i][1]);
}

Test(json, carries_a_nul_in_keys_and_values)
{
    struct json *root = parsed(&tape, "{'a\\u0000b':'c\\u0000d','a':1}");

    cr_assert(str_equal(decoded(json_first(root, JSON_OBJECT) + 1), STR("c\0d")));
    cr_assert_eq(json_count(json_get(root, "a")), 1);
}

Test(json, refuses_all_that_is_not_one_value)
{
    static const char *const cases[] = {
        "",      " ",     "{} 'abc", "{}{}",      "\v{}",    "[1,\f2]", "[1,]",     "{'a':1,}",
        "{a:1}", "{'a'}", "[01]",    "[1.]",      "[+1]",    "[NaN]",   "tru",      "/**/{}",
        "'\n'",  "'\\x'", "'\\u12'", "'\\u12g4'", "{'a':'b", "[1 2]",   "['a''b']", "'\\",
    };
    struct json *root;

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cr_expect_eq(json_parse(&tape, str_of(json_of("%s", cases[i])), &root), SETTLE_ERR_INPUT,
                     "%s", cases[i]);
    ASSERT_STATUS(json_parse(&tape, STR("{}\0"), &root), SETTLE_ERR_INPUT);
}

Test(json, forgets_each_text_before_the_next)
{
    struct json *root;

    ASSERT_STATUS(json_parse(&tape, STR("[1,"), &root), SETTLE_ERR_INPUT);
    ASSERT_STATUS(json_parse(&tape, STR("2]"), &root), SETTLE_ERR_INPUT);
    assert_str(json_raw(parsed(&tape, " 12")), "12");
}

/* Each letter stands for a token, and _ for none. */
static void
assert_judged_as_by_yajl(const char *letters)
{
    static const char *const tokens[128] = {
        ['s'] = "\"a\"", ['n'] = "null", ['f'] = "0.5", ['_'] = ""};
    yajl_handle yajl = yajl_alloc(NULL, NULL, NULL);
    struct json *root;
    bool is_json;

    buf_clear(&out);
    for (const char *c = letters; *c; c++)
        buf_add(&out, tokens[(int)*c] ? str_of(tokens[(int)*c]) : (settle_str){c, 1});
    is_json = yajl_parse(yajl, (const unsigned char *)out.data, out.size) == yajl_status_ok &&
              yajl_complete_parse(yajl) == yajl_status_ok;
    yajl_free(yajl);
    if ((json_parse(&tape, buf_str(&out), &root) == SETTLE_OK) != is_json)
        cr_assert_fail("%s is misjudged", buf_text(&out));
}

Test(json, judges_an_outline_as_yajl_would_the_whole_text)
{
    static const char *const texts[] = {"{s:s,s:1,s:{s:n,s:[]},s:s}", "[{s:[{s:{}}],s:f},[s],n]",
                                        "{s:[[s]]_,s_:_0,s:[s,s]}_"};
    static const char others[] = "{}[]:,snf01 _";
    char text[32];

    for (size_t i = 0; i < COUNT_OF(texts); i++)
        for (size_t first = 0; texts[i][first]; first++)
            for (size_t second = 0; second < first; second++)
                for (size_t pair = 0; pair < strlen(others) * strlen(others); pair++) {
                    snprintf(text, sizeof text, "%s", texts[i]);
                    text[first] = others[pair / strlen(others)];
                    text[second] = others[pair % strlen(others)];
                    assert_judged_as_by_yajl(text);
                }
}

Test(json, says_where_the_text_itself_goes_wrong)
{
    struct json *root;

    ASSERT_STATUS(json_parse(&tape, str_of(json_of("{'long':'value','b':1,,'c':2}")), &root),
                  SETTLE_ERR_INPUT);
    cr_assert_eq(tape.error_offset, strlen("{'long':'value','b':1,,"));
    ASSERT_STATUS(json_parse(&tape, str_of(json_of("{'long':'value','b':'cut")), &root),
                  SETTLE_ERR_INPUT);
    cr_assert_eq(tape.error_offset, strlen("{'long':'value','b':"));
}

static settle_str
nested(size_t depth)
{
    return str_of(text_of("%s%s", repeated("[", depth), repeated("]", depth)));
}

Test(json, limits_depth_and_copies_all_that_is_within_it)
{
    struct json *root;

    ASSERT_OK(json_parse(&tape, nested(JSON_DEFAULT_DEPTH), &root));
    ASSERT_STATUS(json_parse(&tape, nested(JSON_DEFAULT_DEPTH + 1), &root), SETTLE_ERR_LIMIT);
    tape.max_depth = JSON_MAX_DEPTH;
    ASSERT_STATUS(json_parse(&tape, nested(1000000), &root), SETTLE_ERR_LIMIT);
    ASSERT_OK(json_parse(&tape, nested(JSON_MAX_DEPTH), &root));
    json_write_compact(&out, root);
    cr_assert(str_equal(buf_str(&out), nested(JSON_MAX_DEPTH)));
}

/* yajl has a fixed amount of memory, and would crash if it asked for more. */
Test(json, gives_yajl_no_token_that_it_must_copy)
{
    const char *digits = repeated("7", 400000);
    struct json *root;

    cr_assert_eq(json_raw(parsed(&tape, digits)).size, 400000);
    cr_assert_eq(decoded(parsed(&tape, text_of("'%s'", repeated("\\n", 400000)))).size, 400000);
    ASSERT_STATUS(json_parse(&tape, str_of(text_of("[%s", digits)), &root), SETTLE_ERR_INPUT);
    ASSERT_STATUS(json_parse(&tape, str_of(text_of("{\"a\":%s", digits)), &root), SETTLE_ERR_INPUT);
    ASSERT_STATUS(json_parse(&tape, str_of(text_of("%se", digits)), &root), SETTLE_ERR_INPUT);
}

Test(json, keeps_the_raw_text_of_each_value)
{
    struct json *root = parsed(&tape, " {'s':'a`b' , 'l':[ true,null, -1.50e3 ],'\\u006f':{ }} ");

    assert_str(json_raw(json_get(root, "s")), "\"a\\\"b\"");
    assert_str(json_raw(json_get(root, "l")), "[ true,null, -1.50e3 ]");
    assert_str(json_raw(json_find(root, "/l/1")), "null");
    assert_str(json_raw(json_find(root, "/l/2")), "-1.50e3");
    assert_str(json_raw(json_get(root, "o")), "{ }");
}

Test(json, counts_only_whole_numbers)
{
    static const struct {
        const char *text;
        int64_t count;
    } cases[] = {{"0", 0},   {"12.0", 12}, {"1.5", -1},
                 {"-1", -1}, {"'1'", -1},  {"99999999999999999999", NUMBER_MAX}};

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cr_expect_eq(json_count(parsed(&tape, cases[i].text)), cases[i].count, "%s", cases[i].text);
}

Test(json, names_what_is_wrong_with_a_file)
{
    const char *const cases[][2] = {
        {"\xef\xbb\xbf \r\n", "it is empty"},
        {"\xff\xfe[", "UTF-16"},
        {"\x1f\x8b", "gzip"},
        {"[\n1,\n]", "on line 3"},
        {nested(300).data, "256 deep"},
    };
    struct json *root;

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        buf_clear(&out);
        cr_assert_neq(json_parse_file(&tape, str_of(cases[i][0]), &root, &out), SETTLE_OK);
        assert_has(buf_text(&out), cases[i][1]);
    }
    ASSERT_OK(json_parse_file(&tape, STR("\xef\xbb\xbf[]\r\n"), &root, &out));
}

Test(json, merges_a_patch)
{
    json_write_merged(&out, parsed(&tape, "{'k':0,'o':{'a':1,'b':2},'l':[1],'gone':1,'n':1}"),
                      parsed(&other_tape, "{'o':{'b':3},'l':[2],'gone':null,'n':'x','new':{}}"));
    assert_str(buf_str(&out), json_of("'k':0,'o':{'a':1,'b':3},'l':[1,2],'n':'x','new':{}"));
}

Test(json, quotes_any_bytes)
{
    char *json;
    size_t size;

    ASSERT_OK(settle_json_quote("\"\\\n\0\x1f\xff\xc3\xa9", 8, &json, &size));
    assert_str((settle_str){json, size}, "\"\\\"\\\\\\n\\u0000\\u001f" FFFD "\xc3\xa9\"");
    settle_free(json);
}
