#include "dialect/openai-chat/chat.h"

#include "plan/body.h"
#include "json/write.h"

void
chat_write_tools(struct buf *out, const struct plan *plan)
{
    json_write(out, "'tools':[");
    for (size_t i = 0; i < plan->setup.tool_count; i++) {
        json_write(out, "{'type':'function','function':{");
        write_tool_members(out, &plan->setup.tools[i], STR("parameters"));
        if (plan->setup.tools[i].is_strict)
            json_write(out, "'strict':true");
        json_write(out, "}}");
    }
    json_write(out, "]");
}

void
chat_open_call(struct buf *out, const struct block *block)
{
    JSON_WRITE(out, "{'id':%s,'type':'function','function':{'name':%s,'arguments':", block->call.id,
               block->call.name);
    write_arguments_string(out, &block->call);
    JSON_WRITE(out, "}%m%m", block->members, block->wrapper);
}

void
chat_write_result(struct buf *out, const struct result *result)
{
    JSON_WRITE(out, "{'role':'tool','tool_call_id':%s,'content':'%e%e'}", result->call_id,
               error_prefix(result), result->parts->prose.text);
}
