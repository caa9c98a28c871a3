#include "stream/headers.h"

#include "base/date.h"
#include "base/utf8.h"
#include "classify/wait.h"

enum { MOST_ID_BYTES = 200, MOST_KEPT_BYTES = 64 << 10 };

/* It is 0 if the value is no date. */
static int64_t
read_date_ms(settle_str value)
{
    struct date date;

    return date_read_http(value, &date) ? date_to_seconds(date) * 1000 : 0;
}

static enum retry_advice
read_advice(settle_str value)
{
    if (str_is_nocase(value, "true"))
        return RETRY_ASKED;
    return str_is_nocase(value, "false") ? RETRY_FORBIDDEN : RETRY_UNSAID;
}

static bool
is_request_id(settle_str name)
{
    static const char *const names[] = {"request-id", "x-request-id", "apim-request-id",
                                        "x-amzn-requestid"};

    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (str_is_nocase(name, names[i]))
            return true;
    return false;
}

bool
headers_add(struct headers *headers, settle_str name, settle_str value)
{
    value = str_trim(value);
    if (str_is_nocase(name, "retry-after-ms") || str_is_nocase(name, "x-amz-retry-after")) {
        headers->precise_wait_ms = read_duration(value, 1);
    } else if (str_is_nocase(name, "retry-after")) {
        headers->wait_ms = read_duration(value, 1000);
        headers->retry_date_ms = read_date_ms(value);
    } else if (str_is_nocase(name, "date")) {
        headers->date_ms = read_date_ms(value);
    } else if (str_is_nocase(name, "x-should-retry")) {
        headers->retry_advice = read_advice(value);
    } else if (is_request_id(name)) {
        if (headers->request_id.size == 0 && value.size <= MOST_ID_BYTES)
            utf8_add_mended(&headers->request_id, value);
    } else if (str_is_nocase(name, "x-amzn-errortype")) {
        const char *colon = str_find(value, STR(":"));

        buf_clear(&headers->error_name);
        buf_add(&headers->error_name,
                str_prefix(colon ? str_between(value.data, colon) : value, MOST_ID_BYTES));
    } else if (str_is_nocase(name, "content-type")) {
        headers->says_binary = str_has_nocase(value, "application/vnd.amazon.eventstream");
    } else {
        return false;
    }
    return true;
}

void
headers_keep(struct headers *headers, settle_str name, settle_str value)
{
    if (headers->lines.size + name.size + value.size <= MOST_KEPT_BYTES) {
        buf_printf(&headers->lines, "%.*s: %.*s", STR_ARG(name, MOST_KEPT_BYTES),
                   STR_ARG(str_trim(value), MOST_KEPT_BYTES));
        buf_add_char(&headers->lines, '\0');
    }
}

int64_t
headers_wait_ms(const struct headers *headers)
{
    if (headers->precise_wait_ms > 0)
        return headers->precise_wait_ms;
    if (headers->wait_ms > 0)
        return headers->wait_ms;
    if (headers->date_ms > 0 && headers->retry_date_ms > headers->date_ms)
        return headers->retry_date_ms - headers->date_ms;
    return SETTLE_UNREPORTED;
}

void
headers_fini(struct headers *headers)
{
    buf_fini(&headers->request_id);
    buf_fini(&headers->error_name);
    buf_fini(&headers->lines);
}
