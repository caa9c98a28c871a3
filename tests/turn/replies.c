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

static const char *
block(int index, const char *start, const char *delta)
{
    return json_of("data: {'type':'content_block_start','index':%d,'content_block':%s}\n\n"
                   "data: {'type':'content_block_delta','index':%d,'delta':%s}\n\n"
                   "data: {'type':'content_block_stop','index':%d}\n\n",
                   index, start, index, delta, index);
}

const char *
text_block(int index, const char *text)
{
    return block(index, "{'type':'text','text':''}",
                 text_of("{'type':'text_delta','text':'%s'}", text));
}

const char *
thinking_block(int index, const char *text, const char *signature)
{
    return block(index, text_of("{'type':'thinking','thinking':'%s'}", text),
                 text_of("{'type':'signature_delta','signature':'%s'}", signature));
}

const char *
call_block(int index, const char *id, const char *escaped_arguments)
{
    return block(index, text_of("{'type':'tool_use','id':'%s','name':'look','input':{}}", id),
                 text_of("{'type':'input_json_delta','partial_json':'%s'}", escaped_arguments));
}

const char *
events(const char *blocks, const char *stop_reason)
{
    const char *start = json_of(
        "data: {'type':'message_start','message':{'id':'m','usage':{'input_tokens':10}}}\n\n");

    if (!stop_reason)
        return text_of("%s%s", start, blocks);
    return text_of(
        "%s%s%s", start, blocks,
        json_of(
            "data: "
            "{'type':'message_delta','delta':{'stop_reason':'%s'},'usage':{'output_tokens':5}}\n\n"
            "data: {'type':'message_stop'}\n\n",
            stop_reason));
}

const char *
reply(const char *blocks, const char *stop_reason)
{
    return http(200, "", events(blocks, stop_reason));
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
