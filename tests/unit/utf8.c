#include "base/utf8.h"
#include "support/scratch.h"
#include "unit/frames.h"

Test(utf8, replaces_each_maximal_subpart)
{
    static const char *const cases[][2] = {
        {"a\xc2\x80\xed\x9f\xbf\xf4\x8f\xbf\xbf", "a\xc2\x80\xed\x9f\xbf\xf4\x8f\xbf\xbf"},
        {"\x80", FFFD},                            /* a continuation alone */
        {"\xc0\xaf", FFFD FFFD},                   /* overlong */
        {"\xe0\x9f\xbf", FFFD FFFD FFFD},          /* overlong */
        {"\xf0\x8f\xbf\xbf", FFFD FFFD FFFD FFFD}, /* overlong */
        {"\xed\xa0\x80", FFFD FFFD FFFD},          /* a surrogate */
        {"\xf4\x90\x80\x80", FFFD FFFD FFFD FFFD}, /* past U+10FFFF */
        {"\xf0\x9f\x98!", FFFD "!"},               /* cut */
        {"!\xe2\x82", "!" FFFD},                   /* cut by the end */
    };
    struct arena arena = {0};

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_str(utf8_copy_mended(&arena, str_of(cases[i][0])), cases[i][1]);
        cr_assert_eq(utf8_is_valid(str_of(cases[i][0])), i == 0);
    }
    arena_fini(&arena);
}

Test(utf8, accepts_every_code_point_but_the_surrogates)
{
    for (uint32_t code = 0; code <= 0x10ffff; code++) {
        char bytes[4], *end = utf8_encode(bytes, code);

        if ((utf8_measure(bytes, end) == end - bytes) != (code < 0xd800 || code > 0xdfff))
            cr_assert_fail("U+%X", code);
    }
}

Test(utf8, cuts_between_characters)
{
    settle_str text = STR("a\xe2\x82\xacz");

    assert_str(utf8_prefix(text, 3), "a");
    assert_str(utf8_prefix(text, 4), "a\xe2\x82\xac");
    assert_str(utf8_suffix(text, 3), "z");
    assert_str(utf8_suffix(text, 9), text.data);
}

Test(utf8, knows_the_white_space_of_unicode)
{
    cr_assert(utf8_is_blank(STR("")));
    cr_assert(utf8_is_blank(STR(" \t\n\xc2\xa0\xe2\x80\xa8\xe3\x80\x80")));
    cr_assert_not(utf8_is_blank(STR(" \xc3\xa9")));
    cr_assert_not(utf8_is_blank(STR("\xf0\x9f\x98\x80")));
}
