#include "capture/http.h"

void
http_fail(struct http_reader *reader, settle_status status, const char *reason)
{
    if (reader->status == SETTLE_OK) {
        reader->status = status;
        reader->reason = reason;
    }
}

static bool
is_interim(const struct http_reader *reader)
{
    return reader->parser.status_code < 200;
}

static int
gather(struct http_reader *reader, struct buf *text, settle_str piece)
{
    buf_add(text, piece);
    if (text->failed)
        http_fail(reader, SETTLE_ERR_NOMEM, settle_status_text(SETTLE_ERR_NOMEM));
    return reader->status == SETTLE_OK ? HPE_OK : HPE_USER;
}

static int
on_name(llhttp_t *parser, const char *at, size_t size)
{
    struct http_reader *reader = parser->data;

    return gather(reader, &reader->name, (settle_str){at, size});
}

static int
on_value(llhttp_t *parser, const char *at, size_t size)
{
    struct http_reader *reader = parser->data;

    return gather(reader, &reader->value, (settle_str){at, size});
}

static int
give_status(llhttp_t *parser)
{
    struct http_reader *reader = parser->data;

    if (parser->status_code < 100) {
        http_fail(reader, SETTLE_ERR_INPUT, "it has no status");
        return -1;
    }
    if (!reader->has_status && !is_interim(reader)) {
        reader->has_status = true;
        reader->sink->status(parser->status_code, reader->user);
    }
    return HPE_OK;
}

static bool
describes_framing(settle_str name)
{
    return str_is_nocase(name, "content-length") || str_is_nocase(name, "transfer-encoding") ||
           str_is_nocase(name, "content-encoding") || str_is_nocase(name, "connection");
}

static int
on_header(llhttp_t *parser)
{
    struct http_reader *reader = parser->data;

    give_status(parser);
    if (!is_interim(reader) && !reader->has_body && !describes_framing(buf_str(&reader->name)))
        reader->sink->header(buf_str(&reader->name), buf_str(&reader->value), reader->user);
    buf_clear(&reader->name);
    buf_clear(&reader->value);
    return HPE_OK;
}

static int
on_chunk(llhttp_t *parser)
{
    struct http_reader *reader = parser->data;

    reader->chunk_left = parser->content_length;
    return HPE_OK;
}

static int
on_body(llhttp_t *parser, const char *at, size_t size)
{
    struct http_reader *reader = parser->data;

    reader->has_body = true;
    reader->framing_size = (size_t)(reader->piece_end - (at + size));
    reader->chunk_left -= MIN(reader->chunk_left, size);
    reader->sink->body((settle_str){at, size}, reader->user);
    return HPE_OK;
}

static int
on_complete(llhttp_t *parser)
{
    struct http_reader *reader = parser->data;

    reader->is_complete = !is_interim(reader);
    return reader->is_complete ? HPE_PAUSED : HPE_OK;
}

void
http_init(struct http_reader *reader, const settle_capture_sink *sink, void *user)
{
    *reader = (struct http_reader){.sink = sink, .user = user};
    llhttp_settings_init(&reader->settings);
    reader->settings.on_header_field = on_name;
    reader->settings.on_header_value = on_value;
    reader->settings.on_header_value_complete = on_header;
    reader->settings.on_headers_complete = give_status;
    reader->settings.on_chunk_header = on_chunk;
    reader->settings.on_body = on_body;
    reader->settings.on_message_complete = on_complete;
    llhttp_init(&reader->parser, HTTP_RESPONSE, &reader->settings);
    reader->parser.data = reader;
}

void
http_fini(struct http_reader *reader)
{
    buf_fini(&reader->name);
    buf_fini(&reader->value);
}

/* llhttp has no limits, so it gets no more at a time than could all be framing. */
void
http_feed(struct http_reader *reader, settle_str bytes)
{
    while (bytes.size > 0 && !reader->is_complete && reader->status == SETTLE_OK) {
        settle_str piece = str_prefix(bytes, MOST_HEADER_BYTES - reader->framing_size);

        reader->framing_size += piece.size;
        reader->piece_end = piece.data + piece.size;
        if (piece.size == 0)
            http_fail(reader, SETTLE_ERR_LIMIT, HEADERS_TOO_LARGE);
        else if (llhttp_execute(&reader->parser, piece.data, piece.size) != HPE_OK &&
                 !reader->is_complete)
            http_fail(reader, SETTLE_ERR_INPUT, llhttp_get_error_reason(&reader->parser));
        bytes = str_after(bytes, piece.size);
    }
}

void
http_finish(struct http_reader *reader)
{
    if (!reader->is_complete && reader->status == SETTLE_OK)
        llhttp_finish(&reader->parser);
}
