#include "recorded/heads.h"

#define DIGITS "0123456789"

enum { LOOKAHEAD = 256, STATUS_DIGITS = 3, LENGTH_BYTES = 4, SMALLEST_BINARY_FRAME = 16 };

int
head_status(settle_str head)
{
    int status = 0;

    if (!str_begins(head, "HTTP/"))
        return 0;
    head = str_past(head, strlen("HTTP/"));
    head = str_past(head, str_span(head, DIGITS "."));
    if (!str_begins(head, " ") || str_span(str_past(head, 1), DIGITS) != STATUS_DIGITS)
        return 0;
    for (size_t i = 1; i <= STATUS_DIGITS; i++)
        status = 10 * status + head.data[i] - '0';
    return status;
}

/* An answer may quote a status line, but in JSON no real line end and no header can follow that. */
static bool
is_head(settle_str text)
{
    settle_str line;

    if (head_status(text) == 0)
        return false;
    line = str_take_line(&text);
    if (text.size == 0 || memchr(line.data, '"', line.size) || memchr(line.data, '<', line.size))
        return false;
    if (str_span(text, "\r\n") > 0)
        return true;
    text = str_past(text, str_span(text, HEADER_NAME_BYTES));
    return text.size == 0 || str_begins(text, ":");
}

/* Every byte of a file passes through here, so it looks for the rarest of "HTTP/", the slash. */
struct head_place
head_search(settle_str text, bool is_last)
{
    const size_t lead = strlen("HTTP");

    for (size_t at = 0; at + lead < text.size; at++) {
        const char *slash = memchr(text.data + at + lead, '/', text.size - at - lead);

        if (!slash)
            break;
        at = (size_t)(slash - text.data) - lead;
        if (memcmp(text.data + at, "HTTP", lead) != 0)
            continue;
        if (text.size - at < LOOKAHEAD && !is_last)
            return (struct head_place){at, false};
        if (is_head(str_slice(text, at, text.size - at < LOOKAHEAD ? text.size : at + LOOKAHEAD)))
            return (struct head_place){at, true};
    }
    return (struct head_place){
        is_last ? text.size : text.size - (text.size < lead ? text.size : lead), false};
}

settle_str
head_at(settle_str text)
{
    for (settle_str rest = text; rest.size > 0;) {
        settle_str line = str_take_line(&rest);

        if (str_bare(line).size == 0 && rest.size > 0)
            return str_slice(text, 0, text.size - rest.size);
    }
    return str_slice(text, 0, 0);
}

settle_str
head_value(settle_str head, const char *name)
{
    while (head.size > 0) {
        settle_str line = str_take_line(&head);

        if (str_is_any(str_take_until(&line, ":"), WORD_LIST(name)))
            return str_bare(line);
    }
    return head;
}

bool
body_is_binary(settle_str body)
{
    return body.size > 0 && body.data[0] == '\0';
}

settle_str
body_type(settle_str body)
{
    settle_str text = str_without_indent(str_without_mark(body));

    if (body_is_binary(body))
        return str_from("application/vnd.amazon.eventstream");
    if (str_span(text, "{[") > 0)
        return str_from("application/json");
    return str_from(str_begins(text, "<") ? "text/html" : "text/event-stream");
}

size_t
binary_frame_size(settle_str text)
{
    size_t size = 0;

    if (text.size < SMALLEST_BINARY_FRAME || !body_is_binary(text))
        return 0;
    for (size_t i = 0; i < LENGTH_BYTES; i++)
        size = size << 8 | (unsigned char)text.data[i];
    return size >= SMALLEST_BINARY_FRAME && size <= text.size ? size : 0;
}
