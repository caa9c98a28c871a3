#include "capture/saved.h"

#include "base/utf8.h"
#include "json/text.h"

static bool
starts_with_chunk_size(settle_str body)
{
    size_t digits = 0;

    while (digits < body.size && json_hex_digits[(unsigned char)body.data[digits]] >= 0)
        digits++;
    body = str_after(body, digits);
    return digits > 0 &&
           (str_starts(body, "\r\n") || str_starts(body, "\n") || str_starts(body, ";"));
}

static void
read_status_line(struct saved_reader *saved, settle_str line)
{
    const char *space = memchr(line.data, ' ', line.size);

    buf_clear(&saved->headers);
    buf_add_text(&saved->headers, "HTTP/1.1");
    buf_add(&saved->headers,
            space ? str_prefix(str_between(space, line.data + line.size), strlen(" 200"))
                  : STR(""));
    buf_add_text(&saved->headers, " \r\n");
    saved->says_chunked = false;
}

static void
read_header_line(struct saved_reader *saved, settle_str line)
{
    const char *colon = memchr(line.data, ':', line.size);
    settle_str name = colon ? str_between(line.data, colon) : line;

    if (line.size == 0) {
        saved->state = SAVED_AFTER_HEADERS;
    } else if (str_starts(line, "HTTP/")) {
        read_status_line(saved, line);
    } else if (str_is_nocase(name, "transfer-encoding")) {
        saved->says_chunked = str_has_nocase(line, "chunked");
    } else if (!str_is_nocase(name, "content-length")) {
        buf_add(&saved->headers, line);
        buf_add_text(&saved->headers, "\r\n");
    }
}

/* Takes up to a line's end off the input. */
static void
read_headers(struct saved_reader *saved, struct http_reader *reader, settle_str *input)
{
    const char *end = memchr(input->data, '\n', input->size);
    size_t size = end ? (size_t)(end + 1 - input->data) : input->size;

    saved->header_bytes += size;
    if (saved->header_bytes > MOST_HEADER_BYTES) {
        http_fail(reader, SETTLE_ERR_LIMIT, HEADERS_TOO_LARGE);
        return;
    }
    buf_add(&saved->line, str_prefix(*input, size));
    *input = str_after(*input, size);
    if (end) {
        read_header_line(saved, str_trim(buf_str(&saved->line)));
        buf_clear(&saved->line);
    }
}

static void
end_headers(struct saved_reader *saved, struct http_reader *reader, bool is_chunked)
{
    buf_add_text(&saved->headers, is_chunked ? "Transfer-Encoding: chunked\r\n\r\n" : "\r\n");
    if (!saved->headers.failed)
        http_feed(reader, buf_str(&saved->headers));
    saved->state = is_chunked ? SAVED_CHUNKS : SAVED_BODY;
}

/* Takes a chunk's data off the input, or one byte of its framing, which may have lost its CRs. */
static void
read_chunks(struct http_reader *reader, settle_str *input)
{
    settle_str piece = str_prefix(*input, (size_t)MIN(MAX(reader->chunk_left, 1), input->size));

    *input = str_after(*input, piece.size);
    if (reader->is_complete && !is_space(piece.data[0]))
        http_fail(reader, SETTLE_ERR_INPUT, "there is more after its end");
    else if (reader->chunk_left > 0)
        http_feed(reader, piece);
    else if (piece.data[0] != '\r')
        http_feed(reader, piece.data[0] == '\n' ? STR("\r\n") : piece);
}

/* Decides what the bytes that were looked ahead at begin, and gives those that belong to it. */
static settle_str
decide(struct saved_reader *saved, struct http_reader *reader, settle_str ahead)
{
    settle_str text = saved->state == SAVED_START ? str_without_prefix(ahead, UTF8_BOM) : ahead;

    while (text.size > 0 && is_space(text.data[0]))
        text = str_after(text, 1);
    if (str_starts(text, "HTTP/")) {
        saved->state = SAVED_HEADERS;
        return text;
    }
    if (saved->state == SAVED_START)
        saved->state = SAVED_BODY;
    else
        end_headers(saved, reader, saved->says_chunked && starts_with_chunk_size(ahead));
    return ahead;
}

static void
read_ahead(struct saved_reader *saved, struct http_reader *reader)
{
    char ahead[LOOKAHEAD];
    settle_str bytes = {memcpy(ahead, saved->ahead, sizeof ahead), saved->ahead_size};

    saved->ahead_size = 0;
    saved_feed(saved, reader, decide(saved, reader, bytes));
}

void
saved_feed(struct saved_reader *saved, struct http_reader *reader, settle_str input)
{
    while (input.size > 0 && reader->status == SETTLE_OK) {
        settle_str piece = str_prefix(input, LOOKAHEAD - saved->ahead_size);

        switch (saved->state) {
        case SAVED_BODY:
            reader->sink->body(input, reader->user);
            return;
        case SAVED_CHUNKS:
            read_chunks(reader, &input);
            break;
        case SAVED_HEADERS:
            read_headers(saved, reader, &input);
            break;
        case SAVED_START:
        case SAVED_AFTER_HEADERS:
            memcpy(saved->ahead + saved->ahead_size, piece.data, piece.size);
            saved->ahead_size += piece.size;
            input = str_after(input, piece.size);
            if (saved->ahead_size == LOOKAHEAD)
                read_ahead(saved, reader);
        }
        if (saved->line.failed || saved->headers.failed)
            http_fail(reader, SETTLE_ERR_NOMEM, settle_status_text(SETTLE_ERR_NOMEM));
    }
}

void
saved_finish(struct saved_reader *saved, struct http_reader *reader)
{
    while (reader->status == SETTLE_OK && saved->state != SAVED_BODY &&
           saved->state != SAVED_CHUNKS) {
        if (saved->state == SAVED_HEADERS)
            saved_feed(saved, reader,
                       STR("\n")); /* an editor trims the blank line before no body */
        else
            read_ahead(saved, reader);
    }
    if (saved->headers.failed)
        http_fail(reader, SETTLE_ERR_NOMEM, settle_status_text(SETTLE_ERR_NOMEM));
}

void
saved_fini(struct saved_reader *saved)
{
    buf_fini(&saved->line);
    buf_fini(&saved->headers);
}
