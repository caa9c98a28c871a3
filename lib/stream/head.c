#include "stream/head.h"

#include "base/utf8.h"
#include "dialect/wording.h"

#include <time.h>

enum { MOST_ID_BYTES = 200 };

/* RFC 9110, section 5.6.7; 0 if it is no such date. */
static int64_t
read_date_ms(settle_str value)
{
    char text[64] = {0};
    struct tm parts = {0};

    memcpy(text, value.data, MIN(value.size, sizeof text - 1));
    return strptime(text, "%a, %d %b %Y %H:%M:%S GMT", &parts) ? (int64_t)timegm(&parts) * 1000 : 0;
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
head_add(struct head *head, settle_str name, settle_str value)
{
    value = str_trim(value);
    if (str_is_nocase(name, "retry-after-ms")) {
        head->precise_wait_ms = read_duration(value, 1);
    } else if (str_is_nocase(name, "retry-after")) {
        head->wait_ms = read_duration(value, 1000);
        head->retry_date_ms = read_date_ms(value);
    } else if (str_is_nocase(name, "date")) {
        head->date_ms = read_date_ms(value);
    } else if (is_request_id(name)) {
        if (head->request_id.size == 0 && value.size <= MOST_ID_BYTES)
            utf8_add_mended(&head->request_id, value);
    } else {
        return str_is_nocase(name, "content-type");
    }
    return true;
}

int64_t
head_wait_ms(const struct head *head)
{
    if (head->precise_wait_ms > 0)
        return head->precise_wait_ms;
    if (head->wait_ms > 0)
        return head->wait_ms;
    if (head->date_ms > 0 && head->retry_date_ms > head->date_ms)
        return head->retry_date_ms - head->date_ms;
    return SETTLE_UNREPORTED;
}
