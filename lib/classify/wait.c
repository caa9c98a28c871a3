#include "classify/wait.h"

/* Takes a decimal number, in millionths; -1 if there is none. */
static int64_t
take_millionths(settle_str *text)
{
    int64_t whole = str_take_number(text), fraction = 0;

    if (whole >= 0 && str_starts(*text, ".")) {
        *text = str_after(*text, 1);
        for (int64_t place = 100000; text->size > 0 && is_digit(text->data[0]); place /= 10) {
            fraction += place * (text->data[0] - '0');
            *text = str_after(*text, 1);
        }
    }
    return whole < 0 ? -1 : MIN(whole, INT32_MAX) * 1000000 + fraction;
}

static int64_t
take_unit_ms(settle_str *text, int64_t otherwise)
{
    static const struct {
        const char *name;
        int64_t ms;
    } units[] = {{"ms", 1},    {"milli", 1},   {"s", 1000},
                 {"m", 60000}, {"h", 3600000}, {"day", 86400000}};
    settle_str word = str_trim(*text);

    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (str_starts(word, units[i].name)) {
            *text = str_after(word, strlen(units[i].name));
            return units[i].ms;
        }
    }
    return otherwise;
}

int64_t
read_duration(settle_str text, int64_t unit_ms)
{
    int64_t total = 0, millionths;

    text = str_trim(text);
    while ((millionths = take_millionths(&text)) >= 0) {
        int64_t unit = take_unit_ms(&text, unit_ms);

        total += millionths / 1000000 * unit + (millionths % 1000000 * unit + 999999) / 1000000;
        total = MIN(total, NUMBER_MAX);
    }
    return total > 0 ? total : SETTLE_UNREPORTED;
}

/* It passes over the marks after a key too, since a proxy may quote JSON in its message. */
static settle_str
text_after(settle_str words, const char *lead)
{
    const char *start = str_find(words, str_of(lead));
    settle_str rest = start ? str_between(start + strlen(lead), words.data + words.size) : STR("");

    while (rest.size > 0 && strchr("\\\"': ", rest.data[0]))
        rest = str_after(rest, 1);
    return rest;
}

int64_t
wait_in_words(settle_str words)
{
    static const char *const leads[] = {"retrydelay",   "try again in ",    "retry in ",
                                        "retry after ", "try again after ", "please wait ",
                                        "reset after ", "reset in ",        "resets in "};

    for (size_t i = 0; i < COUNT_OF(leads); i++) {
        int64_t wait = read_duration(text_after(words, leads[i]), 0);

        if (wait > 0)
            return wait;
    }
    return str_has(words, "google.rpc.quotafailure") && str_has(words, "perminute")
               ? 60000
               : SETTLE_UNREPORTED;
}
