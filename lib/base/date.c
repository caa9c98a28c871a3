#include "base/date.h"

enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR, MONTHS = 12 };
enum { FIRST_YEAR = 1970, LAST_YEAR = 9999, LONGEST_YEAR = 366 };

/* Days from a fixed one long ago to the first of a month. */
static int64_t
day_number(int64_t year, int64_t month)
{
    /* With years that start in March, a leap day is a year's last. 400 more keep them positive. */
    int64_t months = (year + 400) * MONTHS + month - 3, years = months / MONTHS;

    return years * 365 + years / 4 - years / 100 + years / 400 + (months % MONTHS * 153 + 2) / 5;
}

static int64_t
start_of_month(int year, int month)
{
    return (day_number(year, month) - day_number(FIRST_YEAR, 1)) * DAY;
}

int64_t
date_to_seconds(struct date date)
{
    return start_of_month(date.year, date.month) + ((int64_t)date.day - 1) * DAY +
           (int64_t)date.hour * HOUR + (int64_t)date.minute * MINUTE + date.second;
}

struct date
date_from_seconds(int64_t unix_seconds)
{
    int64_t seconds = MIN(MAX(unix_seconds, 0), start_of_month(LAST_YEAR + 1, 1) - 1);
    int year = FIRST_YEAR + (int)(seconds / DAY / LONGEST_YEAR), month = 1, rest;

    while (start_of_month(year + 1, 1) <= seconds)
        year++;
    while (start_of_month(year, month + 1) <= seconds)
        month++;
    rest = (int)(seconds - start_of_month(year, month));
    return (struct date){
        year, month, rest / DAY + 1, rest % DAY / HOUR, rest % HOUR / MINUTE, rest % MINUTE};
}

/* Takes a number that lies between two bounds off the text, with the separator after it. */
static bool
take_number(settle_str *text, int least, int most, const char *separator, int *out)
{
    int64_t number = str_take_number(text);

    if (number < least || number > most || !str_starts(*text, separator))
        return false;
    *text = str_trim(str_without_prefix(*text, separator));
    *out = (int)number;
    return true;
}

static bool
take_month(settle_str *text, int *out)
{
    static const char names[MONTHS][5] = {"Jan ", "Feb ", "Mar ", "Apr ", "May ", "Jun ",
                                          "Jul ", "Aug ", "Sep ", "Oct ", "Nov ", "Dec "};

    for (int i = 0; i < MONTHS; i++) {
        if (str_is_nocase(str_prefix(*text, strlen(names[i])), names[i])) {
            *text = str_trim(str_after(*text, strlen(names[i])));
            *out = i + 1;
            return true;
        }
    }
    return false;
}

bool
date_read_http(settle_str text, struct date *out)
{
    const char *after_weekday = str_find(text, STR(","));

    if (!after_weekday)
        return false;
    text = str_trim(str_between(after_weekday + 1, text.data + text.size));
    return take_number(&text, 1, 31, " ", &out->day) && take_month(&text, &out->month) &&
           take_number(&text, 0, LAST_YEAR, " ", &out->year) &&
           take_number(&text, 0, 23, ":", &out->hour) &&
           take_number(&text, 0, 59, ":", &out->minute) &&
           take_number(&text, 0, 60, " GMT", &out->second);
}
