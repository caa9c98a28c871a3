#include "eventstream/fields.h"

#include "base/bytes.h"

/* A value of these two types starts with its size. */
enum { TYPE_BYTES = 6, TYPE_STRING = 7, SIZE_BYTES = 2 };

static bool
take(settle_str *rest, size_t size, settle_str *taken)
{
    *taken = str_prefix(*rest, size);
    *rest = str_after(*rest, size);
    return taken->size == size;
}

static bool
take_sized(settle_str *rest, size_t size_bytes, settle_str *taken)
{
    return take(rest, size_bytes, taken) &&
           take(rest, (size_t)read_big_endian(taken->data, size_bytes), taken);
}

static bool
take_value(settle_str *rest, unsigned char type, settle_str *value)
{
    /* These are true, false, four integers, the two sized types, a time and a UUID. */
    static const unsigned char sizes[] = {0, 0, 1, 2, 4, 8, 0, 0, 8, 16};

    if (type == TYPE_BYTES || type == TYPE_STRING)
        return take_sized(rest, SIZE_BYTES, value);
    return type < COUNT_OF(sizes) && take(rest, sizes[type], value);
}

bool
eventstream_read_fields(settle_str headers, struct eventstream_fields *fields)
{
    const struct {
        const char *name;
        settle_str *value;
    } known[] = {
        {":message-type", &fields->message_type},     {":event-type", &fields->event_type},
        {":exception-type", &fields->exception_type}, {":content-type", &fields->content_type},
        {":error-code", &fields->error_code},         {":error-message", &fields->error_message},
    };

    for (size_t i = 0; i < COUNT_OF(known); i++)
        *known[i].value = STR("");
    while (headers.size > 0) {
        settle_str name, type, value;

        if (!take_sized(&headers, 1, &name) || !take(&headers, 1, &type) ||
            !take_value(&headers, (unsigned char)type.data[0], &value))
            return false;
        for (size_t i = 0; type.data[0] == TYPE_STRING && i < COUNT_OF(known); i++)
            if (str_is(name, known[i].name))
                *known[i].value = value;
    }
    return true;
}
