#include "recorded/exchange.h"

#include "recorded/heads.h"

#include <zlib.h>

void
exchange_add_header(struct exchange *exchange, settle_str name, settle_str value)
{
    if (name.size == 0 || str_span(name, HEADER_NAME_BYTES) < name.size ||
        str_is_any(name, WORD_LIST("set-cookie")))
        return;
    for (size_t i = 0; i < value.size; i++)
        if ((unsigned char)value.data[i] < ' ' || value.data[i] == '\x7f')
            value.size = i;
    bytes_add(&exchange->headers, name);
    bytes_add_text(&exchange->headers, ": ");
    bytes_add(&exchange->headers, value);
    bytes_add_text(&exchange->headers, "\r\n");
}

settle_str
exchange_header(const struct exchange *exchange, const char *name)
{
    return head_value(bytes_str(&exchange->headers), name);
}

static uint32_t
checksum(const char *bytes, size_t size)
{
    return (uint32_t)crc32(0, (const Bytef *)bytes, (uInt)size);
}

/* Each of AWS's binary frames ends in a checksum, which has to stay as right as it was. */
static void
mask_body(struct exchange *exchange)
{
    enum { CHECKSUM_BYTES = 4, PRELUDE_BYTES = 12 };
    char *frame = exchange->body.data;
    settle_str rest = bytes_str(&exchange->body);
    size_t size;

    if (!frame)
        return;
    for (; (size = binary_frame_size(rest)) > 0; frame += size, rest = str_past(rest, size)) {
        size_t checked = size - CHECKSUM_BYTES;
        uint32_t change = checksum(frame, checked);

        secrets_mask(&exchange->secrets, frame + PRELUDE_BYTES, checked - PRELUDE_BYTES, true);
        change ^= checksum(frame, checked);
        for (size_t i = size; i-- > checked; change >>= 8)
            frame[i] = (char)((unsigned char)frame[i] ^ (change & 0xff));
    }
    secrets_mask(&exchange->secrets, frame, rest.size, exchange->status < 300);
}

void
exchange_save(struct exchange *exchange, struct bytes *saved)
{
    char status_line[sizeof "HTTP/1.1 -2147483648 \r\n"];

    if (exchange->secrets.is_too_large)
        problem_note_limit(&exchange->problem,
                           "its request's headers are past the limit of 1,000 values or 256 KiB");
    saved->size = 0;
    if (exchange->problem.words)
        return;
    /* Tests often filter all headers out of their cassettes, and clients go by this one. */
    if (exchange->status < 300 && exchange_header(exchange, "content-type").size == 0)
        exchange_add_header(exchange, str_from("Content-Type"),
                            body_type(bytes_str(&exchange->body)));
    snprintf(status_line, sizeof status_line, "HTTP/1.1 %d \r\n", exchange->status);
    secrets_mask(&exchange->secrets, exchange->headers.data, exchange->headers.size, false);
    mask_body(exchange);
    bytes_add_text(saved, status_line);
    bytes_add(saved, bytes_str(&exchange->headers));
    bytes_add_text(saved, "\r\n");
    bytes_add(saved, bytes_str(&exchange->body));
}

void
exchange_release(struct exchange *exchange)
{
    bytes_release(&exchange->request_body);
    secrets_release(&exchange->secrets);
    bytes_release(&exchange->headers);
    bytes_release(&exchange->body);
    *exchange = (struct exchange){.method = str_from(""), .url = str_from("")};
}
