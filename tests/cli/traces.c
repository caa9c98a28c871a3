#include "cli/traces.h"

#define EXAMPLES SOURCE_ROOT "/docs/examples/traces/"

const char call_trace[] = EXAMPLES "packing-list.sse";
const char tools_file[] = EXAMPLES "packing-tools.json";
const char cut_in_call[] = "cut:15e:" EXAMPLES "packing-list.sse";

static const char *
block(int index, const char *start, const char *delta)
{
    return json_of("data: {'type':'content_block_start','index':%d,'content_block':{%s}}\n\n"
                   "data: {'type':'content_block_delta','index':%d,'delta':{%s}}\n\n"
                   "data: {'type':'content_block_stop','index':%d}\n\n",
                   index, start, index, delta, index);
}

const char *
text_block(int index, const char *text)
{
    return block(index, "'type':'text','text':''",
                 text_of("'type':'text_delta','text':'%s'", text));
}

const char *
thinking_block(int index, const char *text)
{
    return block(index, "'type':'thinking','thinking':'','signature':'c2ln'",
                 text_of("'type':'thinking_delta','thinking':'%s'", text));
}

const char *
call_block(int index, const char *id, const char *arguments)
{
    return block(index, text_of("'type':'tool_use','id':'%s','name':'look','input':{}", id),
                 text_of("'type':'input_json_delta','partial_json':'%s'", arguments));
}

const char *
stream_of(const char *blocks, const char *stop)
{
    return json_of("data: {'type':'message_start','message':{'id':'msg_1','type':'message',"
                   "'role':'assistant','model':'m','content':[],'usage':{'input_tokens':10}}}\n\n%s"
                   "data: {'type':'message_delta','delta':{'stop_reason':'%s'},"
                   "'usage':{'output_tokens':5}}\n\n"
                   "data: {'type':'message_stop'}\n\n",
                   blocks, stop);
}

const char *
file_of(const char *contents)
{
    static int count;

    return scratch_file(text_of("file-%d", ++count), str_of(contents));
}

const char *
answer_file(const char *text)
{
    return file_of(stream_of(text_block(0, text), "end_turn"));
}

const char *
error_file(int status, const char *type, const char *message)
{
    return file_of(json_of("HTTP/1.1 %d Error\r\ncontent-type: application/json\r\n"
                           "request-id: req_7\r\nset-cookie: crumb\r\n\r\n"
                           "{'type':'error','error':{'type':'%s','message':'%s'}}",
                           status, type, message));
}
