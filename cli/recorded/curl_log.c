#include "recorded/curl_log.h"

#include "recorded/heads.h"

enum part { PART_REQUEST, PART_HEAD, PART_BODY };

/* "{ [512 bytes data]" */
static bool
is_count(settle_str text)
{
    if (!str_begins(text, "{ [") && !str_begins(text, "} ["))
        return false;
    text = str_past(text, strlen("{ ["));
    return str_spells(str_bare(str_past(text, str_span(text, "0123456789"))), "bytes data]");
}

/*
 * curl writes its own lines wherever the body has come to, in the middle of a line too. A line of
 * JSON ends in a quote or a brace, so what follows the last of those may be curl's.
 */
static size_t
size_of_body(settle_str line)
{
    size_t size = line.size;

    if (str_begins(line, "* ") || str_spells(str_bare(line), "*"))
        return 0;
    for (size_t at = line.size; at-- > 0;) {
        settle_str rest = str_past(line, at);

        if (is_count(rest))
            return at;
        if (line.data[at] == '"' || line.data[at] == '}')
            break;
        if (size == line.size && (str_begins(rest, "* ") || str_begins(rest, "> POST ")))
            size = at;
    }
    return size;
}

static bool
is_request_line(settle_str line)
{
    return str_begins(line, "> ") && str_search(line, " HTTP/") && !str_search(line, ": ");
}

static void
read_request_line(struct exchange *exchange, settle_str line)
{
    if (is_request_line(line)) {
        line = str_past(line, strlen("> "));
        exchange->method = str_take_until(&line, " ");
        exchange->url = str_take_until(&line, " ");
        secrets_add_url(&exchange->secrets, exchange->url);
    } else {
        settle_str value = str_past(line, strlen("> ")), name = str_take_until(&value, ":");

        secrets_add_header(&exchange->secrets, name, value);
    }
}

static enum part
read_head_line(struct exchange *exchange, settle_str line)
{
    settle_str value = str_bare(str_past(line, 1)), name;

    if (head_status(value) > 0) {
        exchange->status = head_status(value);
        exchange->headers.size = exchange->body.size = 0;
        return PART_HEAD;
    }
    if (value.size == 0)
        return exchange->status < 200 ? PART_REQUEST : PART_BODY;
    name = str_take_until(&value, ":");
    exchange_add_header(exchange, name, str_bare(value));
    return PART_HEAD;
}

/* Returns false if the rest of the line is the next request's. */
static bool
read_body_line(struct exchange *exchange, settle_str line, settle_str *log)
{
    size_t size = size_of_body(line);

    if (is_request_line(line))
        size = 0;
    bytes_add(&exchange->body, str_slice(line, 0, size));
    if (!is_request_line(str_past(line, size)))
        return true;
    *log = (settle_str){line.data + size, line.size - size + log->size};
    return false;
}

bool
curl_log_next(settle_str *log, struct exchange *exchange)
{
    enum part part = PART_REQUEST;

    while (log->size > 0) {
        settle_str line = str_take_until(log, "\n");

        line.size = (size_t)(log->data - line.data);
        if (str_begins(line, "< HTTP/") || (part == PART_HEAD && str_begins(line, "<")))
            part = read_head_line(exchange, line);
        else if (part != PART_BODY && str_begins(line, "> "))
            read_request_line(exchange, line);
        else if (part == PART_BODY && !read_body_line(exchange, line, log))
            break;
    }
    if (exchange->status < 200)
        problem_note(&exchange->problem, "curl's log shows no response to this request");
    else if (exchange->status < 300 && str_bare(bytes_str(&exchange->body)).size == 0)
        problem_note(&exchange->problem, "curl's log lacks the body; save it with curl -sN -i");
    return exchange->status > 0 || exchange->method.size > 0;
}
