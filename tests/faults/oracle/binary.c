#include "oracle/binary.h"

#include "base/base64.h"

enum { WORD = 4, OVERHEAD = 4 * WORD, TYPE_STRING = 7, MOST_NAME_BYTES = 40 };

uint32_t
reference_crc(settle_str bytes)
{
    uint32_t crc = UINT32_MAX;

    for (size_t i = 0; i < bytes.size; i++) {
        crc ^= (unsigned char)bytes.data[i];
        for (int bit = 0; bit < 8; bit++)
            crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
    }
    return ~crc;
}

static void
add_number(struct buf *out, size_t number, size_t bytes)
{
    while (bytes-- > 0)
        buf_add_char(out, (char)(number >> 8 * bytes));
}

void
add_string_header(struct buf *headers, const char *name, settle_str value)
{
    add_number(headers, strlen(name), 1);
    buf_add_text(headers, name);
    add_number(headers, TYPE_STRING, 1);
    add_number(headers, value.size, 2);
    buf_add(headers, value);
}

void
add_prelude(struct buf *out, size_t frame_size, size_t headers_size)
{
    size_t start = out->size;

    add_number(out, frame_size, WORD);
    add_number(out, headers_size, WORD);
    add_number(out, reference_crc(str_after(buf_str(out), start)), WORD);
}

void
add_binary_frame(struct buf *out, settle_str headers, settle_str payload)
{
    size_t start = out->size;

    add_prelude(out, OVERHEAD + headers.size + payload.size, headers.size);
    buf_add(out, headers);
    buf_add(out, payload);
    add_number(out, reference_crc(str_after(buf_str(out), start)), WORD);
}

void
add_named_frame(struct buf *out, const char *kind, settle_str name, settle_str payload)
{
    struct buf headers = {0};

    add_string_header(&headers, strcmp(kind, "event") == 0 ? ":event-type" : ":exception-type",
                      name);
    add_string_header(&headers, ":content-type", STR("application/json"));
    add_string_header(&headers, ":message-type", str_of(kind));
    add_binary_frame(out, buf_str(&headers), payload);
    buf_fini(&headers);
}

static void
add_data_as_frame(struct buf *out, settle_str data)
{
    const char *name_end = str_find(str_prefix(data, MOST_NAME_BYTES), STR("\":"));
    struct buf chunk = {0};

    if (str_starts(data, "{\"type\":\"error\"")) {
        add_named_frame(out, "exception", STR("modelStreamErrorException"), data);
    } else if (name_end && name_end > data.data + 1 && str_starts(data, "{\"") &&
               name_end[2] == '{' && str_ends(data, "}")) {
        add_named_frame(out, "event", str_between(data.data + 2, name_end),
                        str_between(name_end + 2, data.data + data.size - 1));
    } else {
        buf_add_text(&chunk, "{\"bytes\":\"");
        base64_encode(&chunk, data);
        buf_printf(&chunk, "\",\"p\":\"%.*s\"}", (int)(2 + data.size % 7), "abcdefgh");
        add_named_frame(out, "event", STR("chunk"), buf_str(&chunk));
    }
    buf_fini(&chunk);
}

void
add_events_as_frames(struct buf *out, settle_str events)
{
    for (const char *end; (end = str_find(events, STR("\n"))) != NULL;) {
        settle_str line = str_between(events.data, end);

        if (str_starts(line, "data: "))
            add_data_as_frame(out, str_after(line, strlen("data: ")));
        events = str_after(events, line.size + 1);
    }
}
