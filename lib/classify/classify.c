#include "classify/classify.h"

#include "classify/patterns.h"

/* Less room than this, or than a quarter of the window, is not worth answering in. */
enum { USEFUL_OUTPUT_TOKENS = 4096 };

struct numbers {
    int64_t used, allowed, input, output;
};

static int64_t
take_grouped_number(settle_str *text)
{
    int64_t number = str_take_number(text);

    while (number >= 0 && text->size >= 4 && text->data[0] == ',' && is_digit(text->data[1])) {
        *text = str_after(*text, 1);
        number = number * 1000 + str_take_number(text);
        number = MIN(number, NUMBER_MAX);
    }
    return number;
}

/* Matches a piece of a pattern, which has no gap, at the start of `text`, and takes that off. */
static bool
take_piece(settle_str *text, settle_str piece, struct numbers *numbers)
{
    for (size_t i = 0; i < piece.size; i++) {
        int64_t number;

        if (piece.data[i] != '#') {
            if (text->size == 0 || text->data[0] != piece.data[i])
                return false;
            *text = str_after(*text, 1);
            continue;
        }
        number = take_grouped_number(text);
        i++;
        if (number < 0 || (piece.data[i] == 'z' && number > 0))
            return false;
        if (piece.data[i] == 'u')
            numbers->used = number;
        else if (piece.data[i] == 'i')
            numbers->input = number;
        else if (piece.data[i] == 'o')
            numbers->output = number;
        else if (piece.data[i] == 'm' || piece.data[i] == 'x')
            numbers->allowed = number - (piece.data[i] == 'x');
    }
    return true;
}

static bool
occurs(const char *pattern, settle_str text, struct numbers *numbers)
{
    *numbers = (struct numbers){0};
    while (*pattern) {
        settle_str piece = {pattern, strcspn(pattern, "*")};
        const char *start = str_find(text, (settle_str){pattern, strcspn(pattern, "*#")});
        settle_str rest;

        if (!start)
            return false;
        rest = str_after(text, (size_t)(start - text.data));
        text = str_after(rest, 1);
        if (take_piece(&rest, piece, numbers)) {
            text = rest;
            pattern += piece.size + (pattern[piece.size] == '*');
        }
    }
    return true;
}

static void
take_numbers(struct fault *fault, const struct numbers *numbers)
{
    int64_t input = numbers->output > 0 ? numbers->used - numbers->output : numbers->input;
    int64_t room = numbers->allowed - input;

    fault->used = input > 0 ? input : numbers->used;
    fault->allowed = numbers->allowed;
    if (input > 0 && room > 0 && room >= MIN(USEFUL_OUTPUT_TOKENS, numbers->allowed / 4)) {
        fault->view.kind = SETTLE_FAULT_LIMIT_TOO_HIGH;
        fault->allowed = room;
    }
    if (fault->view.kind == SETTLE_FAULT_LIMIT_TOO_HIGH && fault->allowed <= 0)
        fault->view.kind = SETTLE_FAULT_BAD_REQUEST;
}

static const struct error_pattern *
find_type(const struct error_pattern *row, settle_str type)
{
    while (row->pattern && !str_is(type, row->pattern))
        row++;
    return row->pattern ? row : NULL;
}

static settle_fault_kind
by_type_or_status(settle_str type, int status)
{
    const struct error_pattern *row = find_type(error_types, type);

    if (row)
        return row->kind;
    switch (status) {
    case 401:
    case 403:
    case 407:
        return SETTLE_FAULT_AUTH;
    case 402:
        return SETTLE_FAULT_BILLING;
    case 404:
        return SETTLE_FAULT_UNKNOWN_MODEL;
    case 408:
    case 504:
        return SETTLE_FAULT_TIMEOUT;
    case 409:
    case 499:
        return SETTLE_FAULT_SERVER;
    case 413:
        return SETTLE_FAULT_OVERFLOW;
    case 429:
        return SETTLE_FAULT_RATE_LIMIT;
    case 503:
    case 529:
        return SETTLE_FAULT_OVERLOADED;
    default:
        row = find_type(vague_error_types, type);
        if (row)
            return row->kind;
        return status >= 300 && status < 500 ? SETTLE_FAULT_BAD_REQUEST : SETTLE_FAULT_SERVER;
    }
}

void
classify_error(const struct error_evidence *evidence, struct fault *fault)
{
    struct numbers numbers;

    for (const struct error_pattern *row = error_patterns; row->pattern; row++) {
        if (occurs(row->pattern, evidence->words, &numbers)) {
            fault->view.kind = row->kind;
            take_numbers(fault, &numbers);
            return;
        }
    }
    fault->view.kind = by_type_or_status(evidence->type, evidence->status);
}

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
    } units[] = {{"ms", 1}, {"milli", 1}, {"s", 1000}, {"m", 60000}, {"h", 3600000}};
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
                                        "retry after ", "try again after ", "please wait "};

    for (size_t i = 0; i < COUNT_OF(leads); i++) {
        int64_t wait = read_duration(text_after(words, leads[i]), 0);

        if (wait > 0)
            return wait;
    }
    return str_has(words, "google.rpc.quotafailure") && str_has(words, "perminute")
               ? 60000
               : SETTLE_UNREPORTED;
}
