#include "serve/request.h"

#include <strings.h>

static void
keep(struct header_part *part, const char *piece, size_t size)
{
    size_t room = sizeof part->bytes - part->size;

    size = size < room ? size : room;
    memcpy(part->bytes + part->size, piece, size);
    part->size += size;
}

static bool
is_reading(const struct request *request, const char *header)
{
    return request->name.size == strlen(header) &&
           strncasecmp(request->name.bytes, header, request->name.size) == 0;
}

static int
on_header_field(llhttp_t *parser, const char *piece, size_t size)
{
    struct request *request = parser->data;

    keep(&request->name, piece, size);
    return HPE_OK;
}

static int
on_header_value(llhttp_t *parser, const char *piece, size_t size)
{
    struct request *request = parser->data;

    if (is_reading(request, "access-control-request-headers"))
        keep(&request->asked_headers, piece, size);
    return HPE_OK;
}

static int
on_header_value_complete(llhttp_t *parser)
{
    struct request *request = parser->data;

    /* The only expectation that HTTP defines is 100-continue. */
    request->expects_continue |= is_reading(request, "expect");
    request->has_origin |= is_reading(request, "origin");
    request->is_preflight |=
        parser->method == HTTP_OPTIONS && is_reading(request, "access-control-request-method");
    request->name.size = 0;
    return HPE_OK;
}

static int
on_headers_complete(llhttp_t *parser)
{
    const struct request *request = parser->data;

    parser->upgrade = 0; /* an offer of HTTP/2 is passed over */
    return request->expects_continue ? HPE_PAUSED : HPE_OK;
}

static int
on_message_complete(llhttp_t *parser)
{
    struct request *request = parser->data;

    request->wants_no_body = parser->method == HTTP_HEAD;
    request->keeps_alive = llhttp_should_keep_alive(parser);
    return HPE_PAUSED;
}

void
request_init(struct request *request)
{
    static const llhttp_settings_t settings = {
        .on_header_field = on_header_field,
        .on_header_value = on_header_value,
        .on_header_value_complete = on_header_value_complete,
        .on_headers_complete = on_headers_complete,
        .on_message_complete = on_message_complete,
    };

    *request = (struct request){0};
    llhttp_init(&request->parser, HTTP_REQUEST, &settings);
    request->parser.data = request;
}

enum request_progress
request_read(struct request *request, settle_str *input)
{
    bool was_expecting;
    llhttp_errno_t error = llhttp_execute(&request->parser, input->data, input->size);
    size_t size = error == HPE_PAUSED
                      ? (size_t)(llhttp_get_error_pos(&request->parser) - input->data)
                      : input->size;

    *input = str_slice(*input, size, input->size);
    if (error != HPE_PAUSED)
        return error == HPE_OK ? REQUEST_PARTIAL : REQUEST_MALFORMED;
    llhttp_resume(&request->parser);
    was_expecting = request->expects_continue;
    request->expects_continue = false;
    return was_expecting ? REQUEST_AWAITS_CONTINUE : REQUEST_WHOLE;
}
