#include "serve/request.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

enum { READ_SIZE = 64 * 1024 };

static int
on_header_field(llhttp_t *parser, const char *piece, size_t size)
{
    struct request *request = parser->data;
    size_t room = sizeof request->header_name - request->header_name_size;

    size = size < room ? size : room;
    memcpy(request->header_name + request->header_name_size, piece, size);
    request->header_name_size += size;
    return HPE_OK;
}

/* The only expectation that HTTP defines is 100-continue. */
static int
on_header_field_complete(llhttp_t *parser)
{
    struct request *request = parser->data;
    size_t size = request->header_name_size;

    if (size == strlen("expect") && strncasecmp(request->header_name, "expect", size) == 0)
        request->expects_continue = true;
    request->header_name_size = 0;
    return HPE_OK;
}

static int
on_headers_complete(llhttp_t *parser)
{
    static const char go_on[] = "HTTP/1.1 100 Continue\r\n\r\n";
    struct request *request = parser->data;

    parser->upgrade = 0; /* an offer of HTTP/2 is passed over */
    if (request->expects_continue &&
        send(request->fd, go_on, strlen(go_on), MSG_NOSIGNAL) != (ssize_t)strlen(go_on))
        return -1;
    return HPE_OK;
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
request_init(struct request *request, int fd)
{
    static const llhttp_settings_t settings = {
        .on_header_field = on_header_field,
        .on_header_field_complete = on_header_field_complete,
        .on_headers_complete = on_headers_complete,
        .on_message_complete = on_message_complete,
    };

    *request = (struct request){.fd = fd};
    llhttp_init(&request->parser, HTTP_REQUEST, &settings);
    request->parser.data = request;
}

/* It peeks, and then takes only what was parsed, so that no connection needs a buffer. */
enum request_progress
request_read(struct request *request)
{
    char bytes[READ_SIZE];
    ssize_t size = recv(request->fd, bytes, sizeof bytes, MSG_PEEK);
    llhttp_errno_t error;

    if (size <= 0)
        return size < 0 && errno == EAGAIN ? REQUEST_PARTIAL : REQUEST_CLOSED;
    error = llhttp_execute(&request->parser, bytes, (size_t)size);
    if (error == HPE_PAUSED)
        size = llhttp_get_error_pos(&request->parser) - bytes;
    if (recv(request->fd, bytes, (size_t)size, MSG_TRUNC) != size)
        return REQUEST_CLOSED;
    if (error == HPE_OK)
        return REQUEST_PARTIAL;
    return error == HPE_PAUSED ? REQUEST_WHOLE : REQUEST_MALFORMED;
}
