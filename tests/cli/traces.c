#include "cli/traces.h"

#define EXAMPLES SOURCE_ROOT "/docs/examples/traces/"

const char call_trace[] = EXAMPLES "packing-list.sse";
const char tools_file[] = EXAMPLES "packing-tools.json";
const char cut_in_call[] = "cut:15e:" EXAMPLES "packing-list.sse";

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
