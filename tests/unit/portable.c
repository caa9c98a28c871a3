/* What stands in for calls that some C libraries lack. */
#include "base/bytes.h"
#include "base/date.h"
#include "support/scratch.h"
#include "json/text.h"

#include <float.h>
#include <math.h>
#include <time.h>

Test(portable, dates_agree_with_the_c_library)
{
    /* The step is a prime, a little over nine days. */
    for (int64_t seconds = 0; seconds < INT64_C(32000000000); seconds += 799999) {
        struct tm wanted = *gmtime(&(time_t){seconds});
        struct date got = date_from_seconds(seconds);

        cr_assert(got.year == wanted.tm_year + 1900 && got.month == wanted.tm_mon + 1 &&
                  got.day == wanted.tm_mday && got.hour == wanted.tm_hour &&
                  got.minute == wanted.tm_min && got.second == wanted.tm_sec &&
                  date_to_seconds(got) == seconds);
    }
}

Test(portable, dates_out_of_range_carry_over_or_are_held_to_it)
{
    cr_assert_eq(date_to_seconds((struct date){1969, 13, 1, 0, 0, 61}), 61);
    cr_assert_eq(date_to_seconds((struct date){1970, 0, 0, 0, 0, 0}), -32 * 86400);
    cr_assert_eq(date_from_seconds(INT64_MIN).year, 1970);
    cr_assert_eq(date_to_seconds(date_from_seconds(INT64_MAX)), INT64_C(253402300799));
}

Test(portable, only_whole_http_dates_are_read)
{
    static const char *const others[] = {"",
                                         "120",
                                         "Sun, 06 Nov 1994 08:49:37",
                                         "Sun, 06 Noe 1994 08:49:37 GMT",
                                         "Sun, 32 Nov 1994 08:49:37 GMT",
                                         "Sun, 06 Nov 1994 24:49:37 GMT",
                                         "Sun, 06 Nov 1994 08:49:37 CET"};
    struct date date;

    cr_assert(date_read_http(STR("Sun, 06 Nov 1994 08:49:37 GMT"), &date));
    cr_assert_eq(date_to_seconds(date), 784111777);
    cr_assert(date_read_http(STR("sunday,  6 nov 1994 08:49:37 GMT"), &date));
    cr_assert_eq(date_to_seconds(date), 784111777);
    for (size_t i = 0; i < COUNT_OF(others); i++)
        cr_assert(!date_read_http(str_of(others[i]), &date), "%s", others[i]);
}

Test(portable, numbers_are_the_nearest_doubles)
{
    static const struct {
        const char *text;
        double value;
    } numbers[] = {{"0", 0},
                   {"-12.50", -12.5},
                   {"0.1", 0.1},
                   {"1.25E+2", 125},
                   {"12.5e-3", 0.0125},
                   {"1.7976931348623157e308", DBL_MAX},
                   {"0.5e-99999999999999999999", 0},
                   {"1e999", HUGE_VAL},
                   {"9007199254740993.0000001", 9007199254740994.0}};

    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        double got;

        cr_assert(json_number_value(str_of(numbers[i].text), &got));
        cr_assert(got == numbers[i].value, "%s", numbers[i].text);
    }
}

Test(portable, bytes_are_found_from_either_end)
{
    settle_str text = STR("aab\0abc");

    cr_assert_eq(str_find(text, STR("ab")), text.data + 1);
    cr_assert_eq(str_find(text, STR("abc")), text.data + 4);
    cr_assert_eq(str_find(text, STR("")), text.data);
    cr_assert_eq(str_find(text, STR("bcd")), NULL);
    cr_assert_eq(str_find_last(text, 'a'), text.data + 4);
    cr_assert_eq(str_find_last(text, 'd'), NULL);
}

Test(portable, numbers_keep_their_stated_order)
{
    uint64_t word = to_little_endian(UINT64_C(0x0807060504030281));
    char bytes[3];

    write_big_endian(bytes, sizeof bytes, 0xff8102);
    cr_assert(str_equal((settle_str){bytes, sizeof bytes}, STR("\xff\x81\x02")));
    cr_assert_eq(read_big_endian(&word, sizeof word), UINT64_C(0x8102030405060708));
}
