#include "turn/replies.h"

const char *
http(int status, const char *headers, const char *body)
{
    return text_of("HTTP/1.1 %d \r\n%sContent-Length: %zu\r\n\r\n%s", status, headers, strlen(body),
                   body);
}

const char *
http_unended(const char *body)
{
    return text_of("HTTP/1.1 200 OK\r\n\r\n%s", body);
}

const char *
reply(const char *blocks, const char *stop_reason)
{
    return http(200, "", stream_of(blocks, stop_reason));
}

const char *
says(const char *text)
{
    return reply(text_block(0, text), "end_turn");
}

const char *
error_json(const char *type, const char *message)
{
    return text_of("{\"type\":\"error\",\"error\":{\"type\":\"%s\",\"message\":\"%s\"}}", type,
                   message);
}

const char *
refuses(int status, const char *type, const char *message)
{
    return http(status, "request-id: req_7\r\n", error_json(type, message));
}
