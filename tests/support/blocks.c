#include "support/blocks.h"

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
thinking_block(int index, const char *text, const char *signature)
{
    return block(index, text_of("'type':'thinking','thinking':'','signature':'%s'", signature),
                 text_of("'type':'thinking_delta','thinking':'%s'", text));
}

const char *
call_block(int index, const char *id, const char *arguments)
{
    return block(index, text_of("'type':'tool_use','id':'%s','name':'look','input':{}", id),
                 text_of("'type':'input_json_delta','partial_json':'%s'", arguments));
}

const char *
stream_of(const char *blocks, const char *stop_reason)
{
    const char *start =
        json_of("data: {'type':'message_start','message':{'id':'msg_1','type':'message',"
                "'role':'assistant','model':'m','content':[],'usage':{'input_tokens':10}}}\n\n");

    if (!stop_reason)
        return text_of("%s%s", start, blocks);
    return text_of("%s%s%s", start, blocks,
                   json_of("data: {'type':'message_delta','delta':{'stop_reason':'%s'},"
                           "'usage':{'output_tokens':5}}\n\n"
                           "data: {'type':'message_stop'}\n\n",
                           stop_reason));
}
